import { grown } from "./grown";

const NO_NUMBERS = new Int32Array(0);

/**
 * Many growing lists of integers in one typed array. Each list has a block whose size is a power of two. A list that
 * fills its block moves to one twice as large, and leaves the old block to the next list that needs that size.
 */
export class NumberLists {
  /** List `n` is from `startOf(n)` up to `endOf(n)`, until the next push. */
  numbers = NO_NUMBERS;
  /** Two numbers for each list: its start and its length. */
  private places = NO_NUMBERS;
  private used = 0;
  /** By the logarithm of a size, the start of a free block. Its first number is the next one's start, or -1. */
  private readonly free: number[] = [];

  get bytes(): number {
    return this.numbers.byteLength + this.places.byteLength;
  }

  startOf(list: number): number {
    return this.places[2 * list] ?? 0;
  }

  endOf(list: number): number {
    return this.startOf(list) + (this.places[2 * list + 1] ?? 0);
  }

  push(list: number, value: number): void {
    this.places = grown(this.places, 2 * list + 2);
    const length = this.places[2 * list + 1] as number;
    const isFull = (length & (length - 1)) === 0;
    if (isFull) this.move(list, length);
    this.numbers[this.startOf(list) + length] = value;
    this.places[2 * list + 1] = length + 1;
  }

  private move(list: number, length: number): void {
    const order = 32 - Math.clz32(length);
    const [from, to] = [this.startOf(list), this.takeBlock(order)];
    this.places[2 * list] = to;
    if (length === 0) return;
    this.numbers.copyWithin(to, from, from + length);
    this.numbers[from] = this.free[order - 1] ?? -1;
    this.free[order - 1] = from;
  }

  private takeBlock(order: number): number {
    const start = this.free[order] ?? -1;
    if (start !== -1) {
      this.free[order] = this.numbers[start] as number;
      return start;
    }
    this.used += 2 ** order;
    this.numbers = grown(this.numbers, this.used);
    return this.used - 2 ** order;
  }
}
