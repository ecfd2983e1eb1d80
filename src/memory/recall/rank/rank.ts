import { compareFacts } from "../dataset-index/fact-store";
import { comparePassages } from "../dataset-index/passage-store";
import type { Candidate } from "./candidate";
import { matchFacts, rankFacts } from "./rank-facts";
import { rankQuotes } from "./rank-quotes";
import type { Ranking } from "./ranking";

/** The facts and quotes that bear on the query, best first. */
export function rank(ranking: Ranking): Candidate[] {
  const facts = matchFacts(ranking);
  const quotes = rankQuotes(ranking, facts.values());
  const candidates = [...rankFacts(ranking, facts, quotes), ...quotes];
  return candidates.filter(({ score }) => score > 0).sort(byRank);
}

/** Of equals, a fact goes before a quote, and the newer before the older. */
function byRank(a: Candidate, b: Candidate): number {
  if (a.score !== b.score) return b.score - a.score;
  if (a.kind === "fact") return b.kind === "fact" ? compareFacts(b.fact, a.fact) : -1;
  return b.kind === "fact" ? 1 : comparePassages(b.passage, a.passage);
}
