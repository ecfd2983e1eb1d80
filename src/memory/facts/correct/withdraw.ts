import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import type { WithdrawalReason } from "@/contract/facts";
import { isAnyOf } from "@/db/many";
import { facts, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import type { TellingRow } from "../rows";
import { recomputeTimeline } from "../timeline/recompute-timeline";

/** Stops tellings counting from now on, while `asOf` still sees them. Returns them as they now are. The caller recomputes. */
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
  if (factIds.length > 0) await recomputeTimeline(change, factIds);
}

/** Call it before deleting a message or an episode that these tellings link to, so that recall reads their facts again. */
export async function markUnlinked({ tx, version }: Change, which: SQL): Promise<void> {
  const told = subquery.select({ id: tellings.factId }).from(tellings).where(which);
  await tx.update(facts).set({ version }).where(inArray(facts.id, told));
}
