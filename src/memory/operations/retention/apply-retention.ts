import type { AppliedRetention } from "@/contract/retention";
import { unlessForgotten } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { nextDataset } from "@/memory/core/maintenance-task";
import { expireDatasets } from "./expire-datasets";
import { expireFacts } from "./expire-facts";
import { expireMessages } from "./expire-messages";

const BUDGET_MS = 10_000;

const expiries = [
  ["datasets", expireDatasets],
  ["messages", expireMessages],
  ["supersededFacts", expireFacts],
] as const;

/** Deletes what has outlived the project's periods, without waiting for the daily pass. */
export async function applyRetention(ctx: Context): Promise<AppliedRetention> {
  const deadline = performance.now() + BUDGET_MS;
  const deleted = { messages: 0, supersededFacts: 0, datasets: 0 };
  for (const [kind, chore] of expiries) {
    let datasetId = await nextDataset(ctx, chore, null);
    while (datasetId) {
      const { count, more } = (await unlessForgotten(chore.step(ctx, datasetId))) ?? { count: 0, more: false };
      deleted[kind] += count;
      if (performance.now() > deadline) return { deleted, more: true };
      if (!more) datasetId = await nextDataset(ctx, chore, datasetId);
    }
  }
  return { deleted, more: false };
}
