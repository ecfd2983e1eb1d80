import type { Stroke } from "./types";

/** Strokes that can be searched by time, so that a telling looks only at those near it. */
export class Track {
  private readonly open = new Set<Stroke>();
  /** Sorted by `until`. */
  private readonly closed: Stroke[] = [];
  private longest = 0;

  add(stroke: Stroke): void {
    if (stroke.until === Infinity) {
      this.open.add(stroke);
      return;
    }
    this.closed.splice(this.firstEndingFrom(stroke.until + 1), 0, stroke);
    this.longest = Math.max(this.longest, stroke.until - stroke.from);
  }

  remove(stroke: Stroke): void {
    if (this.open.delete(stroke)) return;
    this.closed.splice(this.closed.indexOf(stroke, this.firstEndingFrom(stroke.until)), 1);
  }

  /** The strokes that share an instant with `from` up to but not including `until`. */
  overlapping(from: number, until: number): Stroke[] {
    if (from >= until) return [];
    const near = this.closed.slice(this.firstEndingFrom(from + 1), this.firstEndingFrom(until + this.longest));
    return [...near, ...this.open].filter((stroke) => stroke.from < until);
  }

  at(instant: number): Stroke | undefined {
    return this.overlapping(instant, instant + 1)[0];
  }

  all(): Stroke[] {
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
