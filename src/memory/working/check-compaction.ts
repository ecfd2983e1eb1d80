import { type Issue, SodaError } from "@/contract/errors";
import type { CompactionSettings } from "@/contract/settings/compaction";
import type { Models } from "@/models/models";

type Amount = {
  [Key in keyof CompactionSettings]: CompactionSettings[Key] extends number ? Key : never;
}[keyof CompactionSettings];

function contradictions(settings: CompactionSettings): Issue[] {
  const issues: Issue[] = [];
  function refuse(first: Amount, relation: string, second: Amount, reason: string): void {
    const message = `${first} (${settings[first]}) ${relation} ${second} (${settings[second]}): ${reason}.`;
    issues.push({ path: ["compaction", first], message });
  }
  const dueAgain = "otherwise each checkpoint would make the next one due";
  if (settings.compactionTargetPercentage >= settings.compressPercentage) {
    refuse("compactionTargetPercentage", "must be below", "compressPercentage", dueAgain);
  }
  if (settings.compactionSummaryPercentage >= settings.compressPercentage) {
    refuse("compactionSummaryPercentage", "must be below", "compressPercentage", dueAgain);
  }
  if (settings.compactionRecentTailPercentage * settings.compactionRecentTailSoftLimitMultiplier >= 1) {
    const multiplier = "compactionRecentTailSoftLimitMultiplier";
    refuse("compactionRecentTailPercentage", "must stay below 1 when multiplied by", multiplier, dueAgain);
  }
  if (settings.compactionSummaryMinTokens > settings.compactionSummaryMaxTokens) {
    refuse("compactionSummaryMinTokens", "must not exceed", "compactionSummaryMaxTokens", "no size meets both");
  }
  if (settings.previewChars >= settings.externalizeAtChars) {
    refuse("previewChars", "must be below", "externalizeAtChars", "a preview must be shorter than what it replaces");
  }
  return issues;
}

/** Refuses resolved settings that contradict each other, or that name a model which this server cannot call. */
export function checkCompaction(models: Models, settings: CompactionSettings): void {
  const issues = contradictions(settings);
  if (issues.length > 0) throw new SodaError("invalid", issues.map((issue) => issue.message).join(" "), { issues });
  if (settings.languageModel !== null && !models.language(settings.languageModel)) {
    throw new SodaError("invalid", "languageModel names a provider that this server has no key for. Set one first.");
  }
}
