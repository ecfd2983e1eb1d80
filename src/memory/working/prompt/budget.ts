import type { CompactionSettings } from "@/contract/settings/compaction";
import type { FoundThread } from "@/memory/log/find-thread";

/** Whether every message must be in the checkpoint or the tail. It stays so once a thread has a checkpoint. */
export function isCompacted({ thread, settings }: FoundThread): boolean {
  return settings.compaction.enabled || thread.autoCompactThreshold !== null || thread.compactedSequence > 0;
}

/** The sequence number from which prepare() gives messages word for word, as far as the thread's row can tell. */
export function tailStart(found: FoundThread, messageLimit: number): number {
  const { compactedSequence, lastSequence } = found.thread;
  return (isCompacted(found) ? compactedSequence : Math.max(0, lastSequence - messageLimit)) + 1;
}

export function budgetOf(settings: CompactionSettings, modelContextWindow: number | null | undefined): number {
  const window = Math.min(modelContextWindow ?? Infinity, settings.maxContextWindow);
  return Math.floor(window * settings.modelContextWindowPercent);
}

export type Trigger = "tokens" | "messages";

/** Which trigger, if any, a prompt of this size has reached. */
export function reachedTrigger(
  { thread, settings: { compaction } }: FoundThread,
  size: { promptTokens: number; tailMessages: number },
): Trigger | null {
  if (size.tailMessages >= (thread.autoCompactThreshold ?? Infinity)) return "messages";
  const threshold = budgetOf(compaction, thread.modelContextWindow) * compaction.compressPercentage;
  return compaction.enabled && size.promptTokens >= threshold ? "tokens" : null;
}

/** The room for a checkpoint that covers `sourceTokens`. */
export function checkpointBudget(settings: CompactionSettings, budget: number, sourceTokens: number): number {
  const wanted = Math.max(
    sourceTokens * settings.compactionSummarySourcePercentage,
    settings.compactionSummaryMinTokens,
  );
  return Math.floor(
    Math.min(wanted, budget * settings.compactionSummaryPercentage, settings.compactionSummaryMaxTokens),
  );
}
