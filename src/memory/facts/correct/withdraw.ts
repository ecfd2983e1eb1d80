import { and, eq, isNull, type SQL } from "drizzle-orm";
import type { WithdrawalReason } from "@/contract/facts";
import { isAnyOf } from "@/db/many";
import { tellings } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import type { TellingRow } from "../rows";
import { redraw } from "../timeline/redraw";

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
