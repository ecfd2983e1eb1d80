import { and, eq, not } from "drizzle-orm";
import { isAnyOf } from "@/db/many";
import { facts, verdicts } from "@/db/schema/facts";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import { type Context, modelCall } from "@/memory/core/context";
import { mayBeDuplicates } from "@/memory/facts/claims/guards";
import { handOver } from "@/memory/facts/correct/hand-over";
import { pairOf } from "@/memory/facts/verdicts";
import { isBelievedFact } from "@/memory/facts/visibility";
import type { Call, LanguageModel } from "@/models/models";
import { findCandidates, storedVectors } from "./find-candidates";
import { judge, type Ruling } from "./judge";
import { filterCandidates } from "./nominate";

export interface Consolidation extends Pick<Call, "abortSignal"> {
  datasetId: string;
  model: LanguageModel;
}

const FACTS_PER_STEP = 50;

/**
 * One step of the daily pass: looks for duplicates of the facts that it has not seen yet, through the judge, and
 * merges each into the older wording with its sources. Safe to run twice. Call it again while `more`.
 */
export async function consolidateFacts(ctx: Context, step: Consolidation): Promise<{ merged: number; more: boolean }> {
  const { datasetId, model, abortSignal } = step;
  const { settings } = ctx.access;
  const unseen = await ctx.db
    .select()
    .from(facts)
    .where(and(eq(facts.datasetId, datasetId), not(facts.consolidated)))
    .orderBy(facts.id)
    .limit(FACTS_PER_STEP);
  if (unseen.length === 0) return { merged: 0, more: false };

  const batch = unseen.filter((fact) => fact.mergedInto === null && fact.editedInto === null);
  const nominations = await findCandidates(ctx.db, { datasetId, batch, settings, vectors: storedVectors(ctx, batch) });
  const possible = filterCandidates(nominations, (fact, other) =>
    mayBeDuplicates(fact, other.fact, other.cosine, settings),
  );
  const call = { ...modelCall(ctx, "judge", datasetId), abortSignal };
  const rulings = await judge(possible, { model, settings, call });

  return changeDataset(ctx, datasetId, async (change) => {
    const successors = await successorsOf(change, rulings);
    if (successors.size > 0) await handOver(change, successors, "merged");
    const seenIds = unseen.map((fact) => fact.id);
    await change.tx.update(facts).set({ consolidated: true }).where(isAnyOf(facts.id, seenIds));
    return { merged: successors.size, more: unseen.length === FACTS_PER_STEP };
  });
}

/** Two facts are left apart if either is no longer believed, or if a verdict already tells them apart. */
async function successorsOf({ tx }: Change, rulings: Ruling[]): Promise<Map<string, string>> {
  const pairs = rulings.filter(({ verdict }) => verdict === "duplicate").map(({ fact, other }) => [fact.id, other.id]);
  const ids = pairs.flat();
  const believed = await tx
    .select({ id: facts.id })
    .from(facts)
    .where(and(isAnyOf(facts.id, ids), isBelievedFact()));
  const believedIds = new Set(believed.map((fact) => fact.id));
  const judged = await tx.select().from(verdicts).where(isAnyOf(verdicts.factId, ids));
  const apart = new Set(judged.map(({ factId, otherFactId }) => factId + otherFactId));

  const successors = new Map<string, string>();
  function oldest(id: string): string {
    const successorId = successors.get(id);
    return successorId ? oldest(successorId) : id;
  }
  for (const [a = "", b = ""] of pairs) {
    if (!believedIds.has(a) || !believedIds.has(b)) continue;
    // Ids rise with time, so the lower is the older fact.
    const { factId: older, otherFactId: newer } = pairOf(oldest(a), oldest(b));
    if (older !== newer && !apart.has(older + newer)) successors.set(newer, older);
  }
  return new Map([...successors.keys()].map((id) => [id, oldest(id)]));
}
