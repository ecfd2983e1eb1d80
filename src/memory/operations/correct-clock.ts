import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { DAY_MS, isAhead, MINUTE_MS, MOST_SKEW_MS } from "@/contract/time";
import { type Queryable, rowsOf } from "@/db/database";
import { instant } from "@/db/instant";
import { checkpointJobs } from "@/db/schema/checkpoints";
import { dailyPasses } from "@/db/schema/daily-passes";
import { datasets } from "@/db/schema/datasets";
import { tellings } from "@/db/schema/facts";
import { sessions } from "@/db/schema/operators";
import { projects } from "@/db/schema/projects";
import { type Change, changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Due, Services } from "@/memory/core/context";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { SESSION_MS } from "@/projects/operators/sessions";

/*
 * Mends what was written while a server's clock ran fast.
 *
 * Say that the clock read 2031 when the user said "I live in Ghent, and I move to Tartu in 2040". The message, its
 * passages and its facts all hold that one reading, as when they were recorded, said and true from. Once the clock reads
 * 2030 again, every time in the dataset that equals the reading becomes now. The move in 2040 was no reading, and stays.
 * Several readings become the last few milliseconds, in their order.
 */

/** Columns that only ever hold a reading of the server's clock, but for a message's `created_at`, which may be given. */
const READING =
  /^(recorded|created|changed|updated|deleted|withdrawn|replaced|retired|left|compacted|restored|written|merged|read|last_activity|processing_\w+)_at$|^idle_since$/;
/** Columns that hold a reading with a wait added: leases, retries and what the sweep skips. */
const DEADLINE = /^(due_at|held_until|skipped_until)$/;

/** Future records that span more than this are taken for a real history, seen from a server whose clock is slow. */
const LONGEST_FAST_SPELL_MS = 7 * DAY_MS;
/** A machine that lost its time starts at 1970 or 2000, and the embedded database with it. */
const EARLIEST_TRUSTED_YEAR = 2026;
const LOOK_EVERY_MS = 10 * MINUTE_MS;

interface TimeColumn {
  table: string;
  name: string;
  /** The column by which its rows belong to a dataset. */
  owner: "id" | "dataset_id" | "fact_id" | "thread_id";
}

/** From the catalogue, so that a new table is mended without being listed here. */
function timeColumns(db: Queryable): Promise<TimeColumn[]> {
  return rowsOf(
    db,
    sql`with recursive owned (id) as (
        select 'datasets'::regclass::oid union select conrelid from pg_constraint join owned on confrelid = owned.id
      ), owners (id, owner) as (
        select id, min(attname::text) from owned join pg_attribute on attrelid = id
        where attname in ('dataset_id', 'fact_id', 'thread_id') group by id
        union all select 'datasets'::regclass, 'id'
      )
      select attrelid::regclass::text as table, attname::text as name, owner
      from owners join pg_attribute on attrelid = id where atttypid = 'timestamptz'::regtype and not attisdropped`,
  );
}

function ownedBy({ owner }: TimeColumn, datasetId: string): SQL {
  if (owner === "thread_id") return sql`thread_id in (select id from threads where dataset_id = ${datasetId})`;
  if (owner === "fact_id") return sql`fact_id in (select id from facts where dataset_id = ${datasetId})`;
  return sql`${sql.identifier(owner)} = ${datasetId}`;
}

/** Whether this server's clock is the right one. If it is slow instead, moving the records would destroy true dates. */
async function isClockTrusted(db: Queryable, now: Date): Promise<boolean> {
  if (now.getUTCFullYear() < EARLIEST_TRUSTED_YEAR) return false;
  const [found] = await rowsOf<{ databaseMs: number; spellMs: number | null }>(
    db,
    sql`select extract(epoch from clock_timestamp())::float8 * 1000 as "databaseMs",
        extract(epoch from max(at) - min(at))::float8 * 1000 as "spellMs"
      from ${datasets}, lateral (values (${datasets.createdAt}), (${datasets.changedAt})) times (at)
      where at > ${instant(now)}`,
  );
  return !!found && !isAhead(new Date(found.databaseMs), now) && (found.spellMs ?? 0) <= LONGEST_FAST_SPELL_MS;
}

/** The dataset's readings that lie ahead of `now`, earliest first, in epoch milliseconds. */
async function readingsAhead({ tx, datasetId }: Change, columns: TimeColumn[], now: Date): Promise<number[]> {
  const selects = columns
    .filter(({ name }) => READING.test(name))
    .map((column) => {
      const name = sql.identifier(column.name);
      // The app may give a message's time. It counts as a reading only if it is close to the server's, as from an app
      // on the same machine.
      const isReading = sql`abs(extract(epoch from ${name} - recorded_at)) * 1000 <= ${MOST_SKEW_MS}`;
      return sql`select extract(epoch from ${name})::float8 * 1000 as ms from ${sql.raw(column.table)}
        where ${ownedBy(column, datasetId)} and ${name} > ${instant(now)}
        ${column.table === "messages" && column.name === "created_at" ? sql`and ${isReading}` : sql``}`;
    });
  const rows = await rowsOf<{ ms: number }>(tx, sql`${sql.join(selects, sql` union `)} order by 1`);
  return rows.map(({ ms }) => Math.round(ms));
}

/**
 * Moves the dataset's future readings to now. Returns false, and moves nothing, if they span too long to be a clock's
 * fault.
 */
async function moveReadings(change: Change, now: Date): Promise<boolean> {
  const { tx, datasetId } = change;
  const columns = await timeColumns(tx);
  const readings = await readingsAhead(change, columns, now);
  if (readings.some((ms) => ms - (readings[0] ?? ms) > LONGEST_FAST_SPELL_MS)) return false;
  const told = await tx
    .selectDistinct({ factId: tellings.factId })
    .from(tellings)
    .where(and(eq(tellings.datasetId, datasetId), gt(tellings.recordedAt, now)));

  const moves = Object.fromEntries(readings.map((ms, index) => [ms, new Date(+now - (readings.length - 1 - index))]));
  for (const [table, own] of groupBy(columns, (column) => column.table)) {
    const sets = own.map(({ name }) => {
      const column = sql.identifier(name);
      const moved = DEADLINE.test(name)
        ? sql`case when ${column} > ${instant(now)} then ${instant(now)} end`
        : sql`(moves ->> (extract(epoch from ${column}) * 1000)::bigint::text)::timestamptz`;
      return sql`${column} = coalesce(${moved}, ${column})`;
    });
    const latest = sql`greatest(${sql.join(
      own.map(({ name }) => sql.identifier(name)),
      sql`, `,
    )})`;
    await tx.execute(sql`
      update ${sql.raw(table)} set ${sql.join(sets, sql`, `)}
      from (select ${JSON.stringify(moves)}::text::jsonb as moves) given
      where ${ownedBy(own[0] as TimeColumn, datasetId)} and ${latest} > ${instant(now)}`);
  }
  // Every instance's index of the dataset is then too far behind to catch up, and loads afresh.
  await tx.update(datasets).set({ prunedVersion: change.version }).where(eq(datasets.id, datasetId));
  // Moving a telling back can change its order against plans and other facts.
  const factIds = told.map(({ factId }) => factId);
  if (factIds.length > 0) await recomputeTimeline({ ...change, at: now }, factIds);
  return true;
}

/** Brings a dataset's records back from the future, if they are there and this server's clock can be trusted. */
export async function correctClock(services: Services, datasetId: string): Promise<void> {
  if (!(await isClockTrusted(services.db, services.now()))) return;
  // A change that finds its dataset ahead wakes this very job.
  const quiet = { ...services, wake: () => {} };
  await unlessForgotten(
    changeDataset(quiet, datasetId, async (change) => {
      const now = services.now();
      if (!isAhead(change.at, now) || !(await moveReadings(change, now))) return;
      services.log.warn({ datasetId, aheadMs: +change.at - +now }, "A dataset had been written under a fast clock.");
    }),
  );
}

/**
 * Resets the due and expiry times that `moveReadings` does not reach, if they lie further ahead than Soda ever sets
 * them.
 */
async function limitWaits(db: Queryable, now: Date): Promise<void> {
  const beyond = (ms: number): Date => new Date(+now + ms + MOST_SKEW_MS);
  await db
    .update(projects)
    .set({ createdAt: now })
    .where(gt(projects.createdAt, beyond(DAY_MS)));
  await db
    .update(dailyPasses)
    .set({ dueAt: now })
    .where(gt(dailyPasses.dueAt, beyond(DAY_MS)));
  await db
    .update(checkpointJobs)
    .set({ dueAt: now })
    .where(gt(checkpointJobs.dueAt, beyond(DAY_MS)));
  await db
    .update(sessions)
    .set({ expiresAt: new Date(+now + SESSION_MS) })
    .where(gt(sessions.expiresAt, beyond(SESSION_MS)));
}

/**
 * For the sweep. This scans every dataset, so it runs only at start-up, after the clock has gone back, and every ten
 * minutes.
 */
export async function datasetsAhead({ db, caches, now }: Services, limit: number): Promise<Due[]> {
  const at = now();
  const last = caches.get("last look for a fast clock", () => ({ at: -Infinity }));
  if (+at >= last.at && +at - last.at < LOOK_EVERY_MS) return [];
  const ahead = (await isClockTrusted(db, at)) ? await findAhead(db, at, limit) : [];
  if (ahead.length < limit) last.at = +at;
  return ahead;
}

async function findAhead(db: Queryable, now: Date, limit: number): Promise<Due[]> {
  await limitWaits(db, now);
  const edge = new Date(+now + MOST_SKEW_MS);
  return db.select({ id: datasets.id }).from(datasets).where(gt(datasets.changedAt, edge)).limit(limit);
}
