import { sql } from "drizzle-orm";
import type { Logger } from "pino";
import { formatDay } from "@/contract/time";
import type { Database } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { isOutage } from "@/db/outage";
import type { modelUsage } from "@/db/schema/usage";
import type { RecordUsage } from "@/models/models";
import { addUsage } from "./add-usage";

const FLUSH_AFTER_MS = 2000;

type Row = typeof modelUsage.$inferSelect;

export interface UsageRecorder {
  record: RecordUsage;
  /** Writes what has been recorded so far. It never throws. */
  flush(): Promise<void>;
}

// The locks keep a project or dataset from going between the check and the insert.
function addToTotals(db: Database, rows: Row[]): Promise<void> {
  return addUsage(
    db,
    sql`select "projectId", day, (select id from datasets where id = "datasetId" for key share), model, purpose,
        calls, failures, "inputTokens", "outputTokens", ms
      from json_to_recordset(${JSON.stringify(rows)}::text::json) as used (
        "projectId" uuid, day date, "datasetId" uuid, model text, purpose text,
        calls bigint, failures bigint, "inputTokens" bigint, "outputTokens" bigint, ms float8)
      where exists (select from projects where id = "projectId" for key share)`,
  );
}

/** Sums calls in memory and writes them a moment later, off the request path. */
export function createUsageRecorder({ db, log, now }: { db: Database; log: Logger; now(): Date }): UsageRecorder {
  const unwritten = new Map<string, Row>();
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();

  function add(row: Row): void {
    timer ??= setTimeout(flush, FLUSH_AFTER_MS).unref();
    const key = JSON.stringify([row.projectId, row.day, row.datasetId, row.model, row.purpose]);
    const sum = unwritten.get(key);
    if (!sum) return void unwritten.set(key, row);
    for (const field of ["calls", "failures", "inputTokens", "outputTokens", "ms"] as const) sum[field] += row[field];
  }

  async function write(): Promise<void> {
    const rows = [...unwritten.values()];
    unwritten.clear();
    if (rows.length === 0) return;
    try {
      await addToTotals(db, rows);
    } catch (error) {
      // The daily caps count these, so they wait for the database to come back.
      if (isOutage(error)) return rows.forEach(add);
      log.warn(
        `The usage of ${rows.reduce((sum, row) => sum + row.calls, 0)} model calls was lost: ${describeError(error)}`,
      );
    }
  }

  function flush(): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    writing = writing.then(write);
    return writing;
  }

  return {
    record: ({ failed, ...usage }) => add({ ...usage, day: formatDay(now()), calls: 1, failures: Number(failed) }),
    flush,
  };
}
