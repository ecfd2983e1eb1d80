import { and, eq, inArray, isNull } from "drizzle-orm";
import { isAnyOf } from "@/db/many";
import { facts, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import { changeDataset } from "@/memory/core/change-dataset";
import { type Attempt, commitStep } from "@/memory/episodes/attempt";
import { factColumns } from "@/memory/facts/rows";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { storeConflicts } from "@/memory/facts/verdicts";
import { applyRulings } from "./judge/apply-rulings";
import { findCandidates, storedVectors } from "./judge/find-candidates";
import { judge } from "./judge/judge";
import { learn } from "./judge/learn";
import type { ExtractedStatement } from "./to-statements";

/**
 * The judge's step for an episode that came in a merge. Its facts are stored already, but have not been compared with
 * this dataset's. It looks only for conflicts, and leaves duplicates to the daily pass.
 */
async function judgeMoved(attempt: Attempt): Promise<void> {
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
    const conflicts = applyRulings([], rulings, present);
    if (conflicts.length === 0) return;
    await storeConflicts(change, conflicts);
    await recomputeTimeline(change, new Set(conflicts.map(({ factId }) => factId)));
  });
}

type DateField = "saidAt" | "validAt" | "validUntil";
/** A statement as it comes back from JSON. */
type Parked = Omit<ExtractedStatement, DateField> & {
  saidAt: string;
  validAt: string | null;
  validUntil: string | null;
};

function revive({ saidAt, validAt, validUntil, ...statement }: Parked): ExtractedStatement {
  return {
    ...statement,
    // A statement that the first release queued has no `shownIds`, and holds `oneValue` under the name `exclusive`.
    ...(!statement.shownIds && { oneValue: statement.exclusive, exclusive: undefined }),
    saidAt: new Date(saidAt),
    validAt: validAt === null ? null : new Date(validAt),
    validUntil: validUntil === null ? null : new Date(validUntil),
  };
}

/** The third step: the facts and the episode's progress commit in one transaction, so neither can happen twice. */
export async function judgeStatements(attempt: Attempt): Promise<void> {
  const { ctx, episode, settings, model } = attempt;
  if (episode.statements === null) return judgeMoved(attempt);
  const { abortSignal, onUsage } = attempt.call("judge");
  await learn(ctx, {
    datasetId: episode.datasetId,
    episodeId: episode.id,
    statements: (episode.statements as Parked[]).map(revive),
    settings,
    model,
    abortSignal,
    onUsage,
    onCommit: (change) => commitStep(change, attempt, episode.resumeAt ? "extract" : null, { statements: null }),
  });
}
