import type { Outcome, Trace, TracedCandidate } from "@/contract/recall";
import { formatTime } from "@/contract/time";
import { factText } from "@/memory/facts/claims/wording";
import { isKept } from "../block/pack";
import type { Composition } from "../compose";
import type { Candidate } from "../rank/candidate";
import type { View } from "../view/view";

/** How many of the candidates that the block filled up before, and of the hidden matches, a trace lists. */
const MAX_LISTED = 50;

export function traceOf({ ranking, ranked, outcomes }: Composition, stageMs: Trace["stageMs"]): Trace {
  const { query, view, hidden } = ranking;
  const unreached = ranked.filter((candidate) => !outcomes.has(candidate)).slice(0, MAX_LISTED);
  return {
    terms: query.topicTerms,
    speakers: [...query.speakers.keys()].sort(),
    periods: query.periods.map(({ from, until }) => ({ from: formatTime(from), until: formatTime(until) })),
    candidates: [...outcomes.keys(), ...unreached].map((candidate) =>
      traced(view, candidate, outcomes.get(candidate) ?? "no_room"),
    ),
    hidden: [...(hidden?.values() ?? [])].slice(0, MAX_LISTED),
    stageMs,
  };
}

function rounded(value: number): number {
  return Math.round(value * 10_000) / 10_000;
}

function traced(view: View, candidate: Candidate, reason: Outcome): TracedCandidate {
  const signals = Object.entries(candidate.signals).filter(([, value]) => value !== 0);
  return {
    kind: candidate.kind,
    ...(candidate.kind === "fact"
      ? { id: candidate.fact.id, text: factText(candidate.fact) }
      : { id: candidate.passage.message.id, text: view.quotable(candidate.passage) }),
    score: rounded(candidate.score),
    signals: Object.fromEntries(signals.map(([name, value]) => [name, rounded(value)])),
    kept: isKept(reason),
    reason,
  };
}
