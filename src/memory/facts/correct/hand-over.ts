import { sql } from "drizzle-orm";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { facts, tellings } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import { type Claimed, draftClaims } from "../claims/draft-claims";
import { storeClaims } from "../claims/store-claims";
import { clearEditLinks, factIdOf } from "../commit";
import type { FactRow, TellingRow } from "../rows";
import { recomputeTimeline } from "../timeline/recompute-timeline";
import { copyVerdicts } from "../verdicts";
import { withdraw } from "./withdraw";

/** A stored fact's claim, as a statement would name it. */
export function claimedBy(fact: FactRow): Claimed & { factId: string } {
  return {
    factId: fact.id,
    subject: { name: fact.subject, entityId: fact.subjectEntityId },
    predicate: fact.predicate,
    object: { name: fact.object, entityId: fact.objectEntityId },
    scope: fact.scope,
    occasion: fact.occasion,
  };
}

/** Finds or stores the fact for each new wording. Returns its id by that of the old fact, which may be the same. */
export async function reword(change: Change, wordings: ReturnType<typeof claimedBy>[]): Promise<Map<string, string>> {
  const batch = await draftClaims(change.tx, change.datasetId, wordings);
  const leaving = new Set(wordings.map((wording) => wording.factId));
  for (const draft of batch.drafts) {
    if (draft.state === "new" || !leaving.has(factIdOf(draft))) continue;
    // It is one of the old facts, or was filed as a duplicate of one, and now stands by itself.
    Object.assign(draft, { state: "relinked", mergedInto: null });
  }
  await storeClaims(change, batch);
  return new Map(batch.drafts.flatMap((draft) => draft.items.map((item) => [item.factId, factIdOf(draft)] as const)));
}

/**
 * Passes the tellings, verdicts and labels of facts to their successors. The old tellings are withdrawn and copied, never
 * changed, so `asOf` an earlier time answers as it did.
 */
export async function handOver(
  change: Change,
  successors: Map<string, string>,
  reason: "edited" | "merged",
  amend: (telling: TellingRow) => TellingRow = (telling) => telling,
): Promise<void> {
  const { tx, at, version } = change;
  const withdrawn = await withdraw(change, isAnyOf(tellings.factId, successors.keys()), reason);
  const copies = withdrawn.map((telling) => ({
    ...amend(telling),
    id: newId(),
    factId: successors.get(telling.factId) ?? telling.factId,
    recordedAt: at,
    withdrawnAt: null,
    withdrawal: null,
  }));
  await insertMany(tx, tellings, copies);

  const moves = new Map([...successors].filter(([id, successorId]) => id !== successorId));
  const successorOf = sql`json_each_text(${JSON.stringify(Object.fromEntries(moves))}::text::json) successor`;
  await copyVerdicts(change, moves);
  await clearEditLinks(change, [...moves.values()]);
  await tx.execute(sql`
    update facts set pinned = old.pinned, one_value = old.one_value,
      sensitive = old.sensitive, in_profile = old.in_profile,
      metadata = old.metadata, version = ${version}
    from (
      select successor.value::uuid as id, bool_or(pinned) as pinned, bool_or(one_value) as one_value,
        bool_or(sensitive) as sensitive,
        bool_or(in_profile) as in_profile, (array_remove(array_agg(metadata order by facts.id desc), null))[1] as metadata
      from ${successorOf} join facts on facts.id in (successor.key::uuid, successor.value::uuid) group by 1) old
    where facts.id = old.id`);
  const link =
    reason === "merged" ? { mergedInto: sql`successor.value::uuid` } : { editedInto: sql`successor.value::uuid` };
  const isMoved = sql`${facts.id} = successor.key::uuid`;
  await tx.update(facts).set(link).from(successorOf).where(isMoved);
  if (reason === "merged")
    await tx.update(facts).set(link).from(successorOf).where(sql`${facts.mergedInto} = successor.key::uuid`);
  await recomputeTimeline(change, [...successors].flat());
}
