import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { defaultSettings, type Settings } from "@/contract/settings/settings";
import type { Database } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { projects } from "@/db/schema/projects";
import { schedules } from "@/db/schema/schedules";
import { threads } from "@/db/schema/threads";
import type { Services } from "../context";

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

function waitingThreads(db: Database, where: SQL, limit: number): Promise<WaitingThread[]> {
  return db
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
    .where(and(gt(schedules.waiting, 0), where))
    .orderBy(schedules.idleSince)
    .limit(limit);
}

/** Null if every message of the thread is in an episode, or the thread is gone. */
export async function findWaitingThread(db: Database, threadId: string): Promise<WaitingThread | null> {
  const [waiting] = await waitingThreads(db, eq(schedules.threadId, threadId), 1);
  return waiting ?? null;
}

export async function dueThreads({ db, now }: Services, limit: number): Promise<string[]> {
  const due = await waitingThreads(db, sql`(${full} or ${idleAt} <= ${now().toISOString()}::timestamptz)`, limit);
  return due.map(({ threadId }) => threadId);
}
