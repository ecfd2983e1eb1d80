import { addToGroup, groupBy } from "@/contract/group-by";
import type { Settings } from "@/contract/settings/settings";
import type { Claim } from "@/memory/facts/claims/draft-claims";
import { termsOf } from "@/memory/facts/claims/terms";

/** A fact, stored or new, as nomination sees it. */
export interface Nominee extends Claim {
  id: string;
  exclusive: boolean;
  oneValue?: boolean;
  /** The words that it came from, and when they were said. */
  quote?: string | null;
  said?: string;
  /** When it holds, as the judge is told. */
  dates?: string;
}

export interface Candidate {
  fact: Nominee;
  /** 0 where either has no vector. */
  cosine: number;
  /** Whether it has the same predicate or object or lies in the similarity band, and is not merely among the nearest. */
  close: boolean;
}

export interface Nomination {
  fact: Nominee;
  /** The likeliest first. */
  candidates: Candidate[];
}

interface Termed {
  fact: Nominee;
  terms: string[];
}

export const MOST_CLOSE = 8;
export const NEAREST_FEW = 4;

/**
 * The facts that each new one may repeat or conflict with: known ones, superseded or not, and those before it in the
 * batch. Similarity only nominates, as "2 children" and "3 children" embed alike.
 */
export function nominate(
  batch: Nominee[],
  known: Nominee[],
  cosineOf: (fact: Nominee, other: Nominee) => number,
  settings: Settings,
): Nomination[] {
  const termed = (fact: Nominee): Termed => ({ fact, terms: termsOf(`${fact.predicate} ${fact.object}`) });
  const oneValue = new Set([...batch, ...known].filter((fact) => fact.exclusive).map((fact) => fact.predicateKey));
  const pools = groupBy(known.map(termed), ({ fact }) => fact.subjectKey + fact.scope);

  function rate({ fact, terms }: Termed, other: Termed): Candidate & { score: number } {
    const cosine = cosineOf(fact, other.fact);
    const sameObject = fact.objectKey === other.fact.objectKey;
    const close = sameObject || fact.slot === other.fact.slot || cosine >= settings.semantic.contradictionBandMin;
    const shared = terms.filter((term) => other.terms.includes(term)).length / (terms.length || 1);
    const bothOneValue = oneValue.has(fact.predicateKey) && oneValue.has(other.fact.predicateKey);
    const sameType = fact.objectType !== null && fact.objectType === other.fact.objectType;
    const score = 2 * Number(sameObject) + cosine + shared + Number(bothOneValue) / 2 + Number(sameType) / 2;
    return { fact: other.fact, cosine, close, score };
  }

  const nominations = batch.map(termed).map((termedFact) => {
    const { fact } = termedFact;
    const needsVerdict = ({ fact: other }: Termed): boolean =>
      other.slot !== fact.slot || other.objectKey === fact.objectKey || !oneValue.has(fact.predicateKey);
    const rated = (pools.get(fact.subjectKey + fact.scope) ?? [])
      .filter(needsVerdict)
      .map((other) => rate(termedFact, other))
      .sort((a, b) => b.score - a.score);
    addToGroup(pools, fact.subjectKey + fact.scope, termedFact);
    const close = rated.filter((candidate) => candidate.close).slice(0, MOST_CLOSE);
    const nearest = rated.filter((candidate) => !candidate.close).slice(0, NEAREST_FEW);
    return { fact, candidates: [...close, ...nearest].sort((a, b) => b.score - a.score) };
  });
  return nominations.filter((nomination) => nomination.candidates.length > 0);
}

/** Narrows nominations to some of their pairs. */
export function filterCandidates(
  nominations: Nomination[],
  keep: (fact: Nominee, other: Candidate) => boolean,
): Nomination[] {
  return nominations
    .map(({ fact, candidates }) => ({ fact, candidates: candidates.filter((other) => keep(fact, other)) }))
    .filter(({ candidates }) => candidates.length > 0);
}
