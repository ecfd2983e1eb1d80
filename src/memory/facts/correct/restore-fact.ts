import { SodaError } from "@/contract/errors";
import type { FactRef } from "@/contract/fact-reads";
import type { OneFact } from "@/contract/fact-writes";
import { verdicts } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { changeFact } from "../find-fact";
import { loadFact } from "../read/load-facts";
import { redraw } from "../timeline/redraw";
import { pairOf } from "../verdicts";
import { believedTimeline } from "./refusals";

/** Undoes a fact's latest supersession: it and its successor can hold together from now on, however often either is told. */
export function restoreFact(ctx: Context, ref: FactRef): Promise<OneFact> {
  return changeFact(ctx, ref, async (change, fact) => {
    const { spans } = await believedTimeline(change, fact);
    const successorId = spans.findLast((span) => span.cut?.by)?.cut?.by;
    if (!successorId) {
      throw new SodaError("conflict", `No other fact superseded ${fact.id}. To change when it ends, edit it.`);
    }
    const truce = { conflict: false, recordedAt: change.at };
    await change.tx
      .insert(verdicts)
      .values({ ...pairOf(fact.id, successorId), kinship: "none", ...truce })
      .onConflictDoUpdate({ target: [verdicts.factId, verdicts.otherFactId], set: truce });
    await redraw(change, [fact.id]);
    return { fact: await loadFact(change.tx, fact.id, change.at) };
  });
}
