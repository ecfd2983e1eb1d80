import { grown } from "./grown";
import { SignPlanes } from "./sign-planes";

/** How many vectors are compared in full. It is sized on real embeddings to hold 98% of the exact top ten. */
export function shortlistSize(vectors: number): number {
  return Math.ceil(100 + 2 * Math.sqrt(vectors));
}

/** Valid until the index is next searched or changed. */
export type Shortlister = (count: number, allows: (slot: number) => boolean) => number[];

/** Unit vectors by slot, at one byte a dimension, with their sign bits for finding the nearest quickly. */
export class VectorIndex {
  private codes = new Int8Array(0);
  /** What turns a slot's codes back into a unit vector. */
  private scales = new Float32Array(0);
  private readonly signs: SignPlanes;
  size = 0;

  constructor(readonly dimensions: number) {
    this.signs = new SignPlanes(dimensions);
  }

  get bytes(): number {
    return this.codes.byteLength + this.scales.byteLength + this.signs.bytes;
  }

  has(slot: number): boolean {
    return this.signs.has(slot);
  }

  set(slot: number, vector: Float32Array): void {
    this.scales = grown(this.scales, slot + 1);
    this.codes = grown(this.codes, this.scales.length * this.dimensions);
    const { codes, dimensions } = this;
    let largest = 0;
    for (let index = 0; index < dimensions; index++) largest = Math.max(largest, Math.abs(vector[index] as number));
    const step = 127 / largest;
    let squares = 0;
    for (let index = 0; index < dimensions; index++) {
      // Truncating a positive number is a quicker way to round than Math.round.
      const code = (((vector[index] as number) * step + 128.5) | 0) - 128;
      codes[slot * dimensions + index] = code;
      squares += code * code;
    }
    this.scales[slot] = 1 / Math.sqrt(squares);
    if (!this.has(slot)) this.size++;
    this.signs.set(slot, vector);
  }

  clear(slot: number): void {
    if (this.has(slot)) this.size--;
    this.signs.clear(slot);
  }

  cosine(query: Float32Array, slot: number): number {
    const { codes, dimensions } = this;
    const base = slot * dimensions;
    // Four sums, so that no addition waits for the one before.
    let [a, b, c, d, index] = [0, 0, 0, 0, 0];
    for (; index + 4 <= dimensions; index += 4) {
      a += (query[index] as number) * (codes[base + index] as number);
      b += (query[index + 1] as number) * (codes[base + index + 1] as number);
      c += (query[index + 2] as number) * (codes[base + index + 2] as number);
      d += (query[index + 3] as number) * (codes[base + index + 3] as number);
    }
    for (; index < dimensions; index++) a += (query[index] as number) * (codes[base + index] as number);
    return (a + b + c + d) * (this.scales[slot] as number);
  }

  /** Reads the sign bits once, and gives a function that shortlists the slots likely to be nearest to the query. */
  near(query: Float32Array): Shortlister {
    this.signs.vote(query);
    return (count, allows) => {
      // However few slots are allowed, the search widens until it has their nearest.
      for (let width = count; ; ) {
        const allowed = this.signs.leaders(width).filter(allows);
        if (allowed.length >= count * 0.75 || width >= this.size) return allowed;
        width = Math.ceil(width * Math.min(16, count / allowed.length));
      }
    };
  }
}
