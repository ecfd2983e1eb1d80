import { describeError } from "@/db/describe-error";
import type { Services, Wake } from "@/memory/core/context";
import { cutDueEpisodes } from "@/memory/episodes/cut-episodes";
import { dueThreads } from "@/memory/episodes/due-threads";
import { dueEpisodes } from "@/memory/episodes/queue";
import { hasEmbeddingBacklog } from "@/memory/index/embeddings/embed-backlog";
import { datasetsWithoutWords, fillSearchColumns } from "@/memory/index/fill-search-columns";
import { correctClock, datasetsAhead } from "@/memory/operations/correct-clock";
import { duePasses, runDailyStep } from "@/memory/operations/retention/daily-pass";
import { datasetsWithUnquotedReplies, quoteStoredReplies } from "@/memory/passages/quote-stored-replies";
import { dueCheckpoints } from "@/memory/working/checkpoints/job";
import { runCheckpointStep } from "@/memory/working/checkpoints/run-step";
import { deliverDue, dueWebhooks } from "@/webhooks/deliver";
import { expireDeliveries } from "@/webhooks/deliveries";
import { runEmbeddingStep } from "./embedding-step";
import { runEpisodeStep } from "./episode-step";
import { type Job, STOP, sleepUntil } from "./job";

/** The id of a job that has only one thing to work on. */
const ALL = "all";
const SWEEP_LIMIT = 1000;

/** A job that fills in what a dataset's rows lack, a little at a time. `fillSome` says whether there may be more. */
function backfill(
  name: string,
  step: string,
  due: Job["due"],
  fillSome: (services: Services, datasetId: string) => Promise<boolean>,
): Job {
  return {
    name,
    firstStep: step,
    concurrency: 1,
    due,
    step: async (services, datasetId) => ((await fillSome(services, datasetId)) ? { kind: "continue", step } : STOP),
  };
}

/** All background work. Both runners run and sweep every entry, and a `Wake` of the same name starts one at once. */
export const jobs: Job[] = [
  {
    name: "clock",
    firstStep: "correct",
    concurrency: 1,
    due: datasetsAhead,
    step: (services, datasetId) => correctClock(services, datasetId).then(() => STOP),
  },
  {
    name: "thread",
    firstStep: "cut",
    concurrency: 2,
    debounced: true,
    waitsForQuiet: true,
    due: dueThreads,
    async step(services, threadId) {
      const dueAt = await cutDueEpisodes(services, threadId);
      return dueAt ? sleepUntil(services, dueAt) : STOP;
    },
  },
  { name: "episode", firstStep: "summarise", concurrency: 4, due: dueEpisodes, step: runEpisodeStep },
  {
    name: "checkpoint",
    firstStep: "summarise",
    concurrency: 2,
    due: dueCheckpoints,
    async step(services, threadId, signal) {
      const result = await runCheckpointStep(services, threadId, signal);
      if (result.status === "later") return sleepUntil(services, new Date(result.dueAt));
      return result.status === "more" ? { kind: "continue", step: "summarise" } : STOP;
    },
  },
  {
    name: "embeddings",
    firstStep: "embed",
    concurrency: 1,
    debounced: true,
    due: async (services) => ((await hasEmbeddingBacklog(services)) ? [{ id: ALL }] : []),
    step: runEmbeddingStep,
  },
  backfill("replies", "quote", datasetsWithUnquotedReplies, quoteStoredReplies),
  backfill("keywords", "fill", datasetsWithoutWords, fillSearchColumns),
  {
    name: "daily",
    firstStep: "shrink",
    concurrency: 1,
    due: duePasses,
    async step(services, projectId, signal) {
      if (await runDailyStep(services, projectId, signal)) return { kind: "continue", step: "shrink" };
      await expireDeliveries(services, projectId);
      return STOP;
    },
  },
  {
    name: "webhook",
    firstStep: "deliver",
    concurrency: 4,
    due: dueWebhooks,
    async step(services, webhookId, signal) {
      const dueAt = await deliverDue(services, webhookId, signal);
      if (!dueAt) return STOP;
      return dueAt > services.now() ? sleepUntil(services, dueAt) : { kind: "continue", step: "deliver" };
    },
  },
];

/** One job's work on one thing. */
export interface Task {
  job: string;
  id: string;
  /**
   * Runners give each group a turn. It is the dataset's id, or the task's own where a dataset has only one at a time.
   */
  group: string;
  dueNow: boolean;
  /** The span that its steps join. */
  traceparent?: string;
}

/** Debounced work may serve many requests, so only work that is due now joins its request's trace. */
export function taskOf(wake: Wake): Task {
  const task = workOf(wake);
  return task.dueNow && wake.traceparent ? { ...task, traceparent: wake.traceparent } : task;
}

function workOf(wake: Wake): Task {
  if (wake.kind === "embeddings") return { job: wake.kind, id: ALL, group: ALL, dueNow: wake.dueNow ?? false };
  if (wake.kind === "clock") return { job: wake.kind, id: wake.datasetId, group: wake.datasetId, dueNow: true };
  if (wake.kind === "webhook") return { job: wake.kind, id: wake.webhookId, group: wake.webhookId, dueNow: true };
  if (wake.kind === "episode") return { job: wake.kind, id: wake.episodeId, group: wake.episodeId, dueNow: true };
  return { job: wake.kind, id: wake.threadId, group: wake.datasetId, dueNow: wake.kind !== "thread" || wake.dueNow };
}

/** Everything that is due, whether or not its wake-up arrived. One job's failure hides no other's work. */
export async function sweep(services: Services): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const job of jobs) {
    try {
      const due = await job.due(services, SWEEP_LIMIT);
      tasks.push(...due.map(({ id, datasetId }) => ({ job: job.name, id, group: datasetId ?? id, dueNow: true })));
    } catch (error) {
      services.log.error({ job: job.name, error: describeError(error) }, "The sweep could not look for work.");
    }
  }
  return tasks;
}
