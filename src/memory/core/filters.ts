import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { threads } from "@/db/schema/threads";

/** In the scope or below it. Without a scope, there is no condition. */
export function isWithinScope(column: PgColumn, scope: string | undefined): SQL | undefined {
  return scope ? sql`(${column} = ${scope} or starts_with(${column}, ${`${scope}/`}))` : undefined;
}

/** A condition on `threads`: it has all of these tags. */
export function hasTags(tags: string[] | undefined): SQL | undefined {
  return tags?.length ? sql`${threads.tags} @> ${JSON.stringify(tags)}::text::jsonb` : undefined;
}
