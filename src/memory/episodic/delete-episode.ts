import { eq, inArray } from "drizzle-orm";
import type { DeletedEpisode } from "@/contract/episodes";
import { episodes } from "@/db/schema/episodes";
import { facts, tellings } from "@/db/schema/facts";
import type { Context } from "../context";
import { changeDataset } from "../datasets/change-dataset";
import { findEpisode } from "./find-episode";
import { wakeNextEpisode } from "./queue";

/** Deletes the summary. Its messages and facts stay, and those messages enter no other episode. */
export async function deleteEpisode(ctx: Context, episodeId: string): Promise<DeletedEpisode> {
  const { row } = await findEpisode(ctx, episodeId);
  await changeDataset(ctx, row.datasetId, async (change) => {
    const { tx, version } = change;
    const told = tx.select({ id: tellings.factId }).from(tellings).where(eq(tellings.episodeId, episodeId));
    // Their tellings lose the link to the episode, which recall must see.
    await tx.update(facts).set({ version }).where(inArray(facts.id, told));
    await tx.delete(episodes).where(eq(episodes.id, episodeId));
    await wakeNextEpisode(change);
  });
  return { episodeId, deleted: true };
}
