import { and, eq, isNull, type SQL } from "drizzle-orm";
import type { FactRef } from "@/contract/fact-reads";
import type { RetractedFact } from "@/contract/fact-writes";
import type { WithdrawalReason } from "@/contract/facts";
import { isAnyOf } from "@/db/many";
import { spans, tellings } from "@/db/schema/facts";
import type { Context } from "../../context";
import type { Change } from "../../datasets/change-dataset";
import { changeFact } from "../find-fact";
import { loadFacts } from "../read/load-facts";
import type { TellingRow } from "../rows";
import { redraw } from "../timeline/redraw";
import { refuseIfEdited } from "./refusals";

/** Stops tellings counting from now on, while `asOf` still sees them. Returns them as they now are. The caller redraws. */
export function withdraw(change: Change, which: SQL, withdrawal: WithdrawalReason): Promise<TellingRow[]> {
  return change.tx
    .update(tellings)
    .set({ withdrawnAt: change.at, withdrawal })
    .where(and(which, eq(tellings.datasetId, change.datasetId), isNull(tellings.withdrawnAt)))
    .returning();
}

/** For a rewind: what rested on these messages alone is no longer believed, and what it displaced returns. */
export async function withdrawMessages(change: Change, messageIds: string[]): Promise<void> {
  const withdrawn = await withdraw(change, isAnyOf(tellings.messageId, messageIds), "rewound");
  const factIds = withdrawn.map((telling) => telling.factId);
  if (factIds.length > 0) await redraw(change, factIds);
}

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
