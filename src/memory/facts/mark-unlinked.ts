import { inArray, type SQL } from "drizzle-orm";
import { facts, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";

/** Call it before deleting a message or an episode that these tellings link to, so that recall reads their facts again. */
export async function markUnlinked({ tx, version }: Change, which: SQL): Promise<void> {
  const told = subquery.select({ id: tellings.factId }).from(tellings).where(which);
  await tx.update(facts).set({ version }).where(inArray(facts.id, told));
}
