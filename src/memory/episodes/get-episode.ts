import type { Episode } from "@/contract/episodes";
import type { Context } from "@/memory/core/context";
import { findEpisode } from "./find-episode";
import { toEpisode } from "./to-episode";

export async function getEpisode(ctx: Context, episodeId: string): Promise<{ episode: Episode }> {
  const { row, dataset } = await findEpisode(ctx, episodeId);
  return { episode: toEpisode(row, { dataset, projectId: ctx.access.projectId }) };
}
