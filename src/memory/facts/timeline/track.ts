import type { Interval } from "./types";

/** Intervals that can be searched by time, so that a telling looks only at those near it. */
export class Track {
  private readonly open = new Set<Interval>();
  /** Sorted by `until`. */
  private readonly closed: Interval[] = [];
  private longest = 0;

  add(interval: Interval): void {
    if (interval.until === Infinity) {
      this.open.add(interval);
      return;
    }
    this.closed.splice(this.firstEndingFrom(interval.until + 1), 0, interval);
    this.longest = Math.max(this.longest, interval.until - interval.from);
  }

  remove(interval: Interval): void {
    if (this.open.delete(interval)) return;
    this.closed.splice(this.closed.indexOf(interval, this.firstEndingFrom(interval.until)), 1);
  }

  /** The intervals that share an instant with `from` up to but not including `until`. */
  overlapping(from: number, until: number): Interval[] {
    if (from >= until) return [];
    const near = this.closed.slice(this.firstEndingFrom(from + 1), this.firstEndingFrom(until + this.longest));
    return [...near, ...this.open].filter((interval) => interval.from < until);
  }

  at(instant: number): Interval | undefined {
    return this.overlapping(instant, instant + 1)[0];
  }

  all(): Interval[] {
    return [...this.closed, ...this.open];
  }

  private firstEndingFrom(instant: number): number {
    let low = 0;
    let high = this.closed.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.closed[middle]?.until ?? instant) < instant) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
