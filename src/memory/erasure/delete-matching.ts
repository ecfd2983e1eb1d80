import { and, eq, isNull } from "drizzle-orm";
import type { Metadata } from "@/contract/where";
import { isAnyOf } from "@/db/many";
import { facts, tellings } from "@/db/schema/facts";
import { notes, noteVersions } from "@/db/schema/notes";
import { threads } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { isLatestVersion } from "@/memory/notes/read-notes";
import { erase } from "./apply-plan";
import { idsOf, planOf, withThreads } from "./plan";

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
    return withThreads(db, planOf("delete", datasetId, { noteIds }), threadIds, isAnyOf(tellings.factId, factIds));
  });
}
