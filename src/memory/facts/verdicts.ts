import { or } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/many";
import { facts, verdicts } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import { kinshipOf } from "./claims/guards";
import { factColumns, type VerdictRow } from "./rows";

/** Gives each successor the verdicts of the fact that it takes over from. `successors` is by the id of that fact. */
export async function copyVerdicts({ tx, at }: Change, successors: Map<string, string>): Promise<void> {
  const inherited = await tx
    .select()
    .from(verdicts)
    .where(or(isAnyOf(verdicts.factId, successors.keys()), isAnyOf(verdicts.otherFactId, successors.keys())))
    .orderBy(verdicts.conflict);
  const copies = inherited
    .map(({ factId, otherFactId, ...verdict }) => ({
      ...verdict,
      ...pairOf(successors.get(factId) ?? factId, successors.get(otherFactId) ?? otherFactId),
      recordedAt: at,
    }))
    .filter((copy) => copy.factId !== copy.otherFactId);
  if (copies.length === 0) return;

  const ids = copies.flatMap((copy) => [copy.factId, copy.otherFactId]);
  const rows = await tx.select(factColumns).from(facts).where(isAnyOf(facts.id, ids));
  const worded = new Map(rows.filter((fact) => fact.deletedAt === null).map((fact) => [fact.id, fact]));
  for (const copy of copies) {
    const [a, b] = [worded.get(copy.factId), worded.get(copy.otherFactId)];
    if (a && b) copy.kinship = kinshipOf(a, b);
  }
  await insertMany(tx, verdicts, copies, { skipConflicts: true });
}

/** The key of a verdict's row: the lower id first. */
export function pairOf(id: string, otherId: string): Pick<VerdictRow, "factId" | "otherFactId"> {
  return id < otherId ? { factId: id, otherFactId: otherId } : { factId: otherId, otherFactId: id };
}
