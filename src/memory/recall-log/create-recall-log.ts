import type { Logger } from "pino";
import type { Database } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { insertMany, isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { recalls } from "@/db/schema/recalls";
import { addRecallTimes } from "@/projects/usage/recall-times";
import type { RecallEntry, RecallLog } from "./entry";

const FLUSH_AFTER_MS = 1000;
/** While the database is slow, later recalls go unlogged rather than fill the memory. */
const MOST_UNWRITTEN = 10_000;

/** The lock makes a deletion either wait for these rows and erase from them, or be seen in `erasedVersion`. */
async function store(tx: Database, entries: RecallEntry[]): Promise<void> {
  const datasetIds = new Set(entries.flatMap(({ dataset }) => dataset?.id ?? []));
  const standing = await tx
    .select({ id: datasets.id, erasedVersion: datasets.erasedVersion })
    .from(datasets)
    .where(isAnyOf(datasets.id, datasetIds))
    .for("key share");
  const erasedVersions = new Map(standing.map(({ id, erasedVersion }) => [id, erasedVersion]));
  const rows = entries.flatMap(({ dataset, projectId: _, at, ...entry }) => {
    const erasedVersion = dataset && erasedVersions.get(dataset.id);
    if (!dataset || erasedVersion == null) return [];
    const query = erasedVersion > dataset.version ? null : entry.query;
    return [{ ...entry, datasetId: dataset.id, query, createdAt: at }];
  });
  const ids = rows.map(({ id }) => id);
  await tx.delete(recalls).where(isAnyOf(recalls.id, ids));
  await insertMany(tx, recalls, rows);
}

/** Holds recalls in memory and writes them a moment later, off the request path. A forgotten dataset's are dropped. */
export function createRecallLog({ db, log }: { db: Database; log: Logger }): RecallLog {
  const unwritten = new Map<string, RecallEntry>();
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();

  async function write(): Promise<void> {
    const entries = [...unwritten.values()];
    unwritten.clear();
    if (entries.length === 0) return;
    try {
      await db.transaction(async (tx) => {
        await store(tx, entries);
        await addRecallTimes(tx, entries);
      });
    } catch (error) {
      log.warn(`The log of ${entries.length} recalls was lost: ${describeError(error)}`);
    }
  }

  function flush(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    writing = writing.then(write);
    return writing;
  }

  return {
    record(entry) {
      timer ??= setTimeout(flush, FLUSH_AFTER_MS).unref();
      if (unwritten.size < MOST_UNWRITTEN) unwritten.set(entry.id, entry);
    },
    flush,
  };
}
