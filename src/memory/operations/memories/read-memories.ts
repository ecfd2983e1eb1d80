import { and, eq, inArray, sql } from "drizzle-orm";
import { unionAll } from "drizzle-orm/pg-core";
import { SodaError } from "@/contract/errors";
import { id as uuid } from "@/contract/fields";
import { groupBy } from "@/contract/group-by";
import { spokenText } from "@/contract/messages/spoken-text";
import type { RecallInput } from "@/contract/recall";
import type { Metadata } from "@/contract/where";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { preparedOnce } from "@/db/prepared";
import { datasets } from "@/db/schema/datasets";
import { facts } from "@/db/schema/facts";
import { notes, noteVersions } from "@/db/schema/notes";
import { messages, threads } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { datasetState, reachable } from "@/memory/core/find-dataset";
import { readIndex } from "@/memory/index/index-cache";
import { threadMetadataOf } from "@/memory/log/list-threads";
import { loadWithheld, maskedText, rememberedText } from "@/memory/log/remembered-text";
import { isLatestVersion, textOf } from "@/memory/notes/read-notes";
import { beginRecall, finishRecall } from "@/memory/recall/recall";
import { recallFilterOf } from "@/memory/recall/view/recall-filter";
import type { DatasetState } from "@/projects/access";
import { type Memory, MemoryReader, type Selection, twinId } from "./memory-reader";

/** The room in the block that a search takes for each result. Ten results then cost what a usual block does. */
const TOKENS_PER_RESULT = 100;

type ThreadMetadata = Map<string | null, Metadata>;

function readMemories<T>(
  ctx: Context,
  dataset: DatasetState,
  threadMetadata: ThreadMetadata | undefined,
  read: (reader: MemoryReader) => T,
): Promise<T> {
  const filter = recallFilterOf({}, { settings: ctx.access.settings, now: ctx.now(), admits: () => true });
  return readIndex(ctx, dataset, (index) => read(new MemoryReader(index, dataset, filter, threadMetadata)));
}

async function metadataFor(ctx: Context, dataset: DatasetState, { readsMetadata }: Selection) {
  return readsMetadata ? threadMetadataOf(ctx.db, dataset.id) : undefined;
}

const metadataOfThreads = preparedOnce((db) =>
  db
    .select({ id: threads.id, of: threads.metadata })
    .from(threads)
    .where(sql`${threads.id} = any(${sql.placeholder("ids")}::uuid[])`)
    .prepare("metadata_of_threads"),
);

async function withThreadMetadata<M extends Memory>(db: Queryable, memories: M[]): Promise<M[]> {
  const ids = memories.flatMap(({ threadId }) => threadId ?? []);
  if (ids.length === 0) return memories;
  const rows = await metadataOfThreads(db).execute({ ids: [...new Set(ids)] });
  const byThread: ThreadMetadata = new Map(rows.map(({ id, of }) => [id, of]));
  return memories.map((memory) => ({ ...memory, metadata: { ...byThread.get(memory.threadId), ...memory.metadata } }));
}

/** The index holds notes and messages in pieces. This gives each its text as it was sent, less what was erased. */
export async function loadWhole({ db, access }: Context, memories: Memory[]): Promise<Memory[]> {
  const idsOf = (kind: Memory["kind"]): string[] => memories.flatMap((each) => (each.kind === kind ? each.itemId : []));
  const [written, said, withheld, described] = await Promise.all([
    db
      .select({ id: notes.id, content: noteVersions.content })
      .from(notes)
      .innerJoin(noteVersions, isLatestVersion)
      .where(isAnyOf(notes.id, idsOf("note"))),
    db
      .select({ id: messages.id, body: messages.body })
      .from(messages)
      .where(isAnyOf(messages.id, idsOf("quote"))),
    loadWithheld(db, idsOf("quote")),
    withThreadMetadata(db, memories),
  ]);
  const texts = new Map(written.map(({ id, content }) => [id, textOf(content)]));
  for (const { id, body } of said) {
    const text = rememberedText(maskedText(body, access.settings), withheld.get(id));
    texts.set(id, text !== spokenText(body) ? text.replace(/ {2,}/g, " ").trim() : text);
  }
  return described.map((memory) => ({ ...memory, text: texts.get(memory.itemId) ?? memory.text }));
}

/** Every current memory that passes, in any scope. Pass those that are wanted to `loadWhole`. */
export async function listMemories(ctx: Context, dataset: DatasetState, selection: Selection): Promise<Memory[]> {
  return readMemories(ctx, dataset, await metadataFor(ctx, dataset, selection), (reader) =>
    [...reader.current()].flatMap((item) => reader.memory(item, selection.accepts) ?? []),
  );
}

/**
 * One recall with no profile, over every scope, of the items that pass. A message that was extracted still leads to its
 * facts, but is no result itself. Of a long note or message, only the passages that match are given.
 */
export async function searchMemories(
  ctx: Context,
  dataset: DatasetState,
  selection: Selection,
  { limit, ...options }: Pick<RecallInput, "query" | "minScore"> & { limit: number },
): Promise<(Memory & { score: number })[]> {
  const { settings } = ctx.access;
  const maxTokens = Math.min(Math.max(limit, 10) * TOKENS_PER_RESULT, 100_000);
  // Half the block's default floor. A block has its profile to fall back on, and a search has only its matches.
  const { query, minScore = settings.semantic.minScore / 2 } = options;
  const input = { query, minScore, dataset: dataset.name, maxTokens, messageLimit: 1, include: ["raw" as const] };
  const begun = beginRecall(ctx, { dataset, shared: [] }, input);
  const threadMetadata = await metadataFor(ctx, dataset, selection);
  const admits = await readMemories(ctx, dataset, threadMetadata, (reader) => reader.admitter(selection));
  const recalled = await finishRecall(ctx, begun, { settings, admits });

  const hits = [
    ...(recalled.facts ?? []).map(({ factId, score }) => ({ itemId: factId, score, text: null })),
    ...(recalled.notes ?? []).map(({ noteId, score, text }) => ({ itemId: noteId, score, text })),
    ...(recalled.quotes ?? []).map(({ messageId, score, text }) => ({ itemId: messageId, score, text })),
  ];
  // A block also holds pins, whatever their score.
  const best = [...groupBy(hits, ({ itemId }) => itemId)]
    .map(([itemId, parts]) => ({ itemId, parts, score: Math.max(...parts.map(({ score }) => score)) }))
    .filter(({ score }) => score >= minScore)
    .sort((a, b) => b.score - a.score);
  const found: (Memory & { score: number })[] = [];
  await readMemories(ctx, dataset, threadMetadata, (reader) => {
    for (const { itemId, parts, score } of best) {
      const item = reader.item(itemId);
      const memory = item && !("thread" in item && reader.isExtracted(item)) && reader.memory(item, selection.accepts);
      if (!memory) continue;
      const text = memory.kind === "fact" ? memory.text : parts.map((part) => part.text).join("\n");
      if (found.push({ ...memory, text, score }) === limit) break;
    }
  });
  return threadMetadata ? found : withThreadMetadata(ctx.db, found);
}

/**
 * Finds memories by id alone, in any dataset that the caller may reach, or refuses. Each id has one memory, unless a
 * rewrite was cut short: then its note comes first, and after it the original.
 */
export async function findMemories(ctx: Context, ids: string[]): Promise<[Memory, ...Memory[]][]> {
  const itemIds = new Map(ids.map((id) => [id, uuid.safeParse(id).success ? [twinId(id), id] : []]));
  const all = [...itemIds.values()].flat();
  const holding = unionAll(
    ctx.db.select({ id: facts.datasetId }).from(facts).where(isAnyOf(facts.id, all)),
    ctx.db.select({ id: notes.datasetId }).from(notes).where(isAnyOf(notes.id, all)),
    ctx.db
      .select({ id: threads.datasetId })
      .from(messages)
      .innerJoin(threads, eq(threads.id, messages.threadId))
      .where(isAnyOf(messages.id, all)),
  );
  const homes = await ctx.db
    .select(datasetState)
    .from(datasets)
    .where(and(reachable(ctx), inArray(datasets.id, holding)));
  const found: Memory[] = [];
  for (const dataset of homes) {
    await readMemories(ctx, dataset, undefined, (reader) => {
      for (const item of all.flatMap((id) => reader.item(id) ?? [])) found.push(...[reader.memory(item) ?? []].flat());
    });
  }
  const byItem = new Map((await loadWhole(ctx, found)).map((memory) => [memory.itemId, memory]));
  return ids.map((id) => {
    const [first, ...rest] = itemIds.get(id)?.flatMap((itemId) => byItem.get(itemId) ?? []) ?? [];
    if (first) return [first, ...rest];
    throw new SodaError(
      "not_found",
      `No memory ${JSON.stringify(id.slice(0, 40))} here. Check the id and the API key.`,
    );
  });
}

/** The scopes that hold this text, each with its dataset, among those that the caller may reach. */
export function findScopes(ctx: Context, text: string): Promise<{ dataset: DatasetState; scope: string }[]> {
  const scopesOf = (table: typeof threads | typeof facts | typeof noteVersions) =>
    ctx.db
      .selectDistinct({ dataset: datasetState, scope: table.scope })
      .from(datasets)
      .innerJoin(table, eq(table.datasetId, datasets.id))
      .where(and(reachable(ctx), sql`strpos(${table.scope}, ${text}) > 0`));
  return Promise.all([threads, facts, noteVersions].map(scopesOf)).then((found) => found.flat());
}
