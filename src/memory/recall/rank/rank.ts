import { compareFacts } from "@/memory/index/fact-store";
import { comparePassages } from "@/memory/index/passage-store";
import { best } from "./best";
import type { Candidate } from "./candidate";
import { linkUpdates } from "./link-updates";
import { matchFacts, rankFacts } from "./rank-facts";
import { rankQuotes } from "./rank-quotes";
import type { Ranking } from "./ranking";

/** How many candidates of each kind are offered room, as a share of the depth. */
const OFFERED = 2 / 3;

/** The facts and quotes that bear on the query, best first. */
export function rank(ranking: Ranking): Candidate[] {
  const facts = matchFacts(ranking);
  const quotes = rankQuotes(ranking, facts.all);
  // Each kind keeps its own best, since the block may have a count for each.
  const count = Math.ceil(ranking.depth * OFFERED);
  const bestFacts = best<Candidate>(rankFacts(ranking, facts, quotes), count, byRank);
  const ranked = bestFacts.concat(best(quotes, count, byRank)).sort(byRank);
  linkUpdates(ranking, ranked, quotes);
  return ranked;
}

/** Of equals, a fact goes before a quote, and the newer before the older. */
function byRank(a: Candidate, b: Candidate): number {
  if (a.score !== b.score) return b.score - a.score;
  if (a.kind === "fact") return b.kind === "fact" ? compareFacts(b.fact, a.fact) : -1;
  return b.kind === "fact" ? 1 : comparePassages(b.passage, a.passage);
}
