import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import type { Metadata } from "@/contract/where";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { facts, tellings } from "@/db/schema/facts";
import { notes, noteVersions } from "@/db/schema/notes";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { isLatestVersion } from "@/memory/notes/read-notes";
import { erase } from "./apply-plan";
import { idsOf, messagesWhere, planOf, withTellings } from "./plan";

interface Labelled {
  id: string;
  scope: string;
  metadata: Metadata;
}

/**
 * Erases the threads, facts and notes whose scope and metadata match, with all that rested on them alone. Unlike
 * forgetting, it leaves the dataset and the API keys that are bound to it.
 */
export async function deleteMatching(
  ctx: Context,
  datasetId: string,
  matches: (item: Labelled) => boolean,
): Promise<void> {
  await erase(ctx, { datasetId }, async (db) => {
    const matching = async (rows: PromiseLike<Labelled[]>): Promise<string[]> => idsOf((await rows).filter(matches));
    const labelsOf = ({ id, scope, metadata }: typeof threads | typeof facts) => ({ id, scope, metadata });
    const threadIds = await matching(
      db.select(labelsOf(threads)).from(threads).where(eq(threads.datasetId, datasetId)),
    );
    const factIds = await matching(
      db
        .select(labelsOf(facts))
        .from(facts)
        .where(and(eq(facts.datasetId, datasetId), isNull(facts.deletedAt))),
    );
    const noteIds = await matching(
      db
        .select({ id: notes.id, scope: noteVersions.scope, metadata: noteVersions.metadata })
        .from(notes)
        .innerJoin(noteVersions, isLatestVersion)
        .where(eq(notes.datasetId, datasetId)),
    );
    const episodeIds = idsOf(
      await db.select({ id: episodes.id }).from(episodes).where(isAnyOf(episodes.threadId, threadIds)),
    );
    const isSaid = isAnyOf(messages.threadId, threadIds);
    const said = subquery.select({ id: messages.id }).from(messages).where(isSaid);
    const told = sql`(${inArray(tellings.messageId, said)} or ${isAnyOf(tellings.episodeId, episodeIds)}
      or ${isAnyOf(tellings.factId, factIds)})`;
    const parts = { threadIds, episodeIds, noteIds, messages: await messagesWhere(db, isSaid) };
    return withTellings(db, planOf("delete", datasetId, parts), told);
  });
}
