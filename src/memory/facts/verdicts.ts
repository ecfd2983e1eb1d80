import { or, sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/many";
import { facts, verdicts } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import { kinshipOf } from "./claims/guards";
import { factColumns, type VerdictRow } from "./rows";

export type Conflict = Omit<VerdictRow, "conflict" | "recordedAt">;

/**
 * Stores conflicts. An existing verdict is kept, so that a fact which a person restored stays restored, but its
 * `saidUntil` can rise.
 */
export async function storeConflicts({ tx, at }: Change, conflicts: Conflict[]): Promise<void> {
  const rows = conflicts.map((conflict) => ({ ...conflict, conflict: true, recordedAt: at }));
  await insertMany(tx, verdicts, rows, { skipConflicts: true });
  const named = conflicts.filter(({ saidUntil }) => saidUntil !== null);
  if (named.length === 0) return;
  await tx
    .update(verdicts)
    .set({ saidUntil: sql`greatest(${verdicts.saidUntil}, named.until)` })
    .from(
      sql`(select "factId" as id, "otherFactId" as other_id, max("saidUntil") as until
        from json_to_recordset(${JSON.stringify(named)}::text::json)
          as given("factId" uuid, "otherFactId" uuid, "saidUntil" timestamptz) group by 1, 2) named`,
    )
    .where(sql`${verdicts.factId} = named.id and ${verdicts.otherFactId} = named.other_id`);
}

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
