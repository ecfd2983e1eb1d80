import { isDeepStrictEqual } from "node:util";
import type { Recall, RecallInput } from "@/contract/recall";
import { writtenVersions } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { isLoaded, refreshIndex, startRefresh } from "@/memory/index/index-cache";
import { type Answered, answerRecall, type BegunRecall, beginRecall, finishRecall, logRecall, recall } from "./recall";

// With a distant database, checking the API key takes as long as embedding and ranking. So a recall starts at once, on
// the result of the key's previous check. Nothing is returned or logged unless the new check agrees with that.

export interface HeadStart {
  /** As the last check left it. */
  ctx: Context;
  begun: BegunRecall;
  /** Null if it was not ranked. */
  answered: Promise<Answered | null>;
  /** Set once the new check is back, after which ranking gains nothing. */
  isChecked: boolean;
}

/** Only for a recall that needs nothing else from the database, and no language model. */
export function startAhead(ctx: Context, input: RecallInput): HeadStart | undefined {
  const { namedDataset: dataset, access } = ctx;
  const needsMore = input.threadId || input.shared || input.where || input.include?.includes("synthesis");
  if (dataset?.name !== input.dataset || needsMore || (access.onlyDataset ?? dataset.name) !== dataset.name)
    return undefined;
  const written = writtenVersions(ctx).get(dataset.id) ?? 0;
  startRefresh(ctx, { ...dataset, version: written });
  const begun = beginRecall(ctx, { dataset, shared: [] }, input);
  const isOutdated = written > dataset.version;
  // It may have to wait for the vector of what was just written.
  if (isOutdated && ctx.isEmbedding?.()) ctx.wake({ kind: "embeddings", dueNow: true });
  const answered = begun
    .embedding(access.settings.semantic.embedDeadlineMs)
    .then(() => (start.isChecked || isOutdated || !isLoaded(ctx, dataset.id) ? null : answerRecall(ctx, begun, access)))
    // Errors are dropped here: `recallFrom` then runs the recall normally, and throws if the error recurs.
    .catch(() => null);
  const start: HeadStart = { ctx, begun, answered, isChecked: false };
  return start;
}

/**
 * Finishes a recall after the key's check. It reuses the head start's embedding and answer as far as they are still
 * valid.
 */
export async function recallFrom(start: HeadStart | undefined, ctx: Context, input: RecallInput): Promise<Recall> {
  if (!start) return recall(ctx, input);
  start.isChecked = true;
  const [guessed, dataset] = [start.begun.dataset, await findDataset(ctx, input.dataset)];
  if (!dataset || dataset.id !== guessed?.id || !isDeepStrictEqual(start.ctx.access, ctx.access)) {
    return recall(ctx, input);
  }
  const begun = { ...start.begun, dataset };
  const answered = dataset.version === guessed.version && (await start.answered);
  if (answered) return logRecall(ctx, begun, ctx.access, answered);
  await refreshIndex(ctx, dataset);
  return finishRecall(ctx, begun, ctx.access);
}
