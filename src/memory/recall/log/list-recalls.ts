import { and, desc, eq, gte, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { id } from "@/contract/fields";
import type { ListRecallsInput, LoggedRecall, RecallPage } from "@/contract/inspect/recalls";
import { recalls } from "@/db/schema/recalls";
import type { Context } from "@/memory/core/context";
import { readCursor, toPage } from "@/memory/core/cursor";
import { findDataset } from "@/memory/core/find-dataset";
import { recallCutoff } from "./expire-recalls";

const position = z.tuple([z.iso.datetime(), id]);

export function toLoggedRecall({ id, served, createdAt, ...row }: typeof recalls.$inferSelect): LoggedRecall {
  const counts = {
    factCount: served.facts.length,
    quoteCount: served.quotes.length,
    noteCount: served.notes?.length ?? 0,
  };
  return { ...row, ...counts, recallId: id, createdAt: createdAt.toISOString() };
}

/** What has outlived its period is hidden at once, though it is deleted only by the next daily pass. */
export function isKeptIn(ctx: Context, datasetId: string): SQL | undefined {
  return and(eq(recalls.datasetId, datasetId), gte(recalls.createdAt, recallCutoff(ctx)));
}

/** A dataset's recalls, newest first. */
export async function listRecalls(ctx: Context, input: ListRecallsInput): Promise<RecallPage> {
  const { q, threadId, factId, limit } = input;
  const before = readCursor(input.cursor, position);
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { recalls: [], nextCursor: null };
  await ctx.recallLog?.flush();
  const found = await ctx.db
    .select()
    .from(recalls)
    .where(
      and(
        isKeptIn(ctx, dataset.id),
        q ? sql`strpos(lower(${recalls.query}), lower(${q})) > 0` : undefined,
        threadId ? eq(recalls.threadId, threadId) : undefined,
        factId ? sql`${recalls.served} @> ${JSON.stringify({ facts: [{ id: factId }] })}::text::jsonb` : undefined,
        before ? sql`(${recalls.createdAt}, ${recalls.id}) < (${before[0]}::timestamptz, ${before[1]})` : undefined,
      ),
    )
    .orderBy(desc(recalls.createdAt), desc(recalls.id))
    .limit(limit + 1);
  const { rows, nextCursor } = toPage(found, limit, (last) => [last.createdAt, last.id]);
  return { recalls: rows.map(toLoggedRecall), nextCursor };
}
