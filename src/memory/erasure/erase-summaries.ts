import { and, eq, inArray, isNotNull, type SQL } from "drizzle-orm";
import { NO_VECTOR } from "@/db/columns";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { messages } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { noteUnextracted } from "@/memory/episodes/cut-episodes";
import { wakeNextEpisode } from "@/memory/episodes/queue";
import { discardExtractions, rebuildSummaries } from "@/memory/episodes/rebuild-summaries";
import { isInEpisode } from "@/memory/episodes/windows";
import { markUnlinked } from "@/memory/facts/correct/withdraw";
import type { MentionFinder } from "./mention-finder";
import { idsOf, messageIdsOf, type Plan } from "./plan";

/** Deletes the plan's episodes, and has every other summary that may hold its words written again. */
export async function eraseSummaries(change: Change, plan: Plan): Promise<void> {
  if (plan.kind === "expire") return;
  if (plan.episodeIds.length > 0) {
    await noteUnextracted(change, plan.episodeIds);
    await deleteEpisodes(change, isAnyOf(episodes.id, plan.episodeIds));
  }
  if (plan.threadIds.length > 0) {
    await discardExtractions(change);
    await rebuildSummaries(change, messageIdsOf(plan.sentences));
    return wakeNextEpisode(change);
  }
  // No summary reads a system message, and some apps change theirs at every turn.
  const summarised = idsOf(plan.messages.filter(({ role }) => role !== "system"));
  const mentioning = plan.findMentions ? await blankSummaries(change, plan.findMentions) : [];
  await rebuildSummaries(change, [...summarised, ...messageIdsOf(plan.sentences), ...mentioning]);
}

export async function deleteEpisodes(change: Change, which: SQL | undefined): Promise<void> {
  const going = subquery.select({ id: episodes.id }).from(episodes).where(which);
  await markUnlinked(change, inArray(tellings.episodeId, going));
  const deleted = await change.tx.delete(episodes).where(which).returning({ id: episodes.id });
  if (deleted.length > 0) await wakeNextEpisode(change);
}

/**
 * Blanks the summaries that mention a deleted fact, which they may do even if none of their messages does. Returns one
 * message id from each, for `rebuildSummaries`.
 */
async function blankSummaries({ tx, datasetId, version }: Change, find: MentionFinder): Promise<string[]> {
  const summaries = await tx
    .select({ id: episodes.id, summary: episodes.summary, keyLearnings: episodes.keyLearnings })
    .from(episodes)
    .where(and(eq(episodes.datasetId, datasetId), isNotNull(episodes.summary)));
  const ids = summaries
    .filter(({ summary, keyLearnings }) => find([summary, ...keyLearnings].join("\n")).length > 0)
    .map(({ id }) => id);
  if (ids.length === 0) return [];
  await tx
    .update(episodes)
    .set({ summary: null, keyLearnings: [], ...NO_VECTOR, version })
    .where(isAnyOf(episodes.id, ids));
  const covered = await tx
    .selectDistinctOn([episodes.id], { id: messages.id })
    .from(episodes)
    .innerJoin(messages, isInEpisode)
    .where(isAnyOf(episodes.id, ids));
  return idsOf(covered);
}
