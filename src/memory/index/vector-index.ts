import { grown } from "./grown";
import { SignPlanes, votersOf } from "./sign-planes";

/** The length that a query is scaled to before it is rounded. Its product with any codes fits in 32 bits. */
const PROBE_LENGTH = 2 ** 16;
/** Up to this many vectors are all compared in full. */
const FEW_VECTORS = 120;

/** A query's vector, in the forms in which it is compared. */
export interface Probe {
  /** Whole numbers, padded with zeros to a multiple of four. */
  weights: Int32Array;
  /** Worked out by the first index that is large enough to need them. */
  voters?: Int32Array[];
}

/** Valid until the index is next searched or changed. */
export type Shortlister = (count: number, allows: (docId: number) => boolean) => number[];

/** Of two unit vectors. */
export function cosine(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

export function probeOf(vector: Float32Array): Probe {
  const weights = new Int32Array(4 * Math.ceil(vector.length / 4));
  for (let index = 0; index < vector.length; index++) weights[index] = (vector[index] as number) * PROBE_LENGTH;
  return { weights };
}

/** How many vectors are compared in full. It is sized on real embeddings to hold 98% of the exact top ten. */
export function shortlistSize(vectors: number): number {
  return Math.ceil(FEW_VECTORS + Math.sqrt(vectors));
}

/** Unit vectors by document, at one byte a dimension, with their sign bits for finding the nearest quickly. */
export class VectorIndex {
  /** Four dimensions to a word. */
  private codes = new Int32Array(0);
  /** What turns the product of a document's codes and a probe into a cosine. Once its vector is cleared, it is negated. */
  private scales = new Float32Array(0);
  private readonly words: number;
  /** Null while it has few vectors. */
  private signs: SignPlanes | null = null;
  size = 0;

  constructor(private readonly dimensions: number) {
    this.words = Math.ceil(dimensions / 4);
  }

  get bytes(): number {
    return this.codes.byteLength + this.scales.byteLength + (this.signs?.bytes ?? 0);
  }

  has(docId: number): boolean {
    return (this.scales[docId] ?? 0) > 0;
  }

  set(docId: number, vector: Float32Array): void {
    this.scales = grown(this.scales, docId + 1);
    this.codes = grown(this.codes, (docId + 1) * this.words);
    let largest = 0;
    for (let index = 0; index < vector.length; index++) {
      const magnitude = Math.abs(vector[index] as number);
      if (magnitude > largest) largest = magnitude;
    }
    const step = 127 / largest;
    const { codes } = this;
    let squares = 0;
    let word = 0;
    for (let index = 0, at = docId * this.words; index < vector.length; index++) {
      // Truncating a positive number is a quicker way to round than Math.round.
      const code = (((vector[index] as number) * step + 128.5) | 0) - 128;
      squares += code * code;
      word = (index & 3 ? word : 0) | ((code & 0xff) << (8 * (index & 3)));
      codes[at + (index >> 2)] = word;
    }
    if (!this.has(docId)) this.size++;
    this.scales[docId] = 1 / (Math.sqrt(squares) * PROBE_LENGTH);
    if (this.signs) this.signs.set(docId, this.codesOf(docId));
    else if (this.size > FEW_VECTORS) this.addSigns();
  }

  clear(docId: number): void {
    if (!this.has(docId)) return;
    this.size--;
    this.scales[docId] = -(this.scales[docId] as number);
    this.signs?.clear(docId);
  }

  private docIds(): number[] {
    const docIds: number[] = [];
    for (let docId = 0; docId < this.scales.length; docId++) if (this.has(docId)) docIds.push(docId);
    return docIds;
  }

  private codesOf(docId: number): Int8Array {
    return new Int8Array(this.codes.buffer, 4 * docId * this.words, this.dimensions);
  }

  private addSigns(): void {
    this.signs = new SignPlanes(this.dimensions);
    for (const docId of this.docIds()) this.signs.set(docId, this.codesOf(docId));
  }

  /** The direction of the weighted sum of some documents' vectors, to compare others with. */
  blend(parts: { docId: number; weight: number }[]): Pick<Probe, "weights"> {
    const sum = new Float32Array(4 * this.words);
    for (const { docId, weight } of parts) {
      const scale = weight * (this.scales[docId] as number);
      const codes = this.codesOf(docId);
      for (let index = 0; index < codes.length; index++)
        sum[index] = (sum[index] as number) + scale * (codes[index] as number);
    }
    const length = Math.sqrt(cosine(sum, sum));
    for (let index = 0; index < sum.length; index++) sum[index] = (sum[index] as number) / length;
    return probeOf(sum);
  }

  cosine({ weights }: Pick<Probe, "weights">, docId: number): number {
    const { codes } = this;
    let sum = 0;
    for (let index = 0, at = docId * this.words; index < weights.length; index += 4, at++) {
      const word = codes[at] as number;
      sum =
        (sum +
          Math.imul(weights[index] as number, (word << 24) >> 24) +
          Math.imul(weights[index + 1] as number, (word << 16) >> 24) +
          Math.imul(weights[index + 2] as number, (word << 8) >> 24) +
          Math.imul(weights[index + 3] as number, word >> 24)) |
        0;
    }
    return sum * Math.abs(this.scales[docId] as number);
  }

  /** Reads the sign bits once, and gives a function that shortlists the documents likely to be nearest. */
  near(probe: Probe): Shortlister {
    const { signs } = this;
    if (!signs) return (_count, allows) => this.docIds().filter(allows);
    probe.voters ??= votersOf(probe.weights.subarray(0, this.dimensions));
    signs.vote(probe.voters);
    return (count, allows) => {
      // However few documents are allowed, the search widens until it has their nearest.
      for (let width = count; ; ) {
        const allowed = signs.leaders(width).filter(allows);
        if (allowed.length >= count * 0.75 || width >= this.size) return allowed;
        width = Math.ceil(width * Math.min(16, count / allowed.length));
      }
    };
  }
}
