import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import { DAY_MS, formatDay } from "@/contract/time";
import type { Database } from "@/db/database";
import { modelUsage } from "@/db/schema/usage";
import type { Call } from "@/models/models";
import { capReached } from "@/models/waits";
import { getSettings } from "../settings";
import type { UsageRecorder } from "./usage-recorder";

const tokens = sql<number>`coalesce(sum(${modelUsage.inputTokens} + ${modelUsage.outputTokens}), 0)`.mapWith(Number);

/** Embedding is not counted, since quotes go on being served past a cap. */
function countedToday(projectId: string, now: Date): SQL | undefined {
  return and(eq(modelUsage.projectId, projectId), eq(modelUsage.day, formatDay(now)), ne(modelUsage.purpose, "embed"));
}

/** The language model tokens of a project's UTC day, or of one of its datasets'. */
export async function tokensToday(db: Database, projectId: string, now: Date, datasetId?: string): Promise<number> {
  const ofDataset = datasetId ? eq(modelUsage.datasetId, datasetId) : undefined;
  const [used] = await db
    .select({ tokens })
    .from(modelUsage)
    .where(and(countedToday(projectId, now), ofDataset));
  return used?.tokens ?? 0;
}

export function countCappedDatasets(db: Database, projectId: string, now: Date, cap: number): Promise<number> {
  const { datasetId } = modelUsage;
  const capped = db
    .select({ datasetId })
    .from(modelUsage)
    .where(countedToday(projectId, now))
    .groupBy(datasetId)
    .having(sql`${datasetId} is not null and ${tokens} >= ${cap}`);
  return db.$count(capped.as("capped"));
}

/** Makes the check that refuses a call to a language model once its project or dataset has used the day's tokens. */
export function dailyCaps(
  { db, now }: { db: Database; now(): Date },
  usage: UsageRecorder,
): (call: Call) => Promise<void> {
  function refusal(whose: "project" | "dataset"): Error {
    const cure = `It goes on at midnight UTC, or when quotas.${whose}DailyTokens is raised.`;
    return capReached(`This ${whose} has used its tokens for today. ${cure}`, {
      retryAfterMs: DAY_MS - (now().getTime() % DAY_MS),
    });
  }

  return async ({ projectId, datasetId }) => {
    const { settings } = await getSettings(db, projectId);
    const { projectDailyTokens: projectCap, datasetDailyTokens: datasetCap } = settings.quotas;
    if (!projectCap && !datasetCap) return;
    await usage.flush();
    if (projectCap && (await tokensToday(db, projectId, now())) >= projectCap) throw refusal("project");
    if (datasetCap && datasetId && (await tokensToday(db, projectId, now(), datasetId)) >= datasetCap)
      throw refusal("dataset");
  };
}
