import { and, asc, between, desc, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { type MessageRow, messages } from "@/db/schema/threads";

/** How much text one read may bring into memory, beyond its last message. */
const PAGE_BYTES = 16 * 1024 * 1024;

export interface Page {
  where: SQL | undefined;
  order: "asc" | "desc";
  limit: number;
}

export function bySequence(order: Page["order"]): SQL {
  return order === "asc" ? asc(messages.sequence) : desc(messages.sequence);
}

/** Narrows a page to the rows that start within `bytes`. Postgres knows a value's size without reading it. */
export function withinBytes({ where, order, limit }: Page, bytes = PAGE_BYTES, text: SQL = sql`${messages.body}`): SQL {
  const size = sql`octet_length(${text})`;
  return sql`${messages.id} = any(array(
    select id from (
      select id, sum(${size}) over (order by ${bySequence(order)} rows unbounded preceding) - ${size} as start
      from ${messages} where ${where} order by ${bySequence(order)} limit ${limit}
    ) page where start < ${bytes}))`;
}

export interface Walk {
  first: number;
  last: number;
  order: Page["order"];
  /** How many sequence numbers the first page spans. Later ones span more. */
  firstSpan?: number;
}

const LONGEST_SPAN = 1000;

/**
 * Reads a stretch of a thread, one page for each call of `read`. Each page names a closed range of sequence numbers, so
 * its cost is the same on a thread of any length, whichever plan Postgres picks. `read` may stop short of the range's end.
 */
export async function* pagesOf<Row extends { sequence: number }>(
  { first, last, order, firstSpan = LONGEST_SPAN }: Walk,
  read: (page: Page) => Promise<Row[]>,
): AsyncGenerator<Row[]> {
  for (let span = firstSpan; first <= last; span = Math.min(span * 4, LONGEST_SPAN)) {
    const low = order === "asc" ? first : Math.max(first, last - span + 1);
    const high = order === "asc" ? Math.min(last, first + span - 1) : last;
    const rows = await read({ where: between(messages.sequence, low, high), order, limit: span });
    if (rows.length > 0) yield rows;
    if (order === "asc") first = (rows.at(-1)?.sequence ?? high) + 1;
    else last = (rows.at(-1)?.sequence ?? low) - 1;
  }
}

/** The messages of a stretch that meet a condition, as they were sent, with about `bytes` of them in memory at once. */
export async function* bodiesOf(
  db: Database,
  walk: Walk,
  condition: SQL | undefined,
  bytes?: number,
): AsyncGenerator<Pick<MessageRow, "sequence" | "body">> {
  const pages = pagesOf(walk, async (page) =>
    db
      .select({ sequence: messages.sequence, body: messages.body })
      .from(messages)
      .where(withinBytes({ ...page, where: and(condition, page.where) }, bytes))
      .orderBy(bySequence(page.order)),
  );
  for await (const page of pages) yield* page;
}
