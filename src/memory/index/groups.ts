const NONE: readonly never[] = [];

/** Sets of values by key. A key that loses its last value goes too. */
export class Groups<T> {
  /** Most keys have one value, which is kept bare: a set would cost five times the key. So no value may be a set. */
  private readonly groups = new Map<string, T | Set<T>>();

  get(key: string): Iterable<T> {
    const group = this.groups.get(key);
    if (group === undefined) return NONE;
    return group instanceof Set ? group : [group];
  }

  add(key: string | null, value: T): void {
    if (key === null) return;
    const group = this.groups.get(key);
    if (group instanceof Set) group.add(value);
    else this.groups.set(key, group === undefined ? value : new Set([group, value]));
  }

  delete(key: string | null, value: T): void {
    if (key === null) return;
    const group = this.groups.get(key);
    if (group instanceof Set ? group.delete(value) && group.size === 0 : group === value) this.groups.delete(key);
  }
}
