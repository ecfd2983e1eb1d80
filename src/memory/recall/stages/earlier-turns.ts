import { adjust, type Candidate, type Stage } from "../ranking/candidate";

/** The most that a match on the earlier turns loses, which it does once the last message has this many rare terms. */
const MAX_DISCOUNT = 3;
const SELF_CONTAINED_TERMS = 2;
/** A term that is less rare, such as "yes", "ahead" or "time", names no subject. */
const COMMON = 0.6;

/**
 * Keeps each item's better score, from the last message alone or read with the turns before it. The more that the
 * message says by itself, the less those turns count.
 */
export const weighEarlierTurns: Stage = (candidates) => {
  if (!candidates.some(({ query }) => query.alone)) return candidates;
  const best = new Map<string, Candidate>();
  for (const candidate of candidates) {
    const { alone } = candidate.query;
    const { terms, isPleasantry } = alone ?? candidate.query;
    const subject = terms.reduce((sum, { rarity }) => sum + Math.max(0, rarity - COMMON) / (1 - COMMON), 0);
    const selfContained = isPleasantry ? 0 : Math.min(1, subject / SELF_CONTAINED_TERMS);
    if (alone) adjust(candidate, "earlierTurns", -MAX_DISCOUNT * selfContained);
    else adjust(candidate, "followUp", -MAX_DISCOUNT * Math.max(0, 1 - 4 * selfContained));
    if (candidate.logOdds > (best.get(candidate.id)?.logOdds ?? -Infinity)) best.set(candidate.id, candidate);
  }
  return [...best.values()];
};
