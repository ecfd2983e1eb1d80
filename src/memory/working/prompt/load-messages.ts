import { and, eq, lte, ne, type SQL, sql } from "drizzle-orm";
import type { MessageBody } from "@/contract/messages/pieces";
import type { Database } from "@/db/database";
import { messages } from "@/db/schema/threads";
import type { FoundThread } from "../find-thread";
import { liveMessages } from "../messages/live-messages";
import { bySequence, type Page, pagesOf, withinBytes } from "../messages/pages";
import { exchangesOf } from "./exchanges";
import { messageShower, type Shown, showingKey } from "./show-message";

/** How many messages back a result's call is looked for. */
const LOOKBACK = 1000;

const PAGE_BYTES = 2 * 1024 * 1024;

/** Its `tokens` are null if it was written under other settings, and `body` is then the message as sent. */
type Stored = Omit<Shown, "tokens"> & { tokens: number | null };

function isCurrent({ settings }: FoundThread): SQL {
  return eq(messages.shownUnder, showingKey(settings.compaction));
}

/** A tool result that was set aside is not read at all, so a prompt costs the same whatever its size. */
function shownBody(found: FoundThread): SQL<MessageBody> {
  const shown = sql`coalesce(case when ${isCurrent(found)} then ${messages.shown} end, ${messages.body})`;
  return shown.mapWith(messages.body);
}

async function readStored(db: Database, found: FoundThread, { where, order, limit }: Page): Promise<Stored[]> {
  const rows = await db
    .select({
      sequence: messages.sequence,
      body: shownBody(found),
      tokens: sql<number | null>`case when ${isCurrent(found)} then ${messages.shownTokens} end`,
      setAside: messages.setAside,
    })
    .from(messages)
    .where(where)
    .orderBy(bySequence(order))
    .limit(limit);
  return rows.map((row) => ({ ...row, setAside: row.setAside ?? [] }));
}

function showAll({ settings }: FoundThread, rows: Stored[]): Shown[] {
  if (rows.every((row): row is Shown => row.tokens !== null)) return rows;
  const show = messageShower(settings.compaction);
  return rows.map((row) => (row.tokens === null ? show(row.sequence, row.body) : { ...row, tokens: row.tokens }));
}

/** The first of each distinct system message. The query hops from hash to hash, so it never visits the repeats. */
export async function loadSystemMessages(db: Database, found: FoundThread): Promise<Shown[]> {
  const firstAfter = (hash: SQL): SQL => sql`
    select id, system_hash from ${messages}
    where thread_id = ${found.thread.id} and system_hash > ${hash} and retired_at is null
    order by system_hash, sequence limit 1`;
  const where = sql`${messages.id} = any(array(
    with recursive firsts as (
      (${firstAfter(sql`''`)})
      union all
      select next.* from firsts, lateral (${firstAfter(sql`firsts.system_hash`)}) next
    ) select id from firsts))`;
  return showAll(found, await readStored(db, found, { where, order: "asc", limit: found.thread.lastSequence }));
}

/** The first or the last human message, up to a sequence number. */
export async function loadHumanMessage(
  db: Database,
  found: FoundThread,
  order: Page["order"],
  upTo: number,
): Promise<Shown | undefined> {
  const where = liveMessages(found.thread.id, sql`${messages.isHuman}`, lte(messages.sequence, upTo));
  return showAll(found, await readStored(db, found, { where, order, limit: 1 }))[0];
}

export interface TailQuery {
  firstSpan?: number;
  /** Given the newest messages, the sequence number from which they are needed, or undefined if more are. */
  neededFrom(newest: Shown[]): number | undefined;
}

/** The newest messages of the tail, oldest first: those needed, with the calls that they answer. */
export async function loadTail(db: Database, found: FoundThread, query: TailQuery): Promise<Shown[]> {
  const { id, compactedSequence, lastSequence, tailMessages } = found.thread;
  const walk = { first: compactedSequence + 1, last: lastSequence, order: "desc", firstSpan: query.firstSpan } as const;
  const pages = pagesOf(walk, (page) => {
    const where = and(liveMessages(id, ne(messages.role, "system")), page.where);
    return readStored(db, found, { ...page, where: withinBytes({ ...page, where }, PAGE_BYTES, shownBody(found)) });
  });
  let tail: Shown[] = [];
  for await (const page of pages) {
    tail = [...showAll(found, page.toReversed()), ...tail];
    if (tail.length >= tailMessages) break;
    const from = query.neededFrom(tail);
    if (from === undefined) continue;
    const lacksCall = exchangesOf(tail).some((exchange) => exchange.isStray && exchange.last >= from);
    if (!lacksCall || from - (tail[0]?.sequence ?? from) >= LOOKBACK) break;
  }
  return tail;
}
