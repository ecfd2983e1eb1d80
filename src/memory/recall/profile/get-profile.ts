import type { GetProfileInput, UserProfile } from "@/contract/profile";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { readIndex } from "@/memory/index/index-cache";
import { recallFilterOf } from "../view/recall-filter";
import { View } from "../view/view";
import { readProfile } from "./read-profile";

/** The profile by itself, outside any block's budget. */
export async function getProfile(ctx: Context, input: GetProfileInput): Promise<UserProfile> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { context: "", lines: [] };
  const { settings } = ctx.access;
  const filter = recallFilterOf(input, { settings, now: ctx.now() });
  const { text, lines } = await readIndex(ctx, dataset, (index) =>
    readProfile(new View(index, filter, []), settings.semantic, Infinity),
  );
  return { context: text, lines };
}
