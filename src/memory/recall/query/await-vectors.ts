import { setTimeout as sleep } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import type { Context } from "@/memory/core/context";
import { datasetState } from "@/memory/core/find-dataset";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import { readIndex } from "@/memory/index/index-cache";
import type { DatasetState } from "@/projects/access";
import { messageHiddenReason, type RecallFilter } from "../view/recall-filter";

/** More than this is an import or a change of model, which no recall should wait for. */
const MOST_AWAITED = 64;
const POLL_MS = 5;

interface Wanted {
  /** The query. */
  text: string;
  filter: RecallFilter;
  /** The deadline, by `performance.now()`. */
  until: number;
}

function lacksFewVectors({ facts, notes, passages }: DatasetIndex, { text, filter }: Wanted): boolean {
  const written = facts.all.unembedded.size + notes.current.unembedded.size;
  const said = filter.shared === null ? passages.all.unembedded : new Set<never>();
  if (written + said.size > MOST_AWAITED) return false;
  // An app often stores a message and then asks with it. Keywords find that one.
  return (
    written > 0 || [...said].some((each) => !text.includes(each.text) && !messageHiddenReason(filter, each.message))
  );
}

/**
 * Brings the index up to date with the vectors of what was just written, if they are on their way. Without its vector,
 * the one passage that an edit changed would rank below all those that it did not.
 */
export async function awaitVectors(ctx: Context, dataset: DatasetState, wanted: Wanted): Promise<void> {
  if (!ctx.isEmbedding) return;
  let state: DatasetState | undefined = dataset;
  let isLastLook = false;
  while (state && (await readIndex(ctx, state, (index) => lacksFewVectors(index, wanted))) && !isLastLook) {
    // They may have been stored since the dataset's version was read.
    isLastLook = !ctx.isEmbedding() || performance.now() >= wanted.until;
    if (!isLastLook) await sleep(POLL_MS);
    [state] = await ctx.db.select(datasetState).from(datasets).where(eq(datasets.id, dataset.id));
  }
}
