import { sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { linesOf } from "@/contract/lines-of";
import type { Transaction } from "../database";
import { type Database, rowsOf } from "../database";
import { latestVersion, migrate, storedVersion, tablesAt } from "../migrate";
import { allowPauses, type BackupHeader, backupHeader } from "./format";

const BATCH_CHARS = 2 * 2 ** 20;

function refusal(cause: string): SodaError {
  return new SodaError("invalid", `${cause} Nothing was restored.`);
}

function readHeader(line: string): BackupHeader {
  try {
    return backupHeader.parse(JSON.parse(line));
  } catch {
    throw refusal("This is not a file from `soda backup`.");
  }
}

/** Rows come in no useful order, so the keys are checked once, when all are in. */
async function withoutForeignKeys<T>(tx: Transaction, tables: string[], load: () => Promise<T>): Promise<T> {
  const keys = await rowsOf<{ drop: string; add: string }>(
    tx,
    sql`select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop,
        format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
      from pg_constraint where contype = 'f' and conrelid::regclass::text in ${tables} order by oid`,
  );
  for (const key of keys) await tx.execute(sql.raw(key.drop));
  const loaded = await load();
  for (const key of keys) await tx.execute(sql.raw(key.add));
  return loaded;
}

async function loadRows(tx: Transaction, tables: string[], lines: AsyncIterable<string>): Promise<number> {
  const batch = { table: "", rows: [] as string[], chars: 0 };
  let count = 0;
  async function insertBatch(): Promise<void> {
    if (batch.rows.length === 0) return;
    if (!tables.includes(batch.table)) throw refusal(`The backup has a table that is not Soda's: ${batch.table}.`);
    const table = sql.identifier(batch.table);
    const rows = `[${batch.rows.splice(0).join()}]`;
    await tx.execute(
      sql`insert into ${table} select * from json_populate_recordset(null::${table}, ${rows}::text::json)`,
    );
    batch.chars = 0;
  }

  let stated: number | null = null;
  for await (const line of lines) {
    const isRow = line.startsWith("{");
    if (!isRow || batch.chars > BATCH_CHARS) await insertBatch();
    if (isRow) {
      batch.rows.push(line);
      batch.chars += line.length;
      count++;
    } else if (line.startsWith('"')) batch.table = line.trim().slice(1, -1);
    else stated = Number(line);
  }
  if (stated !== count) throw refusal("The backup is cut off, or has lost rows.");
  return count;
}

/** Fills an empty database from a backup of this or any earlier release, and migrates it, in one transaction. */
export async function restoreBackup(
  db: Database,
  migrations: string,
  text: AsyncIterable<string>,
): Promise<BackupHeader & { rows: number }> {
  const lines = linesOf(text);
  const header = readHeader((await lines.next()).value ?? "");
  return db.transaction(async (tx) => {
    await allowPauses(tx);
    if ((await storedVersion(tx, migrations)) > 0) {
      throw refusal("The database is not empty. Name a new DATA_DIR or a new database, on which Soda has not started.");
    }
    const latest = latestVersion(migrations);
    if (header.storedVersion > latest) throw refusal("The backup is from a later release. Upgrade Soda.");
    await migrate(tx, migrations, header.storedVersion);
    const tables = tablesAt(migrations, header.storedVersion);
    const rows = await withoutForeignKeys(tx, tables, () => loadRows(tx, tables, lines));
    await migrate(tx, migrations);
    for (const table of tablesAt(migrations, latest)) await tx.execute(sql`analyze ${sql.identifier(table)}`);
    return { ...header, rows };
  });
}
