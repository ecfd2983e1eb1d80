/** Faults that lie in wait for the next few model calls or events. One counts only once it has struck. */
export interface Traps<Kind extends string> {
  set(kind: Kind, strikes: number): void;
  /** The fault that the call or event in hand meets, if any. */
  spring(): Kind | undefined;
  clear(): void;
}

export function createTraps<Kind extends string>(onStrike: (kind: Kind) => void): Traps<Kind> {
  const waiting: { kind: Kind; first: boolean }[] = [];
  return {
    set(kind, strikes) {
      waiting.push(...Array.from({ length: strikes }, (_, strike) => ({ kind, first: strike === 0 })));
    },
    spring() {
      const trap = waiting.shift();
      if (trap?.first) onStrike(trap.kind);
      return trap?.kind;
    },
    clear: () => void waiting.splice(0),
  };
}
