const NONE: ReadonlySet<never> = new Set();

/** Sets of values by key. A key that loses its last value goes too. */
export class Groups<T> {
  private readonly groups = new Map<string, Set<T>>();

  get(key: string): ReadonlySet<T> {
    return this.groups.get(key) ?? NONE;
  }

  add(key: string | null, value: T): void {
    if (key !== null) this.groups.set(key, (this.groups.get(key) ?? new Set<T>()).add(value));
  }

  delete(key: string | null, value: T): void {
    if (key === null) return;
    const group = this.groups.get(key);
    group?.delete(value);
    if (group?.size === 0) this.groups.delete(key);
  }
}
