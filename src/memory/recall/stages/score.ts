import { groupBy } from "@/contract/group-by";
import type { Network, RankingModel } from "@/memory/core/ranking-model";
import type { Candidate, Stage } from "../ranking/candidate";
import { logOddsOf } from "../ranking/model";
import { S } from "../ranking/signals";
import { FULL_WEIGHT } from "../sources/matches";
import { inOrderSaid } from "../sources/quote-section";

/** The signals that a source gives as strengths, and that the model takes as shares of the best. */
const SHARES = [
  ...[S.message, S.passageBefore, S.passageAfter, S.previous, S.next, S.secondPrevious, S.secondNext, S.nearby],
  ...[S.questionBefore, S.assistantBefore, S.assistantAfter, S.thread, S.shortThread],
];
const CLOSE_BY = [S.message, S.previous, S.next, S.assistantBefore, S.assistantAfter, S.shortThread];
/** Where nothing matches well, the best match is not made to look like a good one. */
const LEAST_BEST = { strength: 0.4, keyword: 0.5, vector: 0.5 };
const MAX_SHARE = 1.5;
/** Log-odds that chance words seldom reach. */
const CLEAR_BY_KEYWORDS = -5;

function highest(candidates: Candidate[], signal: number): number {
  return candidates.reduce((best, { signals }) => Math.max(best, signals[signal] as number), 0);
}

/**
 * Sets `newTerms`, `firstMention` and `lastMention`. A query on two things needs the best match for each of them, and
 * the first and last thing that was said of each.
 */
function compareTerms(candidates: Candidate[]): void {
  const holding = candidates
    .filter(({ termMask }) => termMask !== 0)
    .sort((a, b) => b.strength - a.strength || inOrderSaid(b, a));
  const { terms = [], weight: whole = 1 } = holding[0]?.query ?? {};
  const add = ({ signals }: Candidate, signal: number, share: number): void => {
    signals[signal] = (signals[signal] as number) + share;
  };
  for (const [position, { weight }] of terms.entries()) {
    const holders = holding.filter(({ termMask }) => termMask & (1 << position));
    if (holders.length === 0) continue;
    const share = weight / Math.min(whole, FULL_WEIGHT);
    for (const [place, holder] of holders.entries()) add(holder, S.newTerms, share / (place + 1));
    add(
      holders.reduce((a, b) => (inOrderSaid(a, b) <= 0 ? a : b)),
      S.firstMention,
      share,
    );
    add(
      holders.reduce((a, b) => (inOrderSaid(a, b) >= 0 ? a : b)),
      S.lastMention,
      share,
    );
  }
}

/** Sets the signals that compare the candidates of one reading of the query, from whatever source or dataset. */
export function compareWithBest(candidates: Candidate[]): void {
  // The assistant says so much that some of it matches any query, so it sets no standard for the rest.
  const said = candidates.filter(({ signals }) => signals[S.assistant] === 0);
  for (const ofKind of groupBy(candidates, ({ kind, signals }) => (signals[S.assistant] ? "reply" : kind)).values())
    compareTerms(ofKind);
  const [ofSaid, ofAll] = [said, candidates].map((some) => ({
    strength: some.reduce((best, { strength }) => Math.max(best, strength), LEAST_BEST.strength),
    keyword: highest(some, S.keyword),
    coverage: highest(some, S.coverage),
    vector: highest(some, S.vector),
  }));
  for (const { signals, query, strength } of candidates) {
    const best = (signals[S.assistant] ? ofAll : ofSaid) as NonNullable<typeof ofAll>;
    const around = Math.max(...CLOSE_BY.map((signal) => signals[signal] as number));
    signals[S.anyMatch] = Math.log(Math.min(1, 0.05 + Math.max(strength, around / 2))) / 2;
    for (const signal of SHARES) signals[signal] = Math.min(MAX_SHARE, (signals[signal] as number) / best.strength);
    signals[S.keywordShare] = (signals[S.keyword] as number) / Math.max(best.keyword, LEAST_BEST.keyword);
    signals[S.vectorShare] = (signals[S.vector] as number) / Math.max(best.vector, LEAST_BEST.vector);
    signals[S.bestKeyword] = best.keyword;
    signals[S.bestCoverage] = best.coverage;
    signals[S.bestVector] = best.vector;
    signals[S.queryWeight] = Math.log(Math.min(Math.max(query.weight, 8), 120) / 25);
    signals[S.personalQuery] = +query.asks.personal;
    signals[S.pastQuery] = +query.asks.past;
    signals[S.adviceQuery] = +query.asks.advice;
  }
}

export function networkFor(model: RankingModel, { hasVector }: Candidate): Network {
  return hasVector ? model.vectors : model.keywords;
}

/** Gives each candidate the fitted model's odds that it is needed. */
export const score: Stage = (candidates, { model }) => {
  for (const reading of groupBy(candidates, ({ query }) => query.text).values()) compareWithBest(reading);
  for (const candidate of candidates) {
    candidate.logOdds = logOddsOf(networkFor(model, candidate), candidate.signals);
    candidate.isScored = true;
    if (!candidate.signals[S.assistant] || !candidate.hasVector) continue;
    // A reply's vector is only that of what it was asked, which must not count against its own words.
    const byKeywords = logOddsOf(model.keywords, candidate.signals);
    if (byKeywords > Math.max(candidate.logOdds, CLEAR_BY_KEYWORDS))
      Object.assign(candidate, { hasVector: false, logOdds: byKeywords });
  }
  return candidates;
};
