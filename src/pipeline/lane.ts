import { LONGEST_SLEEP_MS, type Outcome } from "./job";

/** Activity that comes within this time is looked at once. */
const GATHER_MS = 20;

export interface Lane {
  /** Queues a step for `id`, or one more if a step is running. */
  run(id: string): void;
  /** The same shortly, unless `id` has a timer already. That one's step will find what changed. */
  runSoon(id: string): void;
  /** Drops what waits, and resolves when the running steps have ended. */
  close(): Promise<void>;
}

/** One job's queue. An id goes to the back after each step, so long work takes turns with short. */
export function createLane(concurrency: number, step: (id: string) => Promise<Outcome>): Lane {
  const queued = new Set<string>();
  const running = new Map<string, Promise<void>>();
  const timers = new Map<string, NodeJS.Timeout>();
  let closed = false;

  function run(id: string): void {
    if (closed) return;
    clearTimeout(timers.get(id));
    timers.delete(id);
    queued.add(id);
    startSteps();
  }

  function runAfter(id: string, ms: number): void {
    if (closed || ms > LONGEST_SLEEP_MS || timers.has(id)) return;
    timers.set(id, setTimeout(run, ms, id).unref());
  }

  function startSteps(): void {
    for (const id of queued) {
      if (running.size >= concurrency) return;
      if (running.has(id)) continue;
      queued.delete(id);
      const finished = step(id).then((outcome) => follow(id, outcome));
      running.set(id, finished);
    }
  }

  function follow(id: string, outcome: Outcome): void {
    // The embedded database answers without yielding, so steps run back to back would keep requests waiting.
    setImmediate(() => {
      running.delete(id);
      if (outcome.kind === "continue") run(id);
      else if (outcome.kind !== "stop") runAfter(id, outcome.ms);
      startSteps();
    });
  }

  return {
    run,
    runSoon: (id) => runAfter(id, GATHER_MS),
    async close() {
      closed = true;
      queued.clear();
      for (const timer of timers.values()) clearTimeout(timer);
      await Promise.all(running.values());
    },
  };
}
