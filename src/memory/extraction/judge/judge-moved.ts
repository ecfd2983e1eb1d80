import { and, eq, inArray, isNull } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/many";
import { facts, tellings, verdicts } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import { changeDataset } from "@/memory/core/change-dataset";
import { type Attempt, commitStep } from "@/memory/episodes/attempt";
import { factColumns } from "@/memory/facts/rows";
import { redraw } from "@/memory/facts/timeline/redraw";
import { applyRulings } from "./apply-rulings";
import { findCandidates } from "./find-candidates";
import { judge } from "./judge";
import { storedVectors } from "./stored-vectors";

/**
 * The judge's step for an episode that a merge brought here: its facts are stored, but have not met this dataset's.
 * Only conflicts count. Duplicates are the daily pass's.
 */
export async function judgeMoved(attempt: Attempt): Promise<void> {
  const { ctx, episode, settings, model } = attempt;
  const { datasetId } = episode;
  const told = subquery
    .select({ id: tellings.factId })
    .from(tellings)
    .where(and(eq(tellings.episodeId, episode.id), isNull(tellings.withdrawnAt)));
  const batch = await ctx.db.select().from(facts).where(inArray(facts.id, told)).orderBy(facts.id);
  const nominations = await findCandidates(ctx.db, { datasetId, batch, settings, vectors: storedVectors(ctx, batch) });
  const rulings = await judge(nominations, { model, settings, call: attempt.call("judge") });

  await changeDataset(ctx, datasetId, async (change) => {
    await commitStep(change, attempt, null, {});
    const ruledOn = rulings.flatMap(({ fact, other }) => [fact.id, other.id]);
    const present = await change.tx
      .select(factColumns)
      .from(facts)
      .where(and(isAnyOf(facts.id, ruledOn), isNull(facts.deletedAt)));
    const conflicts = applyRulings([], rulings, present).map((conflict) => ({ ...conflict, recordedAt: change.at }));
    if (conflicts.length === 0) return;
    await insertMany(change.tx, verdicts, conflicts, { skipConflicts: true });
    await redraw(change, new Set(conflicts.map(({ factId }) => factId)));
  });
}
