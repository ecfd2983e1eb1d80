import { type SQL, sql } from "drizzle-orm";

/** A time in raw SQL, where no column says how to send a `Date`. */
export function instant(time: Date | number): SQL {
  return sql`${new Date(time).toISOString()}::timestamptz`;
}
