import { eq } from "drizzle-orm";
import type { RetriedEpisode } from "@/contract/episodes";
import { SodaError } from "@/contract/errors";
import { episodes } from "@/db/schema/episodes";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findEpisode } from "./find-episode";
import { queuedAt, wakeNextEpisode } from "./queue";

/** Runs a failed or waiting episode now, from the step that it had reached, with all its retries. */
export async function retryEpisode(ctx: Context, episodeId: string): Promise<RetriedEpisode> {
  const { datasetId } = (await findEpisode(ctx, episodeId)).row;
  await changeDataset(ctx, datasetId, async (change) => {
    const { row } = await findEpisode({ ...ctx, db: change.tx }, episodeId);
    if (!row.step) {
      throw new SodaError("conflict", "This episode is completed. To extract its thread again, use reextractThread.");
    }
    if (row.status === "processing") throw new SodaError("conflict", "This episode is being processed now.");
    await change.tx.update(episodes).set(queuedAt(change, row.step)).where(eq(episodes.id, episodeId));
    await wakeNextEpisode(change);
  });
  return { episodeId, status: "pending" };
}
