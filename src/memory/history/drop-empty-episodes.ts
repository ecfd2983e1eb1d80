import { and, between, eq, inArray, isNull, notExists, type SQL } from "drizzle-orm";
import { episodes } from "@/db/schema/episodes";
import { facts, tellings } from "@/db/schema/facts";
import { messages } from "@/db/schema/threads";
import type { Change } from "../datasets/change-dataset";
import { memorable } from "../episodic/cut-episodes";
import { wakeNextEpisode } from "../episodic/queue";
import { subquery } from "../semantic/read/view";

/** Deletes the thread's episodes that have neither a summary nor a message left to write one from. */
export async function dropEmptyEpisodes(change: Change, threadId: string): Promise<void> {
  const { tx, version } = change;
  const isCovered = between(messages.sequence, episodes.fromSequence, episodes.toSequence);
  const covered = subquery
    .select({ id: messages.id })
    .from(messages)
    .where(and(memorable(threadId), isCovered));
  const isEmpty: SQL | undefined = and(eq(episodes.threadId, threadId), isNull(episodes.summary), notExists(covered));
  const told = subquery
    .select({ id: tellings.factId })
    .from(tellings)
    .innerJoin(episodes, eq(episodes.id, tellings.episodeId))
    .where(isEmpty);
  // Their tellings lose the link to the episode, which recall must see.
  await tx.update(facts).set({ version }).where(inArray(facts.id, told));
  const dropped = await tx.delete(episodes).where(isEmpty).returning({ id: episodes.id });
  if (dropped.length > 0) await wakeNextEpisode(change);
}
