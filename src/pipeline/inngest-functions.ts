import { type GetStepTools, type Inngest, type InngestFunction, RetryAfterError } from "inngest";
import type { Services } from "@/memory/core/context";
import { inngestConfig } from "../../inngest.config";
import { type Job, LONGEST_SLEEP_MS, runStep } from "./job";
import { jobs, sweep, type Task } from "./jobs";

/** Inngest allows a run 1,000 steps. Longer work goes on in a new run. */
const STEPS_PER_RUN = 200;
/** Inngest's free plan takes 256 kB in a request, and an event of Soda's is under 200 bytes. */
const EVENTS_PER_REQUEST = 1000;
/** Inngest counts a retry's wait from the start of the present second, and a step that came early would not be due. */
const RETRY_MARGIN_MS = 1000;

/** Runs `work` with the services, and resolves once the wake-ups that it caused are sent. */
export type WithServices = <T>(work: (services: Services) => Promise<T>) => Promise<T>;

type EventData = Pick<Task, "id" | "group">;

function eventOf({ job, id, group, dueNow }: Task): { name: string; data: EventData } {
  return { name: eventName(job, dueNow), data: { id, group } };
}

/** The tasks' events, in lists that each fit one request. */
export function requestsFor(tasks: Task[]): ReturnType<typeof eventOf>[][] {
  return Array.from({ length: Math.ceil(tasks.length / EVENTS_PER_REQUEST) }, (_, index) =>
    tasks.slice(index * EVENTS_PER_REQUEST, (index + 1) * EVENTS_PER_REQUEST).map(eventOf),
  );
}

function eventName(job: string, dueNow: boolean): string {
  return `soda/${job}.${dueNow ? "due" : "active"}`;
}

/** For each job, a function for what is due now and perhaps a debounced one for activity. Then the sweep. */
export function inngestFunctions(client: Inngest, withServices: WithServices): InngestFunction.Any[] {
  function jobFunction(job: Job, dueNow: boolean): InngestFunction.Any {
    return client.createFunction(
      {
        id: dueNow ? job.name : `${job.name}-debounced`,
        triggers: [{ event: eventName(job.name, dueNow) }],
        retries: inngestConfig.retries,
        // A job's two functions share both limits. The second leaves room for others beside one dataset's backlog.
        concurrency: [
          { scope: "env", key: `"${inngestConfig.appId}-${job.name}"`, limit: job.concurrency },
          { scope: "env", key: `"${inngestConfig.appId}-${job.name}-" + event.data.group`, limit: 1 },
        ],
        debounce: dueNow ? undefined : { ...inngestConfig.debounce, key: "event.data.id" },
      },
      ({ event, step }) => runJob(job, event.data as EventData, step, withServices),
    );
  }

  const sweepFunction = client.createFunction(
    { id: "sweep", triggers: [{ cron: inngestConfig.sweepCron }], retries: 0, concurrency: 1 },
    async ({ step }) => {
      const due = await step.run("find", () => withServices(sweep));
      for (const events of requestsFor(due)) await step.sendEvent("wake", events);
      return { woken: due.length };
    },
  );

  const dueFunctions = jobs.map((job) => jobFunction(job, true));
  const debouncedFunctions = jobs.filter((job) => job.debounced).map((job) => jobFunction(job, false));
  return [...dueFunctions, ...debouncedFunctions, sweepFunction];
}

async function runJob(
  job: Job,
  { id, group }: EventData,
  step: GetStepTools<Inngest>,
  withServices: WithServices,
): Promise<void> {
  let name = job.firstStep;
  let slept = false;
  for (let count = 0; count < STEPS_PER_RUN; count++) {
    const outcome = await step.run(name, async () => {
      const result = await withServices((services) => runStep(services, job, id));
      if (result.kind === "retry") throw new RetryAfterError(result.reason, result.ms + RETRY_MARGIN_MS);
      return result;
    });
    if (outcome.kind === "stop") return;
    if (outcome.kind === "continue") {
      name = outcome.step;
      continue;
    }
    // Still not due after a sleep means later activity, which has a run of its own.
    if (slept || outcome.ms > LONGEST_SLEEP_MS) return;
    // Inngest drops the fraction of a second, and a run that woke early would find nothing due.
    await step.sleep("until due", `${Math.ceil(outcome.ms / 1000)}s`);
    slept = true;
  }
  await step.sendEvent("go on", eventOf({ job: job.name, id, group, dueNow: true }));
}
