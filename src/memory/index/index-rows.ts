import { getTableColumns, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { episodes } from "@/db/schema/episodes";
import { entities, facts, spans, tellings } from "@/db/schema/facts";
import { notePassages, notes, noteVersions } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";
import { messages, threads } from "@/db/schema/threads";
import { untilOffsetOf } from "@/memory/facts/visibility";

// The form in which rows come from Postgres to an index.

export const TABLES = { passages, facts, noteVersions, notePassages, entities, episodes };
export type TableName = keyof typeof TABLES;
export type Versioned = (typeof TABLES)[TableName];

/** One table's rows as JSON, and their vectors in pgvector's binary form, as base64, in the same order. */
export interface TableRows {
  rows: string | null;
  vectors: string | null;
}

export type IndexRows = Record<TableName, TableRows>;

/** A JSON object of the given fields, with times as milliseconds. */
function record(fields: Record<string, SQLWrapper>): SQL {
  const pairs = Object.entries(fields).map(([key, field]) => {
    const isTime = (field as PgColumn).dataType === "date";
    return sql`${isTime ? sql`(date_part('epoch', ${field}) * 1000)::bigint` : field} as ${sql.identifier(key)}`;
  });
  return sql`(select to_json(fields) from (select ${sql.join(pairs, sql`, `)}) fields)`;
}

function pick<Table, Key extends keyof Table>(table: Table, ...keys: Key[]): Pick<Table, Key> {
  return Object.fromEntries(keys.map((key) => [key, table[key]])) as Pick<Table, Key>;
}

function tagsOf(threadId: PgColumn): SQL {
  return sql`(select ${threads.tags} from ${threads} where ${threads.id} = ${threadId})`;
}

const passageFields = {
  ...pick(passages, "id", "messageId", "threadId", "sequence", "start", "text", "tokens", "speaker", "scope"),
  ...pick(passages, "heading", "item", "role", "saidAt", "utcOffset", "recordedAt", "words"),
  tags: tagsOf(passages.threadId),
  traits: sql`case when ${passages.words} is not null then ${passages.traits} end`,
};

const spanRecord = record({
  ...pick(spans, "kind", "validAt", "validUntil", "validAtPrecision", "validUntilPrecision", "utcOffset", "confidence"),
  ...pick(spans, "supersededBy", "reason", "invalidAt", "recordedAt", "replacedAt"),
  untilOffset: untilOffsetOf(),
});

const tellingRecord = record({
  ...pick(tellings, "saidAt", "messageId", "episodeId", "quote", "quoteStart", "text"),
  ...pick(tellings, "recordedAt", "withdrawnAt", "withdrawal"),
  ofThePast: sql`${tellings.voids} is not null or (${tellings.kind} is distinct from 'event' and ${tellings.validUntil} is not null
    and (${tellings.ends} or ${tellings.validUntil} <= ${tellings.saidAt}))`,
  threadId: sql`(select ${messages.threadId} from ${messages} where ${messages.id} = ${tellings.messageId})`,
  tags: sql`(select ${tagsOf(messages.threadId)} from ${messages} where ${messages.id} = ${tellings.messageId})`,
});

const factFields = {
  ...pick(facts, "id", "scope", "subject", "predicate", "object", "subjectEntityId", "objectEntityId", "objectKey"),
  ...pick(facts, "exclusive", "pinned", "text", "sensitive", "inProfile", "recordedAt", "deletedAt"),
  metadata: sql`${facts.metadata}::json`,
  topic: facts.slot,
  spans: sql`(select coalesce(json_agg(${spanRecord} order by ${spans.validAt}, ${spans.id}), '[]')
    from ${spans} where ${spans.factId} = ${facts.id})`,
  tellings: sql`(select coalesce(json_agg(${tellingRecord}
      order by ${tellings.saidAt}, ${tellings.sequence}, ${tellings.position}, ${tellings.text}, ${tellings.id}), '[]')
    from ${tellings} where ${tellings.factId} = ${facts.id})`,
};

const noteVersionFields = {
  ...pick(noteVersions, "noteId", "number", "title", "tags", "scope", "pinned", "passages", "recordedAt"),
  note: sql`(select ${record(pick(notes, "key", "mergedAt"))} from ${notes} where ${notes.id} = ${noteVersions.noteId})`,
  metadata: sql`${noteVersions.metadata}::json`,
  bytes: sql`coalesce(length(${noteVersions.metadata}), 0) + 4 * jsonb_array_length(${noteVersions.passages})`,
};

const notePassageFields = pick(
  notePassages,
  "id",
  "noteId",
  "number",
  "title",
  "heading",
  "text",
  "tokens",
  "isCurrent",
);

const { embedding: _vector, statements: _uncommitted, ...episodeFields } = getTableColumns(episodes);

const FIELDS: Record<TableName, Record<string, SQLWrapper>> = {
  passages: passageFields,
  facts: factFields,
  noteVersions: noteVersionFields,
  notePassages: notePassageFields,
  entities: pick(entities, "id", "name", "type", "mergedInto"),
  episodes: { ...episodeFields, tags: tagsOf(episodes.threadId) },
};

export interface RowChoice {
  where: SQL;
  /** The embedder whose vectors are wanted. */
  space: SQL;
  /** Which rows come with their vectors. Without it, all. */
  withVector?: SQL;
}

const NAMES = Object.keys(TABLES) as TableName[];

function tableRows(name: TableName, { where, space, withVector = sql`true` }: RowChoice): SQL {
  const table = TABLES[name];
  const fields = FIELDS[name];
  const [rows, vectors] = [sql.identifier(`${name}_rows`), sql.identifier(`${name}_vectors`)];
  const rest = sql`from ${table} where ${where}) ${sql.identifier(`of_${name}`)}`;
  if (!("embedding" in table))
    return sql`(select json_agg(${record(fields)})::text as ${rows}, null as ${vectors} ${rest}`;
  const inSpace = sql`${table.embeddingModel} = ${space}`;
  const vector = sql`case when ${inSpace} and ${table.embedding} is not null and ${withVector} then 'given'
    when not ${inSpace} and ${table === passages ? sql`${passages.role} = 'user'` : sql`true`} then 'awaited' end`;
  return sql`(
    select json_agg(${record({ ...fields, vector })})::text as ${rows},
      encode(string_agg(halfvec_send(${table.embedding}), '') filter (where ${inSpace} and ${withVector}), 'base64') as ${vectors}
    ${rest}`;
}

/** A subquery with one row, whose columns are `ROW_COLUMNS`. */
export function selectRows(choose: (table: Versioned, name: TableName) => RowChoice): SQL {
  const tables = NAMES.map((name) => tableRows(name, choose(TABLES[name], name)));
  return sql`(select * from ${sql.join(tables, sql`, `)}) index_rows`;
}

export const ROW_COLUMNS = Object.fromEntries(
  NAMES.map((name) => [
    name,
    { rows: sql`${sql.identifier(`${name}_rows`)}`, vectors: sql`${sql.identifier(`${name}_vectors`)}` },
  ]),
) as Record<TableName, Record<keyof TableRows, SQL<string | null>>>;
