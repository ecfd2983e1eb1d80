import { USER } from "@/contract/facts";
import { defaultSettings } from "@/contract/settings/settings";
import { factText } from "@/memory/facts/claims/wording";
import { type Case, type Expectation, SCORING_TIME } from "./case";
import type { StoredFact } from "./result";

const DENIAL =
  /n['’]t\b|\b(not?|never|cannot|unable|without|lacks?|dislikes?|hates?|avoids?|abstains|quit|stopped|left(?!.?hand)|ended|sold|cancell?ed|former(ly)?|previously|used to|(gave|given|broke) up|nicht|kein\w*|non|pas|não|saiu)\b/;
const INTENTION =
  /\b(plans?|planning|will|going to|intends?|upcoming|booked|scheduled|moving|getting|starts|starting|begins|doing|flying)\b/;

export type Verdict = "right" | "stale" | "forbidden" | "unexpected" | "not held";

export interface Score {
  /** One for each fact, in order. */
  verdicts: Verdict[];
  /** The facts that must be held, and are not. */
  missed: Expectation[];
  /** How many of the missed ones were learnt, and then ended or superseded. */
  wronglyRetired: number;
}

function tenseOf({ validAt, validUntil }: StoredFact): "past" | "present" | "future" {
  const now = Date.parse(SCORING_TIME);
  const start = Date.parse(validAt);
  const end = validUntil === null ? Number.POSITIVE_INFINITY : Date.parse(validUntil);
  if (end <= now || end <= start) return "past";
  return start > now ? "future" : "present";
}

function claimOf(fact: StoredFact): string {
  return factText(fact).toLowerCase();
}

function saysTheSame(fact: StoredFact, { about, words, sign }: Expectation): boolean {
  const claim = claimOf(fact);
  const isAbout = about === "user" ? fact.subject === USER : about.test(claim);
  const hasSign = sign === "either" || DENIAL.test(claim) === (sign === "denied");
  return isAbout && hasSign && words.every((word) => word.test(claim));
}

function meets(fact: StoredFact, expectation: Expectation): boolean {
  if (!saysTheSame(fact, expectation)) return false;
  const isDated = fact.validAt.startsWith(expectation.from ?? "");
  if (tenseOf(fact) === "future") return Boolean(expectation.planned) && isDated;
  return tenseOf(fact) === "present" && (expectation.planned ? INTENTION.test(claimOf(fact)) : isDated);
}

function isRecallable(fact: StoredFact): boolean {
  return fact.confidence >= defaultSettings.semantic.retrievalMinConfidence;
}

/** A fact that the case does not foresee counts against the model, true or not, so precision errs low. */
function verdictOn(fact: StoredFact, { must = [], may = [], stale = [], never = [] }: Case): Verdict {
  if (!isRecallable(fact) || tenseOf(fact) === "past") return "not held";
  if (must.some((item) => meets(fact, item)) || may.some((item) => saysTheSame(fact, item))) return "right";
  if (stale.some((item) => saysTheSame(fact, item))) return "stale";
  return never.some((item) => saysTheSame(fact, item)) ? "forbidden" : "unexpected";
}

/** Compares the facts that a case left with its labels. No model takes part. */
export function score(labels: Case, facts: StoredFact[]): Score {
  const recallable = facts.filter(isRecallable);
  const missed = (labels.must ?? []).filter((item) => !recallable.some((fact) => meets(fact, item)));
  const ended = recallable.filter((fact) => tenseOf(fact) === "past");
  return {
    verdicts: facts.map((fact) => verdictOn(fact, labels)),
    missed,
    wronglyRetired: missed.filter((item) => ended.some((fact) => saysTheSame(fact, item))).length,
  };
}
