import { isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { episodes } from "@/db/schema/episodes";
import { entities, facts } from "@/db/schema/facts";
import { notePassages } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";

/** A table whose rows have vectors. */
export interface Source {
  table: typeof passages | typeof notePassages | typeof facts | typeof entities | typeof episodes;
  text: SQL<string>;
  /** Which rows have words to embed. Without it, all. */
  hasText?: SQL;
}

export const sources: Source[] = [
  { table: passages, text: sql`${passages.text}`, hasText: sql`${passages.role} = 'user'` },
  {
    table: facts,
    // The same words as `factText` gives.
    text: sql`coalesce(${facts.text}, ${facts.subject} || ' ' || replace(${facts.predicate}, '_', ' ') || ' ' || ${facts.object})`,
    hasText: isNull(facts.deletedAt),
  },
  {
    table: notePassages,
    text: sql`concat_ws(E'\\n', nullif(${notePassages.title}, ''), nullif(${notePassages.heading}, ''), ${notePassages.text})`,
  },
  { table: entities, text: sql`${entities.name}` },
  { table: episodes, text: sql`${episodes.summary}`, hasText: isNotNull(episodes.summary) },
];

/** Tells whether a row's text has changed. The text itself would not do, since a driver drops a leading BOM. */
export function digestOf({ text }: Source): SQL<string> {
  return sql`md5(${text})`;
}
