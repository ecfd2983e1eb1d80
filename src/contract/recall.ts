import { z } from "zod";
import { episode } from "./episodes";
import { fact } from "./facts";
import { asOf, datasetName, fraction, id, name, scope, time, timeOrDate } from "./fields";
import { historyOptions, startTurnOptions } from "./history";
import { limits } from "./limits";
import { newMessages } from "./messages/message";
import { profileLine } from "./profile";
import { createThreadInput, metadata } from "./threads";
import { where } from "./where";
import { prepared, prepareOptions } from "./working-memory";

export const recallExtra = z.enum(["episodes", "synthesis", "raw", "history", "trace"]);

/** What `recall` and `turn` both take. */
export const recallOptions = z.object({
  query: z.string().optional().describe("What the memory should bear on. Without one, the newest is recalled."),
  include: z
    .array(recallExtra)
    .max(100)
    .optional()
    .describe(
      "More to return: `episodes`, a model's `synthesis`, the `raw` facts, quotes and notes, superseded facts (`history`), " +
        "or a `trace` of the ranking.",
    ),
  limit: z.int().min(1).max(100).optional().describe("How many facts the block holds, in place of `factsInContext`."),
  maxTokens: z
    .int()
    .min(0)
    .max(100_000)
    .optional()
    .describe(
      "The most o200k_base tokens that the block holds, in place of the budget and the counts in the settings.",
    ),
  minScore: fraction.optional().describe("The least score of a match, in place of the setting `minScore`."),
  minConfidence: fraction.optional().describe("The least confidence of a fact, in place of `retrievalMinConfidence`."),
  asOf: asOf.optional().describe("Answers as Soda would have at this time, or at the end of this day in UTC."),
  validAt: timeOrDate.optional().describe("Answers with only what is believed to have held at this time."),
  threadTags: z.array(name).max(100).optional().describe("Only what was said in threads that have all of these tags."),
  since: timeOrDate.optional().describe("Only what was said at or after this time."),
  until: timeOrDate.optional().describe("Only what was said before this time."),
  where: where.optional(),
  shared: z
    .array(datasetName)
    .max(limits.sharedDatasets)
    .optional()
    .describe("Other datasets, such as a handbook, whose notes and directly written facts are recalled too."),
  embedQuery: z.boolean().optional().describe("With false, the query is not embedded, and keywords alone find things."),
});

export const recallInput = recallOptions.extend({
  dataset: datasetName,
  scope: scope.optional(),
  threadId: id
    .optional()
    .describe(
      "Reads the query with this thread's last turns, uses its settings and scope, and quotes nothing that `prepare` returns for it.",
    ),
  messageLimit: prepareOptions.shape.messageLimit.describe("With `threadId`, the `messageLimit` given to `prepare`."),
});
export type RecallInput = z.output<typeof recallInput>;

const score = z.number().describe("From 0 to 1, how well it bears on the query. It means the same for every query.");

export const quote = z.object({
  messageId: id,
  threadId: id,
  speaker: z.string(),
  text: z.string(),
  saidAt: z.string(),
  score,
});
export type Quote = z.output<typeof quote>;

const recalledNote = z.object({
  noteId: id,
  dataset: z.string(),
  key: z.string(),
  version: z.int(),
  title: z.string().nullable(),
  heading: z.string().nullable().describe("The headings that the passage stands under, outermost first."),
  text: z.string().describe("One passage of the note. `getNote` gives all of it."),
  tags: z.array(z.string()),
  metadata: metadata.nullable(),
  updatedAt: z.string(),
  score,
});
export type RecalledNote = z.output<typeof recalledNote>;

export const degradation = z.enum([
  "no_embedder",
  "embedder_late",
  "embedder_failed",
  "embeddings_behind",
  "no_model",
  "synthesis_failed",
]);
export type Degradation = z.output<typeof degradation>;

export const outcome = z.enum([
  "matched",
  "pinned",
  "profile",
  "update",
  "question",
  "newest",
  "low_score",
  "no_room",
  "repeated",
  "stated_by_fact",
  "superseded",
]);
export type Outcome = z.output<typeof outcome>;

const kind = z.enum(["fact", "quote", "note"]);

export const tracedCandidate = z.object({
  kind,
  id: id.describe("The id of the fact, the message or the note."),
  text: z.string(),
  score,
  signals: z
    .record(z.string(), z.number())
    .describe("What each signal added to the log-odds that the score comes from."),
  kept: z.boolean(),
  reason: outcome.describe("Why it was kept, or why it was dropped."),
});
export type TracedCandidate = z.output<typeof tracedCandidate>;

export const trace = z.object({
  terms: z.array(z.string()).describe("The query's keywords, as they are indexed."),
  speakers: z.array(z.string()).describe("The speakers that the query names."),
  periods: z.array(z.object({ from: time, until: time })).describe("The periods that the query names."),
  candidates: z.array(tracedCandidate).describe("In the order in which they were offered room."),
  hidden: z
    .array(z.object({ kind, id, reason: z.string() }))
    .describe("Matches that the request may not see, such as superseded facts."),
  minScore: z.number().describe("The least score that a match needed."),
  budget: z.int().describe("The most tokens that the block could hold."),
  stageMs: z.record(z.string(), z.number()).describe("The time that each stage took."),
});
export type Trace = z.output<typeof trace>;

const recalledFact = fact.extend({
  score,
  shared: z.string().optional().describe("Its dataset, if that is a shared one."),
});
export type RecalledFact = z.output<typeof recalledFact>;

export const factGroup = z.object({ entityName: z.string(), groupRelevance: z.number(), facts: z.array(recalledFact) });
export type FactGroup = z.output<typeof factGroup>;

export const rankedEpisode = episode.extend({ relevanceScore: z.number() });
export type RankedEpisode = z.output<typeof rankedEpisode>;

export const recalled = z.object({
  context: z.string().describe("The block, ready for a prompt. Empty when there is nothing."),
  factCount: z.int(),
  tokenCount: z.int().describe("The block's exact length in o200k_base tokens."),
  synthesis: z.string().nullable(),
  episodes: z
    .object({
      episodeCount: z.int().describe("How many episodes there were to choose from."),
      episodes: z.array(rankedEpisode),
    })
    .nullable(),
  facts: z.array(recalledFact).nullable(),
  groups: z.array(factGroup).nullable().describe("The facts, by the entity that each is about."),
  quotes: z.array(quote).nullable(),
  notes: z.array(recalledNote).nullable().describe("The passages of notes, best first."),
  profile: z.array(profileLine).nullable().describe("The lines that head the block whatever the query."),
  degraded: z.array(degradation).describe("What this answer had to do without."),
  pending: z.int().describe("How many messages await extraction. Until then they are recalled as quotes."),
  trace: trace.nullable(),
});
export type Recall = z.output<typeof recalled>;

/** Strict, as `createThread` is, so that a misspelt option is refused. */
export const turnInput = createThreadInput.extend({
  threadId: id.optional().describe("The thread. Without one, it is found or made from the options of `createThread`."),
  messages: newMessages.describe("Appended in order, all or none."),
  ...historyOptions.shape,
  ...prepareOptions.shape,
  ...recallOptions.shape,
  query: recallOptions.shape.query.describe("What the memory should bear on. By default, the last human text."),
  logQuery: z.boolean().optional().describe("With false, the recall is logged without its query."),
});
export type TurnInput = z.output<typeof turnInput>;

export const takenTurn = z.object({ threadId: id, prepared, recalled });
export type TakenTurn = z.output<typeof takenTurn>;

export const startTurnInput = turnInput
  .omit({ history: true, regenerate: true, modelContextWindow: true })
  .extend(startTurnOptions.shape);
export type StartTurnInput = z.output<typeof startTurnInput>;

export const startedTurn = z.object({
  threadId: id,
  position: z
    .int()
    .nullable()
    .describe("For `finishTurn`. Null if the last message was deleted, or only quotes another, as for a title."),
  deletedTexts: z.array(z.string()).describe("For `finishTurn`: the words of the deleted messages that you sent."),
  deletedIndexes: z
    .array(z.int())
    .describe("If `digest` matched, what `finishTurn` was last given. Add those messages' words to `deletedTexts`."),
  recalled,
});
export type StartedTurn = z.output<typeof startedTurn>;

export const searchEpisodesInput = z.object({
  dataset: datasetName,
  q: z.string().min(1).describe("What to look for."),
  limit: z.int().min(1).max(20).default(5).describe("The most episodes to return."),
  scope: scope.optional(),
});
export type SearchEpisodesInput = z.output<typeof searchEpisodesInput>;

export const foundEpisodes = z.object({ episodes: z.array(rankedEpisode) });
export type FoundEpisodes = z.output<typeof foundEpisodes>;
