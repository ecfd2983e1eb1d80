import { type SQL, sql } from "drizzle-orm";
import type { Queryable } from "@/db/database";
import { opaque, preparedOnce, preparedStatement } from "@/db/prepared";
import { entities, facts } from "@/db/schema/facts";
import { notePassages } from "@/db/schema/notes";
import { FITS_OUTLINE, passages } from "@/db/schema/passages";
import { pendingCount } from "@/memory/episodes/schedule";
import { applyRows } from "../catch-up";
import { DatasetIndex } from "../dataset-index";
import { ROW_COLUMNS, selectRows, TABLES, type TableName } from "../index-rows";
import type { SpeakerTally, Voice } from "../passage-store";
import { CHOOSE_FACTS } from "./choose-facts";
import { CHOOSE_NOTES } from "./choose-notes";
import { CHOOSE_PASSAGES } from "./choose-passages";
import { FIND_HITS } from "./find-hits";
import { asked, DATASET, encodeRequest, inDataset, literal, REQUEST, type SampleRequest } from "./sample-request";
import { inOutline } from "./shortlist";

// A sample is an index that holds only what one recall needs, with the statistics of the whole dataset. One statement
// reads it, so it comes from one snapshot, and the same sources and stages rank it as they would the whole index.
// One plan serves every dataset, so `offset 0` and `= any(array(…))` keep the planner to the order that is written.

/** A dataset of up to this many rows is read whole, since a sample would hold nearly as many. */
export const SMALL_DATASET_ROWS = 300;
const MAX_SPEAKERS = 200;

const firstRows = Object.values(TABLES).map(
  (table) => sql`(select from ${table} where ${inDataset(table)} limit ${literal(SMALL_DATASET_ROWS + 1)})`,
);

function lacksWords(table: typeof passages | typeof notePassages): SQL {
  return sql`(select true from ${table} where dataset_id = ${DATASET} and words is null order by dataset_id limit 1)`;
}

/** How the dataset is read. Postgres works out nothing that the way chosen does not need. */
const WAY = sql`state as materialized (select version from datasets where id = ${DATASET}),
way as materialized (select case
  when (select count(*) from (${sql.join(firstRows, sql` union all `)}) counted) <= ${literal(SMALL_DATASET_ROWS)} then 'whole'
  when ${lacksWords(passages)} or ${lacksWords(notePassages)} then 'unready' else 'sample' end as way)`;

const isSample = sql`(select way = 'sample' from way)`;

/** The `ctid`s of the rows of each table that a sample holds. */
const CHOSEN: Record<TableName, SQL> = {
  passages: sql`select place from chosen_passages`,
  facts: sql`select ctid from ${facts} where id = any(array(select id from chosen_facts))`,
  noteVersions: sql`select place from notes_in_view where (note_id in (select note_id from chosen_note_passages)) is true`,
  notePassages: sql`select place from chosen_note_passages where (note_id in (select note_id from notes_in_view)) is true`,
  entities: sql`select ctid from ${entities} where id = any(array(select id from chosen_entities))`,
  episodes: sql`select null::tid where false`,
};

const ROWS = selectRows((table, name) => ({
  where: sql`${table}.ctid = any(case (select way from way) when 'sample' then array(${CHOSEN[name]})
    when 'whole' then array(select ctid from ${table} where ${inDataset(table)}) else '{}' end)`,
  space: asked("space"),
  ...(table === entities && { withVector: sql`(not ${isSample} or ${entities.id} in (select id from near_entities))` }),
}));

/** What the rows do not show of the whole dataset. */
interface Outline {
  totals: { kind: number; texts: number; meanBytes: number; frequencies: number[] }[];
  speakers: SpeakerTally[];
  voices: Voice[];
}

const OUTLINE = sql`json_build_object(
  'totals', array(select json_build_object('kind', kind, 'texts', texts, 'meanBytes', mean_bytes,
    'frequencies', array(select exact from frequencies where kind = totals.kind order by slot)) from totals),
  'speakers', array(select json_build_object('name', speaker, 'alone', alone, 'shared', shared) from speakers
    order by words && ${asked("words")} desc, alone desc, shared desc limit ${literal(MAX_SPEAKERS)}),
  'voices', array(select json_build_object('threadId', chosen.thread_id, 'speaker', speaker,
      'isAssistant', role = 'assistant', 'sequences', sequences)
    from (select distinct thread_id from chosen_passages) chosen, lateral (
      select speaker collate "C" as speaker, role collate "C" as role, array_agg(sequence) as sequences from (
        select distinct on (sequence) sequence, role, speaker from ${passages}
        where thread_id = chosen.thread_id and ${FITS_OUTLINE} order by sequence) messages
      group by 1, 2) voice))::text`;

const sampleQuery = preparedOnce(
  (db) => {
    const steps = sql.join([REQUEST, WAY, FIND_HITS, CHOOSE_PASSAGES, CHOOSE_FACTS, CHOOSE_NOTES], sql`, `);
    return db
      .select({
        version: sql`version`.mapWith(Number),
        way: sql<"whole" | "sample" | "unready">`way`,
        pending: sql<number>`pending`,
        outline: sql<string | null>`outline`,
        ...ROW_COLUMNS,
      })
      .from(sql`(with recursive ${steps}
      select state.version, way, ${pendingCount(DATASET)} as pending, case when ${isSample} then ${OUTLINE} end as outline, index_rows.*
      from state, way, ${ROWS}) sample`)
      .prepare("read_sample");
  },
  { readsOneDataset: true },
);

/** A small dataset's whole index, or else a sample. Null if the dataset is gone, or some rows lack their search columns. */
export async function readSample(
  db: Queryable,
  { datasetId, space }: { datasetId: string; space: string | null },
  request: SampleRequest,
): Promise<DatasetIndex | null> {
  const [read] = await sampleQuery(db).execute({ datasetId, request: encodeRequest(space, request) });
  if (!read || read.way === "unready") return null;
  const index = new DatasetIndex(space);
  await applyRows(index, read);
  Object.assign(index, { version: read.version, pending: read.pending, consistent: true });
  if (read.outline !== null) addOutline(index, JSON.parse(read.outline), request);
  return index;
}

function addOutline(index: DatasetIndex, { totals, speakers, voices }: Outline, { terms }: SampleRequest): void {
  const { passages, facts, notes } = index;
  const collections = [passages.all, passages.replies, facts.all, notes.current, notes.past];
  for (const { kind, texts, meanBytes, frequencies } of totals) {
    const byTerm = new Map(terms.map(({ term }, at) => [term, frequencies[at] ?? 0]));
    collections[kind - 1]?.keywords.standFor({ texts, meanBytes, frequencies: byTerm });
  }
  passages.addOutline(speakers, voices);
  index.isSample = true;
}

const newestRow = preparedStatement<{ saidAt: number; utcOffset: number }>(
  "newest_passage",
  sql`select (date_part('epoch', said_at) * 1000)::float8 as "saidAt", utc_offset as "utcOffset"
    from (values ('user'), ('assistant')) roles (role), lateral (
      select said_at, utc_offset from ${passages}
      where ${inOutline} and said_at < to_timestamp(${opaque("before", "float8")} / 1000) order by said_at desc limit 1) newest
    order by said_at desc limit 1`,
  { readsOneDataset: true },
);

/** When the last thing was said before a time, and in which time zone. */
export async function readNewest(
  db: Queryable,
  datasetId: string,
  before: number,
): Promise<{ saidAt: number; utcOffset: number } | undefined> {
  return (await newestRow(db, { datasetId, before }))[0];
}
