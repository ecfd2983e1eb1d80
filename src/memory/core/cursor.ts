import { count } from "drizzle-orm";
import type { PgSelect } from "drizzle-orm/pg-core";
import type { ZodType } from "zod";
import { SodaError } from "@/contract/errors";
import type { Queryable } from "@/db/database";

export function writeCursor(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString("base64url");
}

/** Cuts rows that were read with `limit + 1` down to a page, with a cursor made from its last row if more follow. */
export function toPage<Row>(
  rows: Row[],
  limit: number,
  positionOf: (last: Row) => unknown,
): { rows: Row[]; nextCursor: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const nextCursor = last ? writeCursor(positionOf(last)) : null;
  return { rows: rows.slice(0, limit), nextCursor };
}

export function readCursor<Position>(cursor: string | undefined, shape: ZodType<Position>): Position | null {
  if (!cursor) return null;
  try {
    return shape.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new SodaError("invalid", "The cursor is not one that this list gave. Send `nextCursor` as it came.");
  }
}

/** How many rows a query has, reading no more than `most` of them. */
export async function countRows(db: Queryable, query: PgSelect, most?: number): Promise<number> {
  const matching = (most === undefined ? query : query.limit(most)).as("matching");
  const [counted] = await db.select({ total: count() }).from(matching);
  return counted?.total ?? 0;
}
