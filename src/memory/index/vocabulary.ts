import { grown } from "./grown";

/** Terms that share this many first characters are kept on one chain. */
export const SHARED_START = 3;
export const NO_TERM = -1;

/** A term's row: where its characters end, and its successor on each of the two chains. */
const [END, NEXT_BY_TERM, NEXT_BY_START, ROW] = [0, 1, 2, 3];
const FEWEST_BUCKETS = 16;
const [NO_CHARACTERS, NO_NUMBERS] = [new Uint16Array(0), new Int32Array(0)];

/** FNV-1a of the first `length` characters. */
function hashOf(text: string, length: number): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}

/**
 * Numbers the terms of an index from 0, and finds them whole or by how they start. It is a chained hash table in typed
 * arrays. With strings in a `Map`, terms took over half of a small index's memory, all of it for the collector to trace.
 */
export class Vocabulary {
  size = 0;
  private characters = NO_CHARACTERS;
  private rows = NO_NUMBERS;
  /** Two numbers for each bucket: the first term of its chain by whole term, and of its chain by start. */
  private buckets = NO_NUMBERS;

  get bytes(): number {
    return this.characters.byteLength + this.rows.byteLength + this.buckets.byteLength;
  }

  idOf(term: string): number {
    let id = this.buckets[this.bucketOf(term, term.length)] ?? NO_TERM;
    while (id !== NO_TERM && !(this.lengthOf(id) === term.length && this.startsWith(id, term)))
      id = this.rows[id * ROW + NEXT_BY_TERM] as number;
    return id;
  }

  /** The id of a term that is new, or known. */
  add(term: string): number {
    const known = this.idOf(term);
    if (known !== NO_TERM) return known;
    if (2 * this.size >= this.buckets.length) this.doubleBuckets();
    const id = this.size++;
    const start = this.startOf(id);
    this.characters = grown(this.characters, start + term.length);
    for (let at = 0; at < term.length; at++) this.characters[start + at] = term.charCodeAt(at);
    this.rows = grown(this.rows, this.size * ROW);
    this.rows[id * ROW + END] = start + term.length;
    this.chain(id, term);
    return id;
  }

  /** @param prefix At least `SHARED_START` characters. */
  startingWith(prefix: string): string[] {
    const terms: string[] = [];
    let id = this.buckets[this.bucketOf(prefix, SHARED_START) + 1] ?? NO_TERM;
    for (; id !== NO_TERM; id = this.rows[id * ROW + NEXT_BY_START] as number)
      if (this.lengthOf(id) >= prefix.length && this.startsWith(id, prefix)) terms.push(this.termAt(id));
    return terms;
  }

  termAt(id: number): string {
    let term = "";
    for (let at = this.startOf(id); at < this.startOf(id + 1); at++)
      term += String.fromCharCode(this.characters[at] as number);
    return term;
  }

  private startOf(id: number): number {
    return id === 0 ? 0 : (this.rows[(id - 1) * ROW + END] as number);
  }

  private lengthOf(id: number): number {
    return this.startOf(id + 1) - this.startOf(id);
  }

  private startsWith(id: number, prefix: string): boolean {
    const start = this.startOf(id);
    for (let at = 0; at < prefix.length; at++) if (this.characters[start + at] !== prefix.charCodeAt(at)) return false;
    return true;
  }

  private bucketOf(text: string, length: number): number {
    return (hashOf(text, length) << 1) & Math.max(0, this.buckets.length - 1);
  }

  private chain(id: number, term: string): void {
    const [byTerm, byStart] = [this.bucketOf(term, term.length), this.bucketOf(term, SHARED_START) + 1];
    this.rows[id * ROW + NEXT_BY_TERM] = this.buckets[byTerm] as number;
    this.rows[id * ROW + NEXT_BY_START] = this.buckets[byStart] as number;
    this.buckets[byTerm] = this.buckets[byStart] = id;
  }

  private doubleBuckets(): void {
    this.buckets = new Int32Array(2 * Math.max(FEWEST_BUCKETS, this.buckets.length)).fill(NO_TERM);
    for (let id = 0; id < this.size; id++) this.chain(id, this.termAt(id));
  }
}
