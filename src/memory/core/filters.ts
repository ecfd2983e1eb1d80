import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";

/** In the scope or below it. Without a scope, there is no condition. */
export function isWithinScope(column: PgColumn, scope: string | undefined): SQL | undefined {
  return scope ? sql`(${column} = ${scope} or starts_with(${column}, ${`${scope}/`}))` : undefined;
}

/** The column has all of these tags. Without any, there is no condition. */
export function hasTags(column: PgColumn, tags: string[] | undefined): SQL | undefined {
  return tags?.length ? sql`${column} @> ${JSON.stringify(tags)}::text::jsonb` : undefined;
}

/** In lower case and without accents. ASCII, which is most text, skips the costly part. */
function folded(text: SQLWrapper): SQL {
  const bare = sql`regexp_replace(normalize(${text}, nfkd), '[\\u0300-\\u036f]', '', 'g')`;
  return sql`(case when octet_length(${text}) = length(${text}) then lower(${text} collate "C") else lower(${bare}) end)`;
}

/** Whether a text holds `part` anywhere, whatever the case and the accents. */
export function contains(text: SQLWrapper, part: string): SQL {
  return sql`strpos(${folded(text)}, ${folded(sql`${part}::text`)}) > 0`;
}

/** What a person typed into a filter, cut at its spaces. */
export function typedWords(typed = ""): string[] {
  return [...new Set(typed.split(/\s+/).filter(Boolean))];
}
