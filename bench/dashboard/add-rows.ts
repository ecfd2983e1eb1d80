import { type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { keyOf } from "@/memory/facts/claims/wording";

const VERBS = "{likes,owns,has read,has visited,collects,avoids,recommends}";
const PEOPLE = 2000;

/** Ids that rise with `n`, as Soda's own rise with time. */
function idOf(kind: number, n: SQL): SQL {
  return sql`(${`0000000${kind}000070008000`} || lpad(to_hex(${n}), 12, '0'))::uuid`;
}

/**
 * Facts over five years, written as rows since the API would take minutes. Nine in ten are about the user, one in
 * five names an entity, and one in ten is a home of one of 2,000 people, which supersedes their last.
 */
export async function addFacts(db: Database, datasetId: string, count: number): Promise<void> {
  const [n, next] = [sql`n`, sql`n + ${PEOPLE * 10}::int`];
  const numbers = sql`generate_series(1, ${count}::int) n`;
  const timeOf = (number: SQL): SQL => sql`now() - interval '1825 days' * (1 - (${number})::float8 / ${count + 1})`;
  const isHome = sql`n % 10 = 0`;
  const isEntity = sql`n % 10 < 2`;
  const ifEnded = (value: SQL): SQL => sql`case when ${isHome} and ${next} <= ${count} then ${value} end`;
  const statements = [
    sql`insert into entities (id, dataset_id, name, normal_name, type, version)
      select ${idOf(1, n)}, ${datasetId}, 'Item ' || n, 'item ' || n, 'THING', 0 from ${numbers} where ${isEntity}`,
    sql`insert into facts (id, dataset_id, scope, subject, predicate, object, object_entity_id, words, subject_key,
        predicate_key, object_key, slot, exclusive, recorded_at, version)
      select ${idOf(2, n)}, ${datasetId}, '', subject, predicate, 'Item ' || n,
        case when ${isEntity} then ${idOf(1, n)} end, lower(concat_ws(' ', '', subject, predicate, 'item', n, '')),
        case when ${isHome} then left(md5(subject), 16) else ${keyOf("user")} end, left(md5(predicate), 16),
        left(md5(n::text), 16), left(md5(subject || predicate), 16), ${isHome}, ${timeOf(n)}, 0
      from ${numbers}, lateral (select
        case when ${isHome} then 'Person ' || n / 10 % ${PEOPLE} else 'user' end as subject,
        case when ${isHome} then 'lives in' else (${VERBS}::text::text[])[1 + n % 7] end as predicate) claim`,
    sql`insert into tellings (id, dataset_id, fact_id, said_at, utc_offset, sequence, position, tiebreak, ends,
        confidence, recorded_at)
      select ${idOf(3, n)}, ${datasetId}, ${idOf(2, n)}, ${timeOf(n)}, 0, n, 0, 0, false, 1, ${timeOf(n)} from ${numbers}`,
    sql`insert into spans (id, dataset_id, fact_id, valid_at, valid_until, invalid_at, superseded_by, reason, utc_offset,
        confidence, recorded_at)
      select ${idOf(4, n)}, ${datasetId}, ${idOf(2, n)}, ${timeOf(n)}, ${ifEnded(timeOf(next))}, ${ifEnded(timeOf(next))},
        ${ifEnded(idOf(2, next))}, ${ifEnded(sql`'one_value'`)}, 0, 1, ${timeOf(n)} from ${numbers}`,
  ];
  for (const statement of statements) await db.execute(statement);
}

/** Each has a thread that waits for the pipeline and an episode that is done, since project-wide pages read those. */
export async function addDatasets(db: Database, projectId: string, count: number): Promise<void> {
  await db.execute(sql`
    with added as (
      insert into datasets (id, project_id, name, created_at, changed_at)
      select gen_random_uuid(), ${projectId}, 'user_' || n, now(), now() from generate_series(1, ${count}::int) n
      returning id
    ), opened as (
      insert into threads (id, dataset_id, created_at, last_activity_at)
      select gen_random_uuid(), id, now(), now() from added returning id, dataset_id
    ), waiting as (
      insert into schedules (thread_id, dataset_id, waiting, idle_since)
      select id, dataset_id, 2, now() + interval '1 day' from opened
    )
    insert into episodes (id, dataset_id, thread_id, scope, from_sequence, to_sequence, status, summary, message_count,
      token_count, started_at, ended_at, processing_completed_at, learnt, created_at, updated_at, version)
    select gen_random_uuid(), dataset_id, id, '', 1, 2, 'completed', 'A short chat.', 2, 20, now(), now(), now(), true,
      now(), now(), 0 from opened`);
}
