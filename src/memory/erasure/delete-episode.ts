import { eq } from "drizzle-orm";
import type { DeletedEpisode } from "@/contract/episodes";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findEpisode } from "@/memory/episodes/find-episode";
import { wakeNextEpisode } from "@/memory/episodes/queue";
import { markUnlinked } from "@/memory/facts/correct/withdraw";

/** Deletes the summary. Its messages and facts stay, and those messages enter no other episode. */
export async function deleteEpisode(ctx: Context, episodeId: string): Promise<DeletedEpisode> {
  const { row } = await findEpisode(ctx, episodeId);
  await changeDataset(ctx, row.datasetId, async (change) => {
    await markUnlinked(change, eq(tellings.episodeId, episodeId));
    await change.tx.delete(episodes).where(eq(episodes.id, episodeId));
    await wakeNextEpisode(change);
  });
  return { episodeId, deleted: true };
}
