import { and, count, eq, not, type SQL, sql } from "drizzle-orm";
import type { AppliedRetention, PreviewRetentionInput, RetentionPreview } from "@/contract/retention";
import { resolveSettings } from "@/contract/settings/settings";
import { datasets } from "@/db/schema/datasets";
import { facts } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import { unlessForgotten } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { reachable } from "@/memory/core/find-dataset";
import { nextDataset } from "@/memory/core/maintenance-task";
import { expireDatasets, isIdleDataset } from "./expire-datasets";
import { expireFacts, isExpiredFact } from "./expire-facts";
import { expireMessages, isExpiredMessage } from "./expire-messages";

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

const BUDGET_MS = 10_000;

export const expiries = [
  ["datasets", expireDatasets],
  ["messages", expireMessages],
  ["supersededFacts", expireFacts],
] as const;

/** Deletes what has outlived the project's periods, without waiting for the daily pass. */
export async function applyRetention(ctx: Context, { dryRun }: { dryRun: boolean }): Promise<AppliedRetention> {
  if (dryRun) return { deleted: (await previewRetention(ctx, {})).wouldDelete, more: false };
  const deadline = performance.now() + BUDGET_MS;
  const deleted = { messages: 0, supersededFacts: 0, datasets: 0 };
  for (const [kind, task] of expiries) {
    let datasetId = await nextDataset(ctx, task, null);
    while (datasetId) {
      const { count, more } = (await unlessForgotten(task.step(ctx, datasetId))) ?? { count: 0, more: false };
      deleted[kind] += count;
      if (performance.now() > deadline) return { deleted, more: true };
      if (!more) datasetId = await nextDataset(ctx, task, datasetId);
    }
  }
  return { deleted, more: false };
}
