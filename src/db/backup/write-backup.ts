import { sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Transaction } from "../database";
import { type Database, rowsOf } from "../database";
import { storedVersion, tablesAt } from "../migrate";
import { allowPauses, type BackupHeader } from "./format";

/** A row may be megabytes. */
const ROWS_AT_ONCE = 50;

async function* backupText(tx: Transaction, migrations: string, now: Date): AsyncGenerator<string> {
  await allowPauses(tx);
  const header: BackupHeader = {
    format: "soda-backup",
    storedVersion: await storedVersion(tx, migrations),
    createdAt: now.toISOString(),
  };
  yield `${JSON.stringify(header)}\n`;
  let count = 0;
  for (const table of tablesAt(migrations, header.storedVersion)) {
    yield `${JSON.stringify(table)}\n`;
    await tx.execute(
      sql`declare backup no scroll cursor for select to_json(stored.*)::text as line from ${sql.identifier(table)} stored`,
    );
    for (let more = true; more; ) {
      const rows = await rowsOf<{ line: string }>(tx, sql.raw(`fetch ${ROWS_AT_ONCE} from backup`));
      yield rows.map(({ line }) => `${line}\n`).join("");
      count += rows.length;
      more = rows.length === ROWS_AT_ONCE;
    }
    await tx.execute(sql`close backup`);
  }
  yield `${count}\n`;
}

/** Gives `write` every row of Soda's as it was at one instant. On Postgres, other instances go on writing meanwhile. */
export async function writeBackup(
  db: Database,
  migrations: string,
  now: Date,
  write: (text: AsyncIterable<string>) => Promise<void>,
): Promise<void> {
  if ((await storedVersion(db, migrations)) === 0) {
    throw new SodaError("not_found", "Soda has never used this database. Check DATABASE_URL and DATA_DIR.");
  }
  await db.transaction((tx) => write(backupText(tx, migrations, now)), {
    isolationLevel: "repeatable read",
    accessMode: "read only",
  });
}
