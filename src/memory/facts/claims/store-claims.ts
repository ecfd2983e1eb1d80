import { eq } from "drizzle-orm";
import { NOT_EMBEDDED } from "@/db/columns";
import { insertMany } from "@/db/many";
import { entities, facts } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import type { Claimed, Drafts } from "./draft-claims";

/** Stores the new facts of a batch, and the entities that they name. They have no tellings yet. */
export async function storeClaims(change: Change, batch: Drafts<Claimed>): Promise<void> {
  const { tx, datasetId, version } = change;
  const written = batch.drafts.filter((draft) => draft.state !== "stored");
  if (written.length === 0 && batch.entities.length === 0) return;

  const kept = written.filter((draft) => draft.mergedInto === null);
  const named = new Set(kept.flatMap((draft) => [draft.subjectEntityId, draft.objectEntityId]));
  const unused = new Set<string | null>(
    batch.entities.filter(({ id, mergedInto }) => !mergedInto && !named.has(id)).map(({ id }) => id),
  );
  const newEntities = batch.entities.filter(({ id, mergedInto }) => !unused.has(mergedInto ?? id));
  await insertMany(
    tx,
    entities,
    newEntities.map((entity) => ({ ...entity, datasetId, version })),
  );

  const rows = written
    .filter((draft) => draft.state === "new")
    .map((draft) => ({
      ...draft,
      datasetId,
      subjectEntityId: unused.has(draft.subjectEntityId) ? null : draft.subjectEntityId,
      objectEntityId: unused.has(draft.objectEntityId) ? null : draft.objectEntityId,
      recordedAt: change.at,
      version,
      embedding: draft.embedding?.vector ?? null,
      embeddingModel: draft.embedding?.model ?? NOT_EMBEDDED,
    }));
  await insertMany(tx, facts, rows);

  for (const draft of kept.filter(({ state }) => state === "relinked")) {
    const { id, subjectEntityId, objectEntityId, objectType, mergedInto } = draft;
    await tx
      .update(facts)
      .set({ subjectEntityId, objectEntityId, objectType, mergedInto, version })
      .where(eq(facts.id, id));
  }
  change.wake({ kind: "embeddings" });
}
