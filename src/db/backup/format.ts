import { sql } from "drizzle-orm";
import { z } from "zod";
import type { Transaction } from "../database";

/**
 * A backup is JSON Lines: this header, then each table's name as a string followed by its rows as objects, then the
 * number of rows. It knows no schema but its `storedVersion`, so any later release can rebuild that and migrate it.
 */
export const backupHeader = z.object({
  format: z.literal("soda-backup"),
  storedVersion: z.int().min(1),
  createdAt: z.string(),
});
export type BackupHeader = z.output<typeof backupHeader>;

/** The file may be a slow pipe, and the transaction stays open while it waits. */
export async function allowPauses(tx: Transaction): Promise<void> {
  await tx.execute(sql`set local idle_in_transaction_session_timeout = 0`);
}
