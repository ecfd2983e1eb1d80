import type { GetProfileInput, UserProfile } from "@/contract/profile";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { readProfile } from "./profile/read-profile";
import { readIndexOrSample } from "./read-index";
import { recallFilterOf } from "./view/recall-filter";
import { View } from "./view/view";

/** The profile by itself, outside any block's budget. */
export async function getProfile(ctx: Context, input: GetProfileInput): Promise<UserProfile> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { context: "", lines: [] };
  const { settings } = ctx.access;
  const filter = recallFilterOf(input, { settings, now: ctx.now() });
  const { text, lines } = await readIndexOrSample(
    ctx,
    dataset,
    { readings: [], options: {}, filter, settings },
    (index) => readProfile(new View(index, filter, []), settings.semantic, Infinity),
  );
  return { context: text, lines };
}
