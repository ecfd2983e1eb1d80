/** Items from oldest to newest. Adding the newest is free; anything else is sorted in when the order is next read. */
export class TimeOrder<T> {
  private items: T[] = [];
  /** How many items at the start are known to be in order. */
  private sorted = 0;
  private readonly removed = new Set<T>();

  constructor(
    private readonly timeOf: (item: T) => number,
    private readonly breakTie: (a: T, b: T) => number,
  ) {}

  add(item: T): void {
    this.items.push(item);
  }

  /** An item that was removed is never added again. */
  remove(item: T): void {
    this.removed.add(item);
    if (this.removed.size * 4 < this.items.length) return;
    this.settle();
    this.items = this.items.filter((kept) => !this.removed.has(kept));
    this.sorted = this.items.length;
    this.removed.clear();
  }

  /** The items from `from` up to but not including `until`, newest first. */
  *newestFirst(from = -Infinity, until = Infinity): Generator<T, undefined> {
    this.settle();
    for (let at = this.firstWhere((item) => this.timeOf(item) >= until) - 1; at >= 0; at--) {
      const item = this.items[at] as T;
      if (this.timeOf(item) < from) return;
      if (!this.removed.has(item)) yield item;
    }
  }

  private readonly compare = (a: T, b: T): number => this.timeOf(a) - this.timeOf(b) || this.breakTie(a, b);

  /** Sorts only the end of the list that the new items fall into. */
  private settle(): void {
    if (this.sorted === this.items.length) return;
    const oldest = this.items.slice(this.sorted).reduce((a, b) => (this.compare(a, b) <= 0 ? a : b));
    const end = this.items.splice(this.firstWhere((item) => this.compare(item, oldest) > 0));
    for (const item of end.sort(this.compare)) this.items.push(item);
    this.sorted = this.items.length;
  }

  private firstWhere(holds: (item: T) => boolean): number {
    let [low, high] = [0, this.sorted];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(this.items[middle] as T)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
