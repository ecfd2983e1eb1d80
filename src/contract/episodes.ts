import { z } from "zod";
import { dryRunOption, erased, wasDeleted } from "./erasure";
import { datasetName, id, time, visibleIn } from "./fields";

export const EPISODE_STATUSES = ["pending", "processing", "completed", "failed"] as const;
export const episodeStatus = z.enum(EPISODE_STATUSES);
export type EpisodeStatus = z.output<typeof episodeStatus>;

export const EPISODE_STEPS = ["summarise", "extract", "judge"] as const;
export const episodeStep = z.enum(EPISODE_STEPS);
export type EpisodeStep = z.output<typeof episodeStep>;

export const stepRun = z.object({
  step: episodeStep,
  outcome: z
    .enum(["done", "failed", "rate_limited", "model_down", "capped", "interrupted"])
    .describe(
      "Only `failed` uses up a retry. `capped` means a daily token cap, and `interrupted` that the process or the database stopped.",
    ),
  startedAt: z.string(),
  durationMs: z.number(),
  model: z.string().nullable().describe("The model that the step called, if it called one."),
  inputTokens: z.int(),
  outputTokens: z.int(),
  error: z.string().nullable(),
});
export type StepRun = z.output<typeof stepRun>;

export const episode = z.object({
  episodeId: id,
  threadId: id,
  dataset: z.string(),
  projectId: id,
  scope: z.string().nullable(),
  status: episodeStatus.describe("`failed` means that no retry is left. Until then, an episode is `pending`."),
  summary: z.string().nullable(),
  keyLearnings: z.array(z.string()),
  fromSequence: z.int().describe("The sequence number of its first message."),
  toSequence: z.int().describe("The sequence number of its last message."),
  messageCount: z.int(),
  tokenCount: z.int().describe("The estimated tokens of what was said. 0 until it is summarised."),
  startedAt: z.string().describe("The time of its earliest message."),
  endedAt: z.string().describe("The time of its latest message."),
  processingStartedAt: z.string().nullable(),
  processingCompletedAt: z.string().nullable().describe("When it was first completed."),
  nextStep: episodeStep.nullable(),
  nextAttemptAt: z.string().nullable().describe("When it is tried again, after a failure, a rate limit or a cap."),
  error: z.string().nullable().describe("Why the last try did not succeed."),
  retryCount: z.int(),
  steps: z.array(stepRun).describe("The latest runs of its steps, oldest first."),
  metadata: z.record(z.string(), z.unknown()).nullable().describe("Always null."),
  createdAt: z.string(),
  updatedAt: z.string(),
});
export type Episode = z.output<typeof episode>;

export const episodeRef = z.object({ episodeId: id.describe("The episode's id.") });

export const listEpisodesInput = z.object({
  dataset: datasetName,
  limit: z.int().min(1).max(100).default(10).describe("The most episodes to return."),
  before: z
    .union([id, time], { error: "Must be an episode's id, or an ISO time with Z or an offset." })
    .optional()
    .describe(
      "The id or the `endedAt` of the last episode of the page before, or a time before which the episodes ended.",
    ),
  status: z
    .enum(["all", ...EPISODE_STATUSES, "archived"])
    .default("completed")
    .describe("Which episodes to list. None is `archived`, since Soda erases one that is deleted."),
  threadId: id.optional().describe("Only this thread's episodes."),
  scope: visibleIn,
});
export type ListEpisodesInput = z.output<typeof listEpisodesInput>;

export const episodeList = z.object({ episodes: z.array(episode), total: z.int(), hasMore: z.boolean() });
export type EpisodeList = z.output<typeof episodeList>;

export const foundEpisode = z.object({ episode });

export const deleteEpisodeInput = episodeRef.extend(dryRunOption);
export type DeleteEpisodeInput = z.output<typeof deleteEpisodeInput>;

export const deletedEpisode = z.object({ episodeId: id, deleted: wasDeleted, erased });
export type DeletedEpisode = z.output<typeof deletedEpisode>;

export const retriedEpisode = z.object({ episodeId: id, status: z.literal("pending") });
export type RetriedEpisode = z.output<typeof retriedEpisode>;

export const extractionRequest = z.object({
  threadId: id.describe("The thread's id."),
  wait: z.boolean().default(false).describe("Whether to answer only once the facts are extracted."),
  timeoutMs: z.int().min(0).max(300_000).default(25_000).describe("The longest that `wait` waits."),
});
export type ExtractionRequest = z.output<typeof extractionRequest>;

export const extractionState = z.object({
  threadId: id,
  episodeQueued: z.boolean().describe("Whether this call gave the pipeline anything new to do."),
  status: episodeStatus.describe("How far extraction has come. With no language model it stays `pending`."),
});
export type ExtractionState = z.output<typeof extractionState>;
