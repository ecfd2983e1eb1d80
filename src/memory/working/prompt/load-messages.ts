import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Queryable } from "@/db/database";
import { preparedOnce } from "@/db/prepared";
import { type CheckpointRow, checkpoints } from "@/db/schema/checkpoints";
import { messages } from "@/db/schema/threads";
import type { FoundThread } from "@/memory/log/find-thread";
import { bytesBefore, firstRange, type Order, pagesOf, type Walk } from "@/memory/log/pages";
import { exchangesOf } from "./exchanges";
import { messageShower, type Shown, showingKey } from "./show-message";
import { withoutOutdated } from "./system-messages";

/** How many messages back a result's call is looked for. */
const LOOKBACK = 1000;

const PAGE_BYTES = 2 * 1024 * 1024;

/** Its `tokens` are null if it was written under other settings, and `body` is then the message as sent. */
type Stored = Omit<Shown, "tokens"> & { tokens: number | null };

const param = sql.placeholder;

const isCurrent = sql`shown_under = ${param("key")}`;

/** A tool result that was set aside is not read at all, so a prompt costs the same whatever its size. */
const shownBody = sql`coalesce(case when ${isCurrent} then shown end, body)`;

const inThread = sql`thread_id = ${param("threadId")} and retired_at is null and left_at is null`;

// Bodies are stored as JSON, and one document is parsed far quicker than hundreds of rows are mapped.
const storedAsJson = sql<string | null>`string_agg(format(
  '{"sequence":%s,"body":%s,"tokens":%s,"setAside":%s}',
  sequence, ${shownBody}, case when ${isCurrent} then shown_tokens::text else 'null' end, coalesce(set_aside, '[]')
), ',' order by sequence)`;

/** The rows of `messages` that `source` selects, oldest first. */
function storedIn(source: SQL): SQL<Stored[]> {
  return sql`(select concat('[', ${storedAsJson}, ']') from (${source}) source)`.mapWith(JSON.parse);
}

function paramsOf({ thread, settings }: FoundThread): { threadId: string; key: string } {
  return { threadId: thread.id, key: showingKey(settings.compaction) };
}

const ONE_ROW = sql`(select) one`;

type StoredReader = (db: Queryable, found: FoundThread, params?: object) => Promise<Stored[]>;

function storedReader(name: string, source: SQL): StoredReader {
  const query = preparedOnce((db) =>
    db
      .select({ rows: storedIn(source) })
      .from(ONE_ROW)
      .prepare(name),
  );
  return async (db, found, params) => {
    const [row] = await query(db).execute({ ...paramsOf(found), ...params });
    return row?.rows ?? [];
  };
}

function lastSystemMessage(which: SQL): SQL {
  return sql`select * from ${messages} where ${inThread} and ${which} order by system_hash desc, sequence desc limit 1`;
}

// The last system message of each distinct text. It steps from hash to hash along an index, and never reads the
// repeats.
const systemMessages = sql`with recursive lasts as (
    (${lastSystemMessage(sql`system_hash is not null`)})
    union all
    select next.* from lasts, lateral (${lastSystemMessage(sql`system_hash < lasts.system_hash`)}) next
  ) select * from lasts`;

const humanUpTo = sql`select * from ${messages} where ${inThread} and is_human and sequence <= ${param("upTo")}`;

const readHuman = {
  asc: storedReader("first_human_message", sql`${humanUpTo} order by sequence limit 1`),
  desc: storedReader("last_human_message", sql`${humanUpTo} order by sequence desc limit 1`),
};

const newestMessages = sql`select * from (
    select *, ${bytesBefore(shownBody, "desc")} as start from ${messages}
    where ${inThread} and role <> 'system' and sequence between ${param("low")} and ${param("high")}
  ) page where start < ${sql.raw(String(PAGE_BYTES))}`;

const readNewest = storedReader("newest_messages", newestMessages);

const firstReadQuery = preparedOnce((db) =>
  db
    .select({ system: storedIn(systemMessages), page: storedIn(newestMessages), checkpoint: checkpoints })
    .from(ONE_ROW)
    .leftJoin(
      checkpoints,
      and(eq(checkpoints.threadId, param("threadId")), eq(checkpoints.toSequence, param("covered"))),
    )
    .prepare("start_of_prompt"),
);

function showAll({ settings }: FoundThread, rows: Stored[]): Shown[] {
  if (rows.every((row): row is Shown => row.tokens !== null)) return rows;
  const show = messageShower(settings.compaction);
  return rows.map((row) => (row.tokens === null ? show(row.sequence, row.body) : { ...row, tokens: row.tokens }));
}

/** All that most prompts are made from. */
export interface FirstRead {
  /** The last of each distinct system message, so that one which is given again overrules those in between. */
  system: Shown[];
  checkpoint: CheckpointRow | null;
  /** The newest page of the tail, for `loadTail` with the same `firstSpan`. */
  page: Stored[];
}

function tailWalk({ thread }: FoundThread, firstSpan: number | undefined): Walk {
  return { low: thread.compactedSequence + 1, high: thread.lastSequence, order: "desc", firstSpan };
}

export async function loadFirst(db: Queryable, found: FoundThread, firstSpan?: number): Promise<FirstRead> {
  const range = firstRange(tailWalk(found, firstSpan));
  const [row] = await firstReadQuery(db).execute({
    ...paramsOf(found),
    ...range,
    covered: found.thread.compactedSequence,
  });
  const system = withoutOutdated(showAll(found, row?.system ?? []));
  return { system, checkpoint: row?.checkpoint ?? null, page: row?.page ?? [] };
}

/** The first or the last human message, up to a sequence number. */
export async function loadHumanMessage(
  db: Queryable,
  found: FoundThread,
  order: Order,
  upTo: number,
): Promise<Shown | undefined> {
  return showAll(found, await readHuman[order](db, found, { upTo }))[0];
}

export interface TailQuery {
  firstSpan?: number;
  /** The first page, if `loadFirst` has read it. */
  page?: Stored[];
  /** Given the newest messages, the sequence number from which they are needed, or undefined if more are. */
  neededFrom(newest: Shown[]): number | undefined;
}

/** The newest messages of the tail, oldest first: those needed, with the calls that they answer. */
export async function loadTail(db: Queryable, found: FoundThread, query: TailQuery): Promise<Shown[]> {
  const { lastSequence, tailMessages } = found.thread;
  const pages = pagesOf(tailWalk(found, query.firstSpan), async (range) =>
    query.page && range.high === lastSequence ? query.page : readNewest(db, found, range),
  );
  let tail: Shown[] = [];
  for await (const page of pages) {
    tail = [...showAll(found, page), ...tail];
    if (tail.length >= tailMessages) break;
    const from = query.neededFrom(tail);
    if (from === undefined) continue;
    // The oldest reply that was read may have earlier items.
    const lacksCall = exchangesOf(tail).some(
      ({ isStray, last, bodies }, index) =>
        last >= from && (isStray || (index === 0 && bodies.some((body) => "type" in body))),
    );
    if (!lacksCall || from - (tail[0]?.sequence ?? from) >= LOOKBACK) break;
  }
  return tail;
}
