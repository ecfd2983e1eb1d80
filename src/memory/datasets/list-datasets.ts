import { and, eq, gt, sql } from "drizzle-orm";
import type { DatasetPage, ListDatasetsInput } from "@/contract/datasets";
import { datasetName } from "@/contract/fields";
import { formatTime } from "@/contract/time";
import { datasets } from "@/db/schema/datasets";
import { spans } from "@/db/schema/facts";
import { threads } from "@/db/schema/threads";
import type { Context } from "../context";
import { readCursor, toPage } from "../cursor";
import { holds, isBelieved, presentView } from "../semantic/read/view";
import { reachable } from "./find-dataset";

/** The project's datasets by name, a page at a time. */
export async function listDatasets(ctx: Context, { q, limit, cursor }: ListDatasetsInput): Promise<DatasetPage> {
  const { db } = ctx;
  const after = readCursor(cursor, datasetName);
  const view = presentView(ctx.now());
  const matches = and(reachable(ctx), q ? sql`strpos(lower(${datasets.name}), lower(${q})) > 0` : undefined);
  const [found, total] = await Promise.all([
    db
      .select({
        dataset: datasets.name,
        createdAt: datasets.createdAt,
        changedAt: datasets.changedAt,
        threadCount: db.$count(threads, eq(threads.datasetId, datasets.id)),
        factCount: db.$count(spans, and(eq(spans.datasetId, datasets.id), isBelieved(view), holds(view))),
      })
      .from(datasets)
      .where(and(matches, after === null ? undefined : gt(datasets.name, after)))
      .orderBy(datasets.name)
      .limit(limit + 1),
    db.$count(datasets, matches),
  ]);
  const { rows, nextCursor } = toPage(found, limit, (last) => last.dataset);
  return {
    datasets: rows.map((row) => ({
      ...row,
      createdAt: formatTime(row.createdAt),
      changedAt: formatTime(row.changedAt),
    })),
    total,
    nextCursor,
  };
}
