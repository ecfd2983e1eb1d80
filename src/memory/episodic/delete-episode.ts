import { eq } from "drizzle-orm";
import type { DeletedEpisode } from "@/contract/episodes";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import type { Context } from "../context";
import { changeDataset } from "../datasets/change-dataset";
import { markUnlinked } from "../semantic/mark-unlinked";
import { findEpisode } from "./find-episode";
import { wakeNextEpisode } from "./queue";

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
