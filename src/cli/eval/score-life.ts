import { USER } from "@/contract/facts";
import { defaultSettings } from "@/contract/settings/settings";
import { isNegated } from "@/memory/facts/claims/terms";
import { tripleText } from "@/memory/facts/claims/wording";
import { type Label, type Life, plain } from "./life";
import type { Block, LifeResult } from "./run-life";

type ToldFact = LifeResult["facts"][number];

export interface LifeScore {
  /** The expected facts that are not held. */
  missed: Label[];
  /** Those of them that were learnt, and then ended or superseded. */
  wronglyRetired: Label[];
  /** The outdated facts that are still current. */
  stale: Label[];
  /** Retired facts that no label foresees. Each is either a wording that the labels lack, or a true fact lost. */
  unforeseen: ToldFact[];
  /** For each question, whether the block answers it. */
  before: boolean[];
  after: boolean[];
}

function isRetired({ kind, validAt, validUntil, invalidAt }: ToldFact, now: string): boolean {
  if (invalidAt !== null) return true;
  if (kind === "event" || validUntil === null) return false;
  return validUntil === validAt || (kind !== "plan" && Date.parse(validUntil) <= Date.parse(now));
}

function wordsOf(fact: ToldFact): string {
  return `${tripleText(fact)}\n${fact.text ?? ""}`;
}

/** Whose fact it is, its sign and what it is not are read from the triple, since a sentence may mention anything. */
function says(fact: ToldFact, { about, match, unless, negative, date = "" }: Label, words: string): boolean {
  const triple = plain(tripleText(fact));
  const isAbout = about ? about.test(plain(wordsOf(fact))) : [fact.subject, fact.object].includes(USER);
  if (!isAbout || unless?.test(triple) || (!negative && isNegated(fact.predicate))) return false;
  const isDated = date === "" || (fact.validAtPrecision !== "unknown" && fact.validAt.startsWith(date));
  return isDated && match.every((pattern) => pattern.test(plain(words)));
}

/** Compares what a life left with its labels. No model takes part. */
export function scoreLife(life: Life, result: LifeResult): LifeScore {
  const recallable = result.facts.filter((fact) => fact.confidence >= defaultSettings.semantic.retrievalMinConfidence);
  const retired = recallable.filter((fact) => isRetired(fact, life.askedAt));
  const held = recallable.filter((fact) => !retired.includes(fact));
  const meets = (fact: ToldFact, label: Life["current"][number], words = wordsOf(fact)): boolean =>
    (label.planned || fact.kind !== "plan") && says(fact, label, words);

  // A newer fact may name the old value, as "uses Vitest, having left Jest" does, and an event outlives what it began.
  function isStale(fact: ToldFact, label: Life["outdated"][number]): boolean {
    if (fact.kind === "event" && !label.date) return false;
    if (fact.lastToldIn < label.endedIn) return says(fact, label, wordsOf(fact));
    const triple = tripleText(fact);
    return says(fact, label, triple) && !life.current.some((current) => meets(fact, current, triple));
  }

  const staleFacts = held.filter((fact) => life.outdated.some((label) => isStale(fact, label)));
  const missed = life.current.filter((label) => !held.some((fact) => meets(fact, label)));
  const foreseen = [...life.outdated, ...life.current];
  const answers = (blocks: Block[]): boolean[] =>
    life.questions.map(({ needs }, index) => {
      const { context = "", factIds = [] } = blocks[index] ?? {};
      const misleads = staleFacts.some(({ factId }) => factIds.includes(factId));
      return !misleads && needs.every((pattern) => pattern.test(plain(context)));
    });
  return {
    missed,
    wronglyRetired: missed.filter((label) => retired.some((fact) => says(fact, label, wordsOf(fact)))),
    stale: life.outdated.filter((label) => staleFacts.some((fact) => isStale(fact, label))),
    unforeseen: retired.filter((fact) => !foreseen.some((label) => says(fact, label, wordsOf(fact)))),
    before: answers(result.before),
    after: answers(result.after),
  };
}
