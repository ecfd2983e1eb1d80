import { eq, inArray } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { operators } from "@/db/schema/operators";
import type { Session } from "./sessions";

/** Removes another operator, and with that their sign-ins. Of two who remove each other at once, one stays. */
export async function removeOperator(db: Database, session: Session, operatorId: string): Promise<void> {
  if (operatorId.toLowerCase() === session.operator.id) {
    throw new SodaError("conflict", "You cannot remove yourself. Ask another operator.");
  }
  await db.transaction(async (tx) => {
    const both = await tx
      .select({ id: operators.id })
      .from(operators)
      .where(inArray(operators.id, [operatorId, session.operator.id]))
      .orderBy(operators.id)
      .for("update");
    if (both.length < 2) throw new SodaError("not_found", `No operator ${operatorId}. They may be removed already.`);
    await tx.delete(operators).where(eq(operators.id, operatorId));
  });
}
