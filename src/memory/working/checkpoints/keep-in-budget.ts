import { changeDataset } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import type { FoundThread } from "@/memory/log/find-thread";
import { reachedTrigger, type Trigger } from "../prompt/budget";
import { type Layout, layOut } from "../prompt/lay-out";
import { loadWindow, type Window } from "../prompt/window";
import { applyCut, type CutWindow } from "./apply-cut";
import { hasCheckpointJob, markCheckpointDue } from "./job";
import { hardCut, softCut } from "./plan-cut";
import { storeCheckpoint } from "./store-checkpoint";

export interface Fitted {
  found: FoundThread;
  layout: Layout;
}

export function hasSummariser({ models }: Services, { settings }: FoundThread): boolean {
  return settings.compaction.languageModel !== null || models.language() !== null;
}

export function triggerOf({ found }: Window, promptTokens: number): Trigger | null {
  return reachedTrigger(found, { promptTokens, tailMessages: found.thread.tailMessages });
}

function changesPrompt({ checkpoint: before }: Window, { checkpoint: after }: CutWindow): boolean {
  return (["text", "keptSequence", "squeezedSequence"] as const).some((field) => before?.[field] !== after[field]);
}

/**
 * Lays out a compacted thread's prompt. At a trigger it asks for a summary and carries on. When the budget runs out, or
 * no model would answer, it stores a checkpoint of previews. Null if another request changed the checkpoint meanwhile.
 * With `readOnly` the prompt is the same, and nothing is asked for or stored.
 */
export async function keepInBudget(
  services: Services,
  found: FoundThread,
  { reserved = 0, readOnly = false } = {},
): Promise<Fitted | null> {
  const window = await loadWindow(services.db, found);
  if (!window) return null;
  const layout = layOut(window);
  const room = window.budget - reserved;
  const trigger = triggerOf(window, layout.tokens + reserved);
  const canSummarise = hasSummariser(services, found);
  const threadId = found.thread.id;

  if (layout.tokens <= room && window.isWhole) {
    if (!trigger || !softCut(window, layout.groups, trigger)) return { found, layout };
    if (canSummarise) {
      if (readOnly) return { found, layout };
      const isKnown = await hasCheckpointJob(services.db, threadId);
      if (!isKnown) await changeDataset(services, found.dataset.id, (change) => markCheckpointDue(change, threadId));
      return { found, layout };
    }
  }

  const cut = hardCut(window, layout.groups, trigger ?? "tokens", room);
  const next = cut && (await applyCut(services.db, window, cut));
  if (!next || !changesPrompt(window, next)) return { found, layout };
  if (readOnly) {
    const thread = { ...found.thread, compactedSequence: next.checkpoint.toSequence };
    return { found: { ...found, thread }, layout: layOut(next) };
  }
  return changeDataset(services, found.dataset.id, async (change) => {
    const stored = await storeCheckpoint(change, next, { inBackground: false });
    if (stored && canSummarise) await markCheckpointDue(change, threadId);
    const after = stored && { ...found, thread: stored.thread };
    return after && { found: after, layout: layOut({ ...next, found: after }) };
  });
}
