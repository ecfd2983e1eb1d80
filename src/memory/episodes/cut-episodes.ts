import { and, between, eq, gt, isNotNull, not, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import { memorable } from "@/memory/log/live-messages";
import { findWaitingThread } from "./due-threads";
import { wakeNextEpisode } from "./queue";
import { addEpisodes, windowsOf } from "./windows";

/** A step holds an episode's messages in memory, inline images included. */
const EPISODE_BYTES = 8 * 1024 * 1024;
/** Messages read at once. It is above the highest `maxMessages`, so every page completes an episode. */
const PAGE = 5000;

interface CutOptions {
  threadId: string;
  maxMessages: number;
  /** Whether a last, short window becomes an episode too, or goes on waiting. */
  all: boolean;
}

/** Turns a thread's waiting messages into pending episodes, reading no message's text. Returns how many it made. */
export async function cutEpisodes(change: Change, { threadId, maxMessages, all }: CutOptions): Promise<number> {
  const { tx } = change;
  const [schedule] = await tx
    .select({ covered: schedules.coveredSequence, scope: threads.scope })
    .from(schedules)
    .innerJoin(threads, eq(threads.id, schedules.threadId))
    .where(eq(schedules.threadId, threadId));
  if (!schedule) return 0;

  let coveredSequence = schedule.covered;
  let waiting = 0;
  let made = 0;
  for (let more = true; more; ) {
    const page = await tx
      .select({
        sequence: messages.sequence,
        createdAt: messages.createdAt,
        bytes: sql<number>`octet_length(${messages.body})`,
      })
      .from(messages)
      .where(and(memorable(threadId), gt(messages.sequence, coveredSequence)))
      .orderBy(messages.sequence)
      .limit(PAGE);
    more = page.length === PAGE;
    const windows = windowsOf(page, { maxItems: maxMessages, maxSize: EPISODE_BYTES, sizeOf: ({ bytes }) => bytes });
    const leavesShortWindow = (more || !all) && windows.at(-1)?.length !== maxMessages;
    waiting = leavesShortWindow ? (windows.pop()?.length ?? 0) : 0;
    await addEpisodes(change, { threadId, scope: schedule.scope }, windows);
    coveredSequence = windows.at(-1)?.at(-1)?.sequence ?? coveredSequence;
    made += windows.length;
  }
  await tx.update(schedules).set({ coveredSequence, waiting, joined: false }).where(eq(schedules.threadId, threadId));
  if (made > 0) await wakeNextEpisode(change);
  return made;
}

/**
 * Call it before deleting episodes. It notes the ranges of those whose facts were not extracted yet, for
 * `recutUnextracted`. The messages of a deleted episode otherwise never enter another.
 */
export async function noteUnextracted({ tx }: Change, episodeIds: string[]): Promise<void> {
  const { threadId, fromSequence, toSequence } = episodes;
  const unfinished = await tx
    .select({ threadId, range: { fromSequence, toSequence } })
    .from(episodes)
    .where(and(isAnyOf(episodes.id, episodeIds), isNotNull(episodes.step), not(episodes.learnt)));
  for (const episode of unfinished) {
    await tx
      .update(schedules)
      .set({ unextracted: sql`${schedules.unextracted} || ${JSON.stringify([episode.range])}::text::jsonb` })
      .where(eq(schedules.threadId, episode.threadId));
  }
}

/** Makes those episodes again, from the messages that they still have. */
export async function recutUnextracted(change: Change, threadId: string): Promise<void> {
  const { tx } = change;
  const [schedule] = await tx
    .select({ ranges: schedules.unextracted, scope: threads.scope })
    .from(schedules)
    .innerJoin(threads, eq(threads.id, schedules.threadId))
    .where(eq(schedules.threadId, threadId));
  if (!schedule?.ranges.length) return;

  for (const { fromSequence, toSequence } of schedule.ranges) {
    const left = await tx
      .select({ sequence: messages.sequence, createdAt: messages.createdAt })
      .from(messages)
      .where(and(memorable(threadId), between(messages.sequence, fromSequence, toSequence)));
    if (left.length > 0)
      await addEpisodes(change, { threadId, scope: schedule.scope }, [left], { skipConflicts: true });
  }
  await tx.update(schedules).set({ unextracted: [] }).where(eq(schedules.threadId, threadId));
}

/** Cuts what is due of a thread. Returns when the rest falls due, or null if it never will by itself. */
export async function cutDueEpisodes(services: Services, threadId: string): Promise<Date | null> {
  const seen = await findWaitingThread(services.db, threadId);
  if (!seen?.idleAt) return null;
  if (!seen.full && seen.idleAt > services.now()) return seen.idleAt;
  return changeDataset(services, seen.datasetId, async (change) => {
    // A message may have come while this waited for the lock.
    const waiting = await findWaitingThread(change.tx, threadId);
    if (!waiting?.idleAt) return null;
    const all = waiting.idleAt <= change.at;
    await cutEpisodes(change, { threadId, maxMessages: waiting.maxMessages, all });
    return all ? null : waiting.idleAt;
  });
}
