import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { defaultSettings, type Settings } from "@/contract/settings/settings";
import { type Queryable, rowsOf } from "@/db/database";
import { instant } from "@/db/instant";
import { preparedOnce } from "@/db/prepared";
import { datasets } from "@/db/schema/datasets";
import { projects } from "@/db/schema/projects";
import { schedules } from "@/db/schema/schedules";
import { threads } from "@/db/schema/threads";
import type { Due, Services } from "@/memory/core/context";

/** How late a thread can be if its process dies between changing the settings and `stopSkippingThreads`. */
const LONGEST_SKIP = "24 hours";

/** A numeric setting as it is now. A stored JSON null is a value like any other, and comes out as NULL. */
function setting(key: keyof Settings["episodic"]): SQL {
  const path = `{episodic,${key}}`;
  const fallback = JSON.stringify(defaultSettings.episodic[key]);
  return sql`(coalesce(
    ${threads.settings} #> ${path}::text[], ${projects.settings} #> ${path}::text[], ${fallback}::text::jsonb
  ) #>> '{}')::bigint`;
}

const interval = setting("autoEpisodeIntervalMs");
const maxMessages = setting("maxMessages");

/** When the waiting messages are all due, or NULL if only ending the thread counts. */
export const idleAt = sql`${schedules.idleSince} + (not ${schedules.joined})::int * ${interval} * interval '1 millisecond'`;
const full = sql`(${interval} is not null and ${schedules.waiting} >= ${maxMessages})`;

export interface WaitingThread {
  threadId: string;
  datasetId: string;
  maxMessages: number;
  idleAt: Date | null;
  /** Whether at least one whole episode is due, however active the thread is. */
  full: boolean;
}

const waitingThread = preparedOnce((db) =>
  db
    .select({
      threadId: schedules.threadId,
      datasetId: schedules.datasetId,
      maxMessages: sql`${maxMessages}`.mapWith(Number),
      idleAt: sql`${idleAt}`.mapWith(schedules.idleSince),
      full: sql<boolean>`${full}`,
    })
    .from(schedules)
    .innerJoin(threads, eq(threads.id, schedules.threadId))
    .innerJoin(datasets, eq(datasets.id, schedules.datasetId))
    .innerJoin(projects, eq(projects.id, datasets.projectId))
    .where(and(gt(schedules.waiting, 0), eq(schedules.threadId, sql.placeholder("threadId"))))
    .prepare("waiting_thread"),
);

/** Null if every message of the thread is in an episode, or the thread is gone. */
export async function findWaitingThread(db: Queryable, threadId: string): Promise<WaitingThread | null> {
  const [waiting] = await waitingThread(db).execute({ threadId });
  return waiting ?? null;
}

/** The `from` and `where` clauses for the waiting threads that the sweep does not skip. */
function unskipped(now: Date): SQL {
  return sql`from ${schedules}
    join ${threads} on ${threads.id} = ${schedules.threadId}
    join ${datasets} on ${datasets.id} = ${schedules.datasetId}
    join ${projects} on ${projects.id} = ${datasets.projectId}
    where ${schedules.waiting} > 0 and ${schedules.skippedUntil} <= ${instant(now)}`;
}

/** Since when some of the waiting messages are due, or will be. NULL if only ending the thread counts. */
const dueAt = sql`case when ${full} then ${schedules.idleSince} else ${idleAt} end`;

/**
 * Sets `skippedUntil` on the threads that are not due yet, so that later sweeps need not look at them. It skips locked
 * rows. The shared lock on the project keeps it from using settings that are being replaced.
 */
async function skipUntilDue(db: Queryable, now: Date): Promise<void> {
  await db.execute(sql`
    update schedules noted set skipped_until = early.until
    from (
      select ${schedules.threadId}, least(${dueAt}, ${instant(now)} + ${LONGEST_SKIP}::interval) as until
      ${unskipped(now)} and coalesce(${dueAt} > ${instant(now)}, true)
      for no key update of ${schedules} skip locked for share of ${projects} skip locked
    ) early
    where noted.thread_id = early.thread_id`);
}

/**
 * Makes the next sweep look at all the project's waiting threads. It skips a locked row, whose writer resets it anyway.
 */
export async function stopSkippingThreads(db: Queryable, projectId: string): Promise<void> {
  await db.execute(sql`
    update schedules set skipped_until = default where thread_id in (
      select ${schedules.threadId} from ${schedules} join ${datasets} on ${datasets.id} = ${schedules.datasetId}
      where ${datasets.projectId} = ${projectId} and ${schedules.waiting} > 0
      for no key update of ${schedules} skip locked)`);
}

/** Whether any thread has been due since before `since`. */
export async function hasOverdueThread({ db, now }: Services, since: Date): Promise<boolean> {
  return (await rowsOf(db, sql`select 1 ${unskipped(now())} and ${dueAt} < ${instant(since)} limit 1`)).length > 0;
}

/** For the sweep. Every dataset's longest waiting thread comes before any dataset's second. */
export async function dueThreads({ db, now }: Services, limit: number): Promise<Due[]> {
  const at = now();
  await skipUntilDue(db, at);
  return rowsOf(
    db,
    sql`select ${schedules.threadId} as id, ${schedules.datasetId} as "datasetId"
      ${unskipped(at)} and ${dueAt} <= ${instant(at)}
      order by row_number() over (partition by ${schedules.datasetId} order by ${schedules.idleSince}), ${schedules.idleSince}
      limit ${limit}`,
  );
}
