import { and, asc, desc, eq, gte, type SQL, sum } from "drizzle-orm";
import type { Database } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { modelUsage } from "@/db/schema/usage";

const LISTED_DATASETS = 100;

export interface UsageTotals {
  calls: number;
  failures: number;
  inputTokens: number;
  outputTokens: number;
  ms: number;
}

export interface UsageReport {
  /** Oldest first. */
  days: ({ day: string; model: string; purpose: string } & UsageTotals)[];
  /** The datasets that used the most input tokens, most first. */
  datasets: ({ dataset: string } & UsageTotals)[];
}

const totals: Record<keyof UsageTotals, SQL<number>> = {
  calls: sum(modelUsage.calls).mapWith(Number),
  failures: sum(modelUsage.failures).mapWith(Number),
  inputTokens: sum(modelUsage.inputTokens).mapWith(Number),
  outputTokens: sum(modelUsage.outputTokens).mapWith(Number),
  ms: sum(modelUsage.ms).mapWith(Number),
};

/** `fromDay` is a UTC day, as YYYY-MM-DD. */
export async function readUsage(db: Database, projectId: string, fromDay: string): Promise<UsageReport> {
  const { day, model, purpose } = modelUsage;
  const wanted = and(eq(modelUsage.projectId, projectId), gte(day, fromDay));
  const [days, heaviest] = await Promise.all([
    db
      .select({ day, model, purpose, ...totals })
      .from(modelUsage)
      .where(wanted)
      .groupBy(day, model, purpose)
      .orderBy(day, model, purpose),
    db
      .select({ dataset: datasets.name, ...totals })
      .from(modelUsage)
      .innerJoin(datasets, eq(datasets.id, modelUsage.datasetId))
      .where(wanted)
      .groupBy(datasets.name)
      .orderBy(desc(totals.inputTokens), asc(datasets.name))
      .limit(LISTED_DATASETS),
  ]);
  return { days, datasets: heaviest };
}
