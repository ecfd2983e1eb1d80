import { eq, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { z } from "zod";
import { stepRun } from "@/contract/episodes";
import { name, plainText } from "@/contract/fields";
import { messageTokenUse, storedMessage } from "@/contract/messages/message";
import { isRecord } from "@/contract/messages/pieces";
import { createThreadInput } from "@/contract/threads";
import { promptOptions, reference } from "@/contract/working-memory";
import { auditEntries } from "@/db/schema/audit";
import { checkpointJobs, checkpoints } from "@/db/schema/checkpoints";
import { removals } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts, spans, tellings, verdicts, withheld } from "@/db/schema/facts";
import { notePassages, notes, noteVersions, sharedReads } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";
import { recalls } from "@/db/schema/recalls";
import { receipts } from "@/db/schema/receipts";
import { restorePieces, restores } from "@/db/schema/restores";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { modelUsage } from "@/db/schema/usage";
import { webhookDeliveries } from "@/db/schema/webhooks";
import { subquery } from "@/db/subquery";
import { type SearchedPassage, searchColumnsOf, wordsColumnOf } from "@/memory/core/text/search-columns";

/**
 * The rows of one table, as an archive holds them. Renaming a column here, or adding one that is not `optional`, needs
 * a new archive version.
 */
export interface Section {
  kind: string;
  table: PgTable;
  /** Picks a dataset's rows. */
  of(datasetId: string): SQL;
  /** Columns that hold the id of another row, with that row's kind. A restore accepts only the dataset's own. */
  links?: Record<string, string>;
  /** Columns of JSON, with the shape that the code which reads them relies on. */
  shapes?: Record<string, z.ZodType>;
  /** The other archived columns, each checked by its type. */
  plain: string;
  /** Those of `plain` that a line may lack. */
  optional?: string;
  /** Columns that are left out, besides those in `LOCAL_COLUMNS`, because they are worked out again. */
  derived?: string;
  /** The columns that format 2 added, each with its value for a row of format 1. */
  added?: Record<string, (row: Record<string, unknown>) => unknown>;
  /** The values of derived columns that have no default, from the checked row and its line. */
  restored?(row: Record<string, unknown>, line: Record<string, unknown>): object;
}

/** They name the dataset, its versions and its vectors, which the restoring server makes for itself. */
export const LOCAL_COLUMNS = ["datasetId", "version", "embedding", "embeddingModel"];

/** What a dataset owns and an archive leaves out. */
export const DERIVED_TABLES: PgTable[] = [
  // The thread's next write queues a checkpoint again.
  checkpointJobs,
  // These are about one server: its index, its bill, its logs and its uploads.
  auditEntries,
  removals,
  modelUsage,
  recalls,
  sharedReads,
  restores,
  restorePieces,
  webhookDeliveries,
];

const by = (column: PgColumn) => (datasetId: string) => eq(column, datasetId);

const through = (column: PgColumn, parent: typeof threads | typeof facts) => (datasetId: string) =>
  inArray(column, subquery.select({ id: parent.id }).from(parent).where(eq(parent.datasetId, datasetId)));

const ofMessages = through(messages.threadId, threads);

// Checked without being parsed, since parsing an object would reorder its keys.
const object = z.unknown().refine(isRecord, "Must be an object.");
const noteContent = z
  .unknown()
  .refine((content) => typeof content === "string" || Object(content) === content, "Must be text or a record.");
const message = z.unknown().refine((body) => storedMessage.safeParse(body).success, "Must be a message.");

/** A list of any length. Only its first wrong item is named, since a line can hold millions. */
function listOf(item: z.ZodType): z.ZodType {
  return z.array(z.unknown()).transform((values, ctx) => {
    const wrong = values.findIndex((value) => !item.safeParse(value).success);
    if (wrong < 0) return values.map((value) => item.parse(value));
    ctx.addIssue({ code: "custom", message: `Item ${wrong + 1} is not valid.` });
    return z.NEVER;
  });
}

const none = () => null;
const exactDates = { validAtPrecision: () => "day", validUntilPrecision: () => "day" };

/** Each comes after those that it links to. */
export const sections: Section[] = [
  {
    kind: "thread",
    table: threads,
    of: by(threads.datasetId),
    shapes: {
      tags: listOf(name),
      leftSequences: listOf(z.int()),
      promptOptions,
      metadata: object,
      settings: createThreadInput.shape.settings.unwrap(),
    },
    plain: `id key scope autoCompactThreshold lastSequence messageCount compactedSequence compactedAt compactionVersion
      compactionError tailMessages promptTokens modelContextWindow createdAt lastActivityAt`,
    added: {
      unquotedSequence: (thread) => thread.lastSequence,
      promptChangedSequence: () => 0,
      deletedHumanSequence: () => 0,
      leftSequences: () => [],
      promptOptions: () => null,
    },
    derived: "historyDigest",
  },
  {
    kind: "message",
    table: messages,
    of: ofMessages,
    links: { threadId: "thread" },
    shapes: {
      body: message,
      shown: message,
      setAside: listOf(reference),
      metadata: object,
      tokens: messageTokenUse,
    },
    plain: `id sequence clientId role shownTokens shownUnder isHuman systemHash model latencyMs memory createdAt
      utcOffset recordedAt retiredAt`,
    added: { leftAt: () => null, follows: () => null },
  },
  {
    kind: "withheld",
    table: withheld,
    of: (datasetId) =>
      inArray(withheld.messageId, subquery.select({ id: messages.id }).from(messages).where(ofMessages(datasetId))),
    links: { messageId: "message" },
    plain: "start end",
  },
  {
    kind: "passage",
    table: passages,
    of: by(passages.datasetId),
    links: { messageId: "message", threadId: "thread" },
    plain: "id sequence start text tokens speaker scope saidAt utcOffset recordedAt",
    added: {
      heading: () => null,
      item: () => null,
      role: ({ speaker }) => (speaker === "assistant" ? speaker : "user"),
    },
    derived: "words sketch signs traits profileCues replaces",
    restored: (row) => searchColumnsOf(row as SearchedPassage),
  },
  {
    kind: "checkpoint",
    table: checkpoints,
    of: through(checkpoints.threadId, threads),
    links: { threadId: "thread" },
    shapes: { previews: listOf(reference.extend({ isHuman: z.boolean(), line: z.string() })) },
    plain: "id toSequence summary summarisedSequence text tokens sourceTokens keptSequence squeezedSequence createdAt",
  },
  {
    kind: "schedule",
    table: schedules,
    of: by(schedules.datasetId),
    links: { threadId: "thread" },
    shapes: { unextracted: listOf(z.object({ fromSequence: z.int32(), toSequence: z.int32() })) },
    plain: "coveredSequence waiting idleSince joined",
    added: { unextracted: () => [] },
    derived: "skippedUntil",
  },
  {
    kind: "episode",
    table: episodes,
    of: by(episodes.datasetId),
    links: { threadId: "thread" },
    shapes: { keyLearnings: listOf(plainText), steps: listOf(stepRun) },
    plain: `id scope fromSequence toSequence status summary messageCount tokenCount startedAt endedAt
      processingStartedAt processingCompletedAt step learnt dueAt error retryCount createdAt updatedAt`,
    derived: "resumeAt statements attempt heldUntil",
  },
  {
    kind: "entity",
    table: entities,
    of: by(entities.datasetId),
    links: { mergedInto: "entity" },
    plain: "id name normalName type",
  },
  {
    kind: "fact",
    table: facts,
    of: by(facts.datasetId),
    links: { subjectEntityId: "entity", objectEntityId: "entity", mergedInto: "fact", editedInto: "fact" },
    plain: `id scope subject predicate object objectType words subjectKey predicateKey objectKey slot exclusive pinned
      consolidated recordedAt deletedAt`,
    shapes: { metadata: object },
    added: { occasion: () => "", oneValue: () => false, text: none, sensitive: none, inProfile: none, metadata: none },
  },
  {
    kind: "telling",
    table: tellings,
    of: through(tellings.factId, facts),
    links: { factId: "fact", messageId: "message", episodeId: "episode" },
    plain: `id saidAt utcOffset sequence position tiebreak validAt validUntil ends exclusiveKey confidence quote
      quoteStart recordedAt withdrawnAt withdrawal untilOffset`,
    optional: "untilOffset",
    added: { kind: none, text: none, voids: none, additive: () => false, ...exactDates },
  },
  {
    kind: "verdict",
    table: verdicts,
    of: through(verdicts.factId, facts),
    links: { factId: "fact", otherFactId: "fact" },
    plain: "conflict kinship recordedAt",
    added: { saidUntil: none },
  },
  {
    kind: "span",
    table: spans,
    of: by(spans.datasetId),
    links: { factId: "fact", supersededBy: "fact" },
    plain: "id validAt validUntil utcOffset untilOffset confidence reason invalidAt recordedAt replacedAt",
    optional: "untilOffset",
    added: { kind: () => "state", ...exactDates },
  },
  { kind: "note", table: notes, of: by(notes.datasetId), plain: "id key latest createdAt writtenAt mergedAt" },
  {
    kind: "noteVersion",
    table: noteVersions,
    of: by(noteVersions.datasetId),
    links: { noteId: "note" },
    shapes: { content: noteContent, tags: listOf(name), metadata: object, passages: listOf(z.int32()) },
    plain: "id number chars excerpt title scope pinned recordedAt",
  },
  {
    kind: "notePassage",
    table: notePassages,
    of: by(notePassages.datasetId),
    links: { noteId: "note" },
    plain: "id number title heading text tokens isCurrent",
    derived: "words",
    restored: ({ title, heading, text }) => ({ words: wordsColumnOf(`${title}`, `${heading}`, `${text}`) }),
  },
  {
    kind: "receipt",
    table: receipts,
    // A digest would let its holder test guesses at deleted words, so only a receipt's `place` is archived.
    of: (datasetId) => sql`${eq(receipts.datasetId, datasetId)} and ${isNotNull(receipts.place)}`,
    plain: "id sequence",
    added: { place: () => null },
    derived: "digest",
    restored: (row, line) => ({ digest: row.place ?? plainText.safeParse(line.digest).data ?? "" }),
  },
];
