import { isDeepStrictEqual } from "node:util";
import type { Recall, RecallInput } from "@/contract/recall";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { isLoaded, refreshIndex } from "@/memory/index/index-cache";
import { type Answered, answerRecall, type BegunRecall, beginRecall, finishRecall, logRecall, recall } from "./recall";

// A distant database takes as long to check a key as a recall takes to embed and rank. So a recall starts with what the
// key's last check said, and nothing of it is sent or logged unless the new check says the same.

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
  const begun = beginRecall(ctx, { dataset, shared: [] }, input);
  const answered = begun
    .embedding(access.settings.semantic.embedDeadlineMs)
    .then(() => (start.isChecked || !isLoaded(ctx, dataset.id) ? null : answerRecall(ctx, begun, access)))
    // If it matters, the second try fails too.
    .catch(() => null);
  const start: HeadStart = { ctx, begun, answered, isChecked: false };
  return start;
}

/** Keeps as much of a head start as the key's check bears out. */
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
