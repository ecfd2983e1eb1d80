import { and, count, desc, eq, exists, gte, isNotNull, lt, or, type SQL, sql } from "drizzle-orm";
import { id } from "@/contract/fields";
import type { ListThreadsInput, ThreadPage } from "@/contract/history";
import { resolveSettings } from "@/contract/settings/settings";
import type { Metadata } from "@/contract/where";
import type { Queryable } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { readCursor, toPage } from "@/memory/core/cursor";
import { contains, hasTags, isWithinScope, typedWords } from "@/memory/core/filters";
import { datasetState, findDataset, reachable } from "@/memory/core/find-dataset";
import { lastSaidAt, toThread } from "./threads";

/** By when things were said, as recall's filter is, so that an imported thread is found under its own dates. */
function saidBetween({ since, until }: ListThreadsInput): SQL | undefined {
  if (!since && !until) return undefined;
  const inPeriod = and(
    eq(messages.threadId, threads.id),
    sql`${messages.retiredAt} is null`,
    since ? gte(messages.createdAt, new Date(since)) : undefined,
    until ? lt(messages.createdAt, new Date(until)) : undefined,
  );
  return exists(subquery.select({ id: messages.id }).from(messages).where(inPeriod));
}

/** Metadata is stored as text, which Postgres cannot read as JSON if it holds a NUL. So the title is found with its escapes. */
function isNamedWith(word: string): SQL | undefined {
  const title = sql`substring(${threads.metadata} from ${String.raw`"title":"((?:[^"\\]|\\.)*)"`}::text)`;
  return or(contains(threads.key, word), contains(title, JSON.stringify(word).slice(1, -1)));
}

/** Threads, the last created first. Ids rise with time and never change, so writing between pages repeats no row. */
export async function listThreads(ctx: Context, input: ListThreadsInput): Promise<ThreadPage> {
  const { key, scope, tags, limit } = input;
  const before = readCursor(input.cursor, id);
  const dataset = input.dataset === undefined ? undefined : await findDataset(ctx, input.dataset);
  if (dataset === null) return { threads: [], total: 0, nextCursor: null };

  const ofDataset = eq(datasets.id, threads.datasetId);
  const matches = and(
    reachable(ctx),
    dataset && eq(threads.datasetId, dataset.id),
    key ? eq(threads.key, key) : undefined,
    isWithinScope(threads.scope, scope),
    hasTags(threads.tags, tags),
    saidBetween(input),
    ...typedWords(input.q).map(isNamedWith),
  );
  const [found, [counted]] = await Promise.all([
    ctx.db
      .select({ thread: threads, dataset: datasetState, lastSaidAt })
      .from(threads)
      .innerJoin(datasets, ofDataset)
      .where(and(matches, before ? lt(threads.id, before) : undefined))
      .orderBy(desc(threads.id))
      .limit(limit + 1),
    ctx.db.select({ total: count() }).from(threads).innerJoin(datasets, ofDataset).where(matches),
  ]);
  const { rows, nextCursor } = toPage(found, limit, (last) => last.thread.id);
  return {
    threads: rows.map((row) =>
      toThread({ ...row, settings: resolveSettings(ctx.access.settings, row.thread.settings) }, row.lastSaidAt),
    ),
    total: counted?.total ?? 0,
    nextCursor,
  };
}

/** The metadata of the dataset's threads that have any, by thread id. */
export async function threadMetadataOf(db: Queryable, datasetId: string): Promise<Map<string, Metadata>> {
  const rows = await db
    .select({ id: threads.id, metadata: threads.metadata })
    .from(threads)
    .where(and(eq(threads.datasetId, datasetId), isNotNull(threads.metadata)));
  return new Map(rows.map(({ id, metadata }) => [id, metadata]));
}
