import { LONGEST_SLEEP_MS, type Outcome } from "./job";

/** Activity that comes within this time is looked at once. */
const GATHER_MS = 20;

export interface Lane {
  /** Queues a step for `id`, or one more if a step is running. */
  run(id: string, group?: string): void;
  /** Queues a step after a short delay. If `id` has a timer already, that one's step will find what changed. */
  runSoon(id: string, group?: string): void;
  /** Whether a step for `id` is running, or is about to. */
  isBusy(id: string): boolean;
  /** Drops what waits, and resolves when the running steps have ended. */
  close(): Promise<void>;
}

/**
 * One job's queue. Groups take turns a step at a time, as do the ids within a group, so one large backlog delays no
 * other.
 */
export function createLane(concurrency: number, step: (id: string) => Promise<Outcome>): Lane {
  const queued = new Map<string, Set<string>>();
  const running = new Map<string, Promise<void>>();
  const timers = new Map<string, { timer: NodeJS.Timeout; ms: number }>();
  let closed = false;

  function run(id: string, group = id): void {
    if (closed) return;
    clearTimeout(timers.get(id)?.timer);
    timers.delete(id);
    queued.set(group, (queued.get(group) ?? new Set<string>()).add(id));
    startSteps();
  }

  function runAfter(id: string, group: string, ms: number): void {
    if (closed || ms > LONGEST_SLEEP_MS || timers.has(id)) return;
    timers.set(id, { timer: setTimeout(run, ms, id, group).unref(), ms });
  }

  function firstIdle(ids: Set<string>): string | undefined {
    for (const id of ids) if (!running.has(id)) return id;
    return undefined;
  }

  function startSteps(): void {
    for (const [group, ids] of queued) {
      if (running.size >= concurrency) return;
      const id = firstIdle(ids);
      if (id === undefined) continue;
      ids.delete(id);
      queued.delete(group);
      if (ids.size > 0) queued.set(group, ids);
      const finished = step(id).then((outcome) => follow(id, group, outcome));
      running.set(id, finished);
    }
  }

  function follow(id: string, group: string, outcome: Outcome): void {
    // The embedded database answers without yielding, so steps run back to back would keep requests waiting.
    setImmediate(() => {
      running.delete(id);
      if (outcome.kind === "continue") run(id, group);
      else if (outcome.kind !== "stop") runAfter(id, group, outcome.ms);
      startSteps();
    });
  }

  return {
    run,
    runSoon: (id, group = id) => runAfter(id, group, GATHER_MS),
    isBusy: (id) => running.has(id) || timers.get(id)?.ms === GATHER_MS,
    async close() {
      closed = true;
      queued.clear();
      for (const { timer } of timers.values()) clearTimeout(timer);
      timers.clear();
      await Promise.all(running.values());
    },
  };
}
