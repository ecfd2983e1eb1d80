/**
 * All that one server keeps in memory about its database. The server makes it and clears it, so that nothing hangs on a
 * module. Entries go by name, because Next.js evaluates a module once for each bundle and all copies must share them.
 */
export class Caches {
  private readonly byName = new Map<string, object>();

  get<Cache extends object>(name: string, create: () => Cache): Cache {
    if (!this.byName.has(name)) this.byName.set(name, create());
    return this.byName.get(name) as Cache;
  }

  /** A cache that has timers stops them in its own `clear`. */
  clear(): void {
    for (const cache of this.byName.values()) (cache as { clear?(): void }).clear?.();
    this.byName.clear();
  }
}
