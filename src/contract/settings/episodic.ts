import { z } from "zod";
import { fraction } from "../fields";
import { DAY_MS } from "../time";

export const episodicSettings = {
  enabled: z
    .boolean()
    .default(true)
    .describe("Whether messages may become long-term memory at all, and recall returns episodes."),
  autoEpisodeIntervalMs: z
    .int()
    .min(1000)
    .max(3650 * DAY_MS)
    .nullable()
    .default(1_800_000)
    .describe("How long a thread is idle before its facts are extracted. With null, only ending the thread counts."),
  maxMessages: z.int().min(10).max(1000).default(100).describe("The most messages in one episode."),
  maxRetries: z
    .int()
    .min(0)
    .max(100)
    .default(3)
    .describe("Further tries of an episode that failed. A model that is down uses none."),
  contextEpisodes: z.int().min(1).max(20).default(3).describe("How many episodes recall returns."),
  similarityWeight: fraction.default(0.7).describe("The weight of relevance in an episode's score."),
  recencyWeight: fraction.default(0.3).describe("The weight of recency, 1 / (1 + days old), in an episode's score."),
};
