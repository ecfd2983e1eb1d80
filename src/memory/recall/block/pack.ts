import type { Outcome } from "@/contract/recall";
import { bestFirst, type Candidate, type Reason, raiseTo } from "../ranking/candidate";
import { scoreOf } from "../ranking/model";
import type { Block } from "./block";

/** With less room than this left, packing stops. */
const SHORTEST_LINE_TOKENS = 8;
/** Once this many in a row have not fitted, the block counts as full. */
const MAX_SKIPPED = 12;
/** What a line is taken to cost in a section whose room is counted in items. */
const USUAL_TOKENS = 20;
/** A line's speaker and its share of a date. */
const LINE_OVERHEAD_TOKENS = 6;

/** A line four times as long needs twice the odds. Strict odds per token would let scraps push out what says more. */
const LENGTH_COST = 0.5;

const KEPT: Outcome[] = ["matched", "pinned", "update", "question", "newest"];

export function isKept(outcome: Outcome | undefined): boolean {
  return KEPT.includes(outcome as Outcome);
}

/**
 * Fills the block with the pins, and then with the matches that give the best odds for their tokens. It gives what
 * became of each candidate that was offered room, in that order.
 */
export function pack(block: Block, candidates: Candidate[], minScore: number): Map<Candidate, Outcome> {
  const outcomes = new Map<Candidate, Outcome>();
  const offered = new Set<Candidate>();

  function offer(candidate: Candidate, reason: Reason): Outcome {
    // A fact can be dated apart from its source, so companions may lead back here.
    if (offered.has(candidate)) return outcomes.get(candidate) ?? reason;
    offered.add(candidate);
    for (const each of candidate.companions) {
      // It is kept for this one's sake, so it is worth as much.
      if (scoreOf(each.candidate.logOdds) < minScore) raiseTo(each.candidate, "companion", candidate.logOdds);
    }
    const lacksCompanion = candidate.companions.some((each) => offer(each.candidate, each.reason) === "no_room");
    candidate.reason = reason;
    const outcome = lacksCompanion ? "no_room" : (block.add(candidate) ?? reason);
    outcomes.set(candidate, outcome);
    return outcome;
  }

  let skipped = 0;
  for (const candidate of inOrder(block, candidates, minScore)) {
    if (block.sectionOf(candidate).isFull) continue;
    const outcome = offer(candidate, candidate.reason);
    if (outcome === "no_room") skipped++;
    else if (isKept(outcome)) skipped = 0;
    if (skipped === MAX_SKIPPED || block.tokens + SHORTEST_LINE_TOKENS > block.maxTokens) break;
  }
  return outcomes;
}

function inOrder(block: Block, candidates: Candidate[], minScore: number): Candidate[] {
  const withReason = (reason: Reason): Candidate[] => candidates.filter((each) => each.reason === reason);
  const matches = withReason("matched")
    .filter(({ dropped, logOdds }) => dropped === null && scoreOf(logOdds) >= minScore)
    .map((candidate) => {
      const tokens = block.sectionOf(candidate).isCounted ? USUAL_TOKENS : candidate.tokens;
      return { candidate, worth: candidate.logOdds - LENGTH_COST * Math.log(tokens + LINE_OVERHEAD_TOKENS) };
    })
    .sort((a, b) => b.worth - a.worth || bestFirst(a.candidate, b.candidate));
  // The sort is stable, so each source's own order settles what was said at one instant.
  const newest = withReason("newest").sort((a, b) => b.saidAt - a.saidAt);
  return [...withReason("pinned").sort(bestFirst), ...matches.map(({ candidate }) => candidate), ...newest];
}
