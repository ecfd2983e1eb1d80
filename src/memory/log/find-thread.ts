import { and, eq, type SQL, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { MessageBody } from "@/contract/messages/pieces";
import { resolveSettings, type Settings } from "@/contract/settings/settings";
import type { Queryable } from "@/db/database";
import { instant } from "@/db/instant";
import { opaque, preparedOnce } from "@/db/prepared";
import { datasets } from "@/db/schema/datasets";
import { threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { datasetState, REACHABLE } from "@/memory/core/find-dataset";
import type { DatasetState } from "@/projects/access";

export type ThreadRow = typeof threads.$inferSelect;

export interface FoundThread {
  thread: ThreadRow;
  dataset: DatasetState;
  /** The thread's overrides, laid over its project's settings. */
  settings: Settings;
  /** Postgres's `xmin` of the thread's row, which any update changes. With it, an append can draft before it locks. */
  rowVersion?: string;
  /** It has no row yet. Its first append makes one. */
  isDraft?: true;
  /** If wanted, the last messages from the user and the assistant, oldest first. */
  recent?: MessageBody[];
  /** If wanted, and if there is one. */
  lastHuman?: { body: MessageBody; isWithheld: boolean };
}

/** What to read in the same round trip as a thread. */
export type Wanted = { [Part in "recent" | "lastHuman"]?: boolean };

/** A query, a reply and a question before it, and the same again, with some calls to tools among them. */
export const RECENT_MESSAGES = 8;

const param = sql.placeholder;

function newestLive(condition: SQL, limit: number): SQL {
  return sql`(select id, sequence, body from messages
    where thread_id = threads.id and retired_at is null and left_at is null and ${condition}
    order by sequence desc limit ${sql.raw(String(limit))}) newest`;
}

function recentBodies(condition: SQL): SQL {
  return sql`select concat('[', string_agg(body, ',' order by sequence), ']')
    from ${newestLive(sql`(is_human or role = 'assistant') and ${condition}`, RECENT_MESSAGES)}`;
}

/** What `recent` would have been at an earlier time. */
export async function recentMessagesAt(db: Queryable, threadId: string, at: Date): Promise<MessageBody[]> {
  const recent = sql`(${recentBodies(sql`recorded_at <= ${instant(at)}`)})`.mapWith(JSON.parse);
  const [row] = await db.select({ recent }).from(threads).where(eq(threads.id, threadId));
  return row?.recent ?? [];
}

function ifWanted<Part extends keyof Wanted>(part: Part, json: SQL): SQL<FoundThread[Part] | null> {
  return sql`case when ${opaque(part, "boolean")} then (${json}) end`.mapWith(JSON.parse);
}

const fields = {
  thread: threads,
  dataset: datasetState,
  rowVersion: sql<string>`threads.xmin::text`,
  recent: ifWanted("recent", recentBodies(sql`true`)),
  lastHuman: ifWanted(
    "lastHuman",
    sql`select format('{"body":%s,"isWithheld":%s}', body, exists (select from withheld where message_id = newest.id)::text)
      from ${newestLive(sql`is_human`, 1)}`,
  ),
};

type ThreadReader = (ctx: Context, params: object, wanted: Wanted) => Promise<FoundThread | undefined>;

function threadReader(name: string, which: SQL | undefined): ThreadReader {
  const query = preparedOnce(
    (db) =>
      db
        .select(fields)
        .from(threads)
        .innerJoin(datasets, eq(datasets.id, threads.datasetId))
        .where(and(which, REACHABLE))
        .prepare(name),
    { readsOneDataset: true },
  );
  return async ({ db, access }, params, { recent = false, lastHuman = false }) => {
    const [row] = await query(db).execute({ ...access, ...params, recent, lastHuman });
    if (!row) return undefined;
    const settings = resolveSettings(access.settings, row.thread.settings);
    return { ...row, settings, recent: row.recent ?? undefined, lastHuman: row.lastHuman ?? undefined };
  };
}

const byId = threadReader("thread_by_id", eq(threads.id, param("threadId")));
const byKey = threadReader(
  "thread_by_key",
  and(eq(threads.datasetId, param("datasetId")), eq(threads.key, param("key"))),
);

export async function findThread(ctx: Context, threadId: string, wanted: Wanted = {}): Promise<FoundThread> {
  const found = await byId(ctx, { threadId }, wanted);
  if (!found) throw new SodaError("not_found", `No thread ${threadId} in this project. Check the id and the API key.`);
  return found;
}

/** The same, and if the request names a dataset, only in that one. */
export async function findThreadIn(
  ctx: Context,
  dataset: string | undefined,
  threadId: string,
  wanted: Wanted,
): Promise<FoundThread> {
  const found = await findThread(ctx, threadId, wanted);
  if (dataset === undefined || found.dataset.name === dataset) return found;
  throw new SodaError("not_found", `No thread ${threadId} in this dataset. Check the id and the dataset's name.`);
}

export function findThreadByKey(
  ctx: Context,
  where: { datasetId: string; key: string },
  wanted: Wanted,
): Promise<FoundThread | undefined> {
  return byKey(ctx, where, wanted);
}

/** The thread as it stands under its dataset's lock. */
export async function currentThread({ tx }: Change, threadId: string): Promise<ThreadRow> {
  const [thread] = await tx.select().from(threads).where(eq(threads.id, threadId));
  return thread ?? threadWasDeleted();
}

export function threadWasDeleted(): never {
  throw new SodaError("not_found", "The thread was deleted while this was under way.");
}
