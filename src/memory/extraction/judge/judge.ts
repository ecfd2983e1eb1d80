import type { Settings } from "@/contract/settings/settings";
import { mayBeDuplicates } from "@/memory/facts/claims/guards";
import type { Call, LanguageModel } from "@/models/models";
import { estimateTokens } from "@/models/tokens";
import { judgePrompt, judgeReply } from "./judge-prompt";
import type { Nomination, Nominee } from "./nominate";

export interface Ruling {
  fact: Nominee;
  other: Nominee;
  verdict: "duplicate" | "conflict";
}

export interface Judging {
  model: LanguageModel;
  settings: Settings;
  call: Call;
}

/**
 * Asks the model about every statement, in one call if they fit. A failed call throws: it is never read as "neither".
 * An answer about a pair that was not asked, and a "duplicate" that cannot be one, are left out.
 */
export async function judge(nominations: Nomination[], { model, settings, call }: Judging): Promise<Ruling[]> {
  if (nominations.length === 0) return [];
  const asked = withinBudget(nominations, settings, model.inputBudget);
  const { verdicts } = await model.object(judgePrompt(asked, settings), judgeReply, call);
  const rulings = verdicts.flatMap(({ statement, candidate, verdict }) => {
    const nomination = asked[statement - 1];
    const other = nomination?.candidates[candidate - 1];
    if (!nomination || !other || verdict === "neither") return [];
    if (verdict === "duplicate" && !mayBeDuplicates(nomination.fact, other.fact, other.cosine, settings)) return [];
    return [{ fact: nomination.fact, other: other.fact, verdict }];
  });
  return [...rulings, ...(await judge(nominations.slice(asked.length), { model, settings, call }))];
}

/** Drops the least likely candidates until the prompt fits, and then leaves the last statements for another call. */
function withinBudget(nominations: Nomination[], settings: Settings, budget: number): Nomination[] {
  const { instructions, input } = judgePrompt(nominations, settings);
  const share = budget / estimateTokens(instructions + input);
  const depth = Math.max(...nominations.map(({ candidates }) => candidates.length));
  if (share >= 1 || (depth === 1 && nominations.length === 1)) return nominations;
  const fewer =
    depth > 1
      ? nominations.map(({ fact, candidates }) => ({ fact, candidates: candidates.slice(0, depth - 1) }))
      : nominations.slice(0, Math.max(1, Math.floor(nominations.length * share)));
  return withinBudget(fewer, settings, budget);
}
