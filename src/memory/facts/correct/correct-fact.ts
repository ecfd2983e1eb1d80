import { and, eq, isNull } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { FactRef } from "@/contract/fact-reads";
import type { OneFact, PinFactInput, RetractedFact } from "@/contract/fact-writes";
import { facts, spans, tellings, verdicts } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { believedTimeline, changeFact, refuseIfEdited } from "../find-fact";
import { loadFact, loadFacts } from "../read/load-facts";
import { recomputeTimeline } from "../timeline/recompute-timeline";
import { pairOf } from "../verdicts";
import { withdraw } from "./withdraw";

/** Says that a fact was never true. What it displaced returns. */
export function retractFact(ctx: Context, ref: FactRef): Promise<RetractedFact> {
  return changeFact(ctx, ref, async (change, fact) => {
    refuseIfEdited(fact);
    const displaced = await change.tx
      .select({ factId: spans.factId })
      .from(spans)
      .where(and(eq(spans.supersededBy, fact.id), isNull(spans.replacedAt)));
    await withdraw(change, eq(tellings.factId, fact.id), "retracted");
    await recomputeTimeline(change, [fact.id]);
    const displacedIds = displaced.map((span) => span.factId);
    const restored = await loadFacts(change.tx, displacedIds, change.at);
    return { factId: fact.id, retracted: true, restored: [...restored.values()] };
  });
}

/** Undoes a fact's latest supersession: it and its successor can hold together from now on, however often either is told. */
export function restoreFact(ctx: Context, ref: FactRef): Promise<OneFact> {
  return changeFact(ctx, ref, async (change, fact) => {
    const { spans } = await believedTimeline(change, fact);
    const successorId = spans.findLast((span) => span.cut?.by)?.cut?.by;
    if (!successorId) {
      throw new SodaError("conflict", `No other fact superseded ${fact.id}. To change when it ends, edit it.`);
    }
    const nonConflict = { conflict: false, recordedAt: change.at };
    await change.tx
      .insert(verdicts)
      .values({ ...pairOf(fact.id, successorId), kinship: "none", ...nonConflict })
      .onConflictDoUpdate({ target: [verdicts.factId, verdicts.otherFactId], set: nonConflict });
    await recomputeTimeline(change, [fact.id]);
    return { fact: await loadFact(change.tx, fact.id, change.at) };
  });
}

export function pinFact(ctx: Context, input: PinFactInput): Promise<OneFact> {
  return changeFact(ctx, input, async ({ tx, version, at }, fact) => {
    refuseIfEdited(fact);
    await tx.update(facts).set({ pinned: input.pinned, version }).where(eq(facts.id, fact.id));
    return { fact: await loadFact(tx, fact.id, at) };
  });
}
