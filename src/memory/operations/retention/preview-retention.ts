import { and, count, eq, not, type SQL, sql } from "drizzle-orm";
import type { PreviewRetentionInput, RetentionPreview } from "@/contract/retention";
import { resolveSettings } from "@/contract/settings/settings";
import { datasets } from "@/db/schema/datasets";
import { facts } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { reachable } from "@/memory/core/find-dataset";
import { isIdleDataset } from "./expire-datasets";
import { isExpiredFact } from "./expire-facts";
import { isExpiredMessage } from "./expire-messages";

const NAMES_SHOWN = 100;

async function countMessages(ctx: Context, inDatasets: SQL | undefined): Promise<number> {
  const isExpired = isExpiredMessage(ctx);
  if (!isExpired) return 0;
  const [counted] = await ctx.db
    .select({ rows: count() })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .innerJoin(datasets, eq(datasets.id, threads.datasetId))
    .where(and(inDatasets, isExpired));
  return counted?.rows ?? 0;
}

async function countFacts(ctx: Context, inDatasets: SQL | undefined): Promise<number> {
  const isExpired = isExpiredFact(ctx);
  if (!isExpired) return 0;
  const [counted] = await ctx.db
    .select({ rows: count() })
    .from(facts)
    .innerJoin(datasets, eq(datasets.id, facts.datasetId))
    .where(and(inDatasets, isExpired));
  return counted?.rows ?? 0;
}

/** The dry run: what retention would delete now, by the same conditions, under the project's periods or others. */
export async function previewRetention(asked: Context, periods: PreviewRetentionInput): Promise<RetentionPreview> {
  const given = Object.fromEntries(Object.entries(periods).filter(([, days]) => days !== undefined));
  const settings = resolveSettings(asked.access.settings, { retention: given });
  const ctx = { ...asked, access: { ...asked.access, settings } };
  const isIdle = isIdleDataset(ctx);
  const staying = and(reachable(ctx), isIdle ? not(isIdle) : undefined);
  const idle = isIdle
    ? await ctx.db
        .select({ name: datasets.name, all: sql`count(*) over ()`.mapWith(Number) })
        .from(datasets)
        .where(and(reachable(ctx), isIdle))
        .orderBy(datasets.name)
        .limit(NAMES_SHOWN)
    : [];
  return {
    retention: settings.retention,
    wouldDelete: {
      messages: await countMessages(ctx, staying),
      supersededFacts: await countFacts(ctx, staying),
      datasets: idle[0]?.all ?? 0,
    },
    idleDatasets: idle.map(({ name }) => name),
  };
}
