import { groupBy } from "@/contract/group-by";
import type { Usage } from "@/contract/inspect/usage";
import { DAY_MS, formatDay } from "@/contract/time";
import type { Context } from "@/memory/core/context";
import { readUsage } from "@/projects/usage/read-usage";
import { latencyOf, readRecallTimes } from "@/projects/usage/recall-times";

/** Model calls and recalls' times over the last `dayCount` UTC days. */
export async function getUsage(ctx: Context, dayCount: number): Promise<Usage> {
  const { projectId } = ctx.access;
  const firstDay = ctx.now().getTime() - (dayCount - 1) * DAY_MS;
  const from = formatDay(firstDay);
  await ctx.recallLog?.flush();
  const [report, buckets] = await Promise.all([
    readUsage(ctx.db, projectId, from),
    readRecallTimes(ctx.db, projectId, from),
  ]);
  return {
    days: Array.from({ length: dayCount }, (_, index) => formatDay(firstDay + index * DAY_MS)),
    models: report.days,
    datasets: report.datasets,
    latency: latencyOf(buckets),
    latencyByDay: [...groupBy(buckets, (bucket) => bucket.day)].flatMap(([day, ofDay]) => {
      const latency = latencyOf(ofDay);
      return latency ? [{ day, ...latency }] : [];
    }),
  };
}
