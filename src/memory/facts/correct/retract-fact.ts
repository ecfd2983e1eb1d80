import { and, eq, isNull } from "drizzle-orm";
import type { FactRef } from "@/contract/fact-reads";
import type { RetractedFact } from "@/contract/fact-writes";
import { spans, tellings } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { changeFact } from "../find-fact";
import { loadFacts } from "../read/load-facts";
import { redraw } from "../timeline/redraw";
import { refuseIfEdited } from "./refusals";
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
    await redraw(change, [fact.id]);
    const displacedIds = displaced.map((span) => span.factId);
    const restored = await loadFacts(change.tx, displacedIds, change.at);
    return { factId: fact.id, retracted: true, restored: [...restored.values()] };
  });
}
