import { and, eq, isNull } from "drizzle-orm";
import type { Metadata } from "@/contract/where";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { facts, tellings } from "@/db/schema/facts";
import { notes, noteVersions } from "@/db/schema/notes";
import { messages, threads } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { isLatestVersion } from "@/memory/notes/read-notes";
import { erase } from "./apply-plan";
import { findEchoes } from "./echoes";
import { idsOf, planOf, withThreads } from "./plan";
import { stillStored } from "./search-messages";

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
  const matching = async (rows: PromiseLike<Labelled[]>): Promise<string[]> => idsOf((await rows).filter(matches));
  const labelsOf = ({ id, scope, metadata }: typeof threads | typeof facts) => ({ id, scope, metadata });
  const matchingThreads = (db: Queryable): Promise<string[]> =>
    matching(db.select(labelsOf(threads)).from(threads).where(eq(threads.datasetId, datasetId)));
  // Every later reply is searched, so that is done ahead of the lock.
  const expected = await matchingThreads(ctx.db);
  const echoes = await findEchoes(ctx.db, datasetId, isAnyOf(messages.threadId, expected), expected);
  await erase(ctx, { datasetId }, async (db) => {
    const threadIds = await matchingThreads(db);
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
    const plan = planOf("delete", datasetId, { noteIds, sentences: await stillStored(db, echoes) });
    return withThreads(db, plan, threadIds, isAnyOf(tellings.factId, factIds));
  });
}
