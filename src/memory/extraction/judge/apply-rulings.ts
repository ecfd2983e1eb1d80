import { type Draft, identityOf } from "@/memory/facts/claims/draft-claims";
import { kinshipOf } from "@/memory/facts/claims/guards";
import { factIdOf } from "@/memory/facts/commit";
import { type Conflict, pairOf } from "@/memory/facts/verdicts";
import type { Ruling } from "./judge";
import type { Nominee } from "./nominate";

/** The `saidUntil` of two values that conflict whenever either is told. */
const ALWAYS = new Date("9999-01-01T00:00:00Z");

/**
 * Makes each duplicate another wording of the fact that it repeats, and returns the conflicts. A ruling counts only
 * if both its claims are among `present`: the other may have been deleted or edited while the judge thought.
 */
export function applyRulings(drafts: Draft[], rulings: Ruling[], present: Nominee[]): Conflict[] {
  const drafted = new Map(drafts.map((draft) => [identityOf(draft), draft]));
  const facts = new Map(present.map((fact) => [identityOf(fact), fact]));
  const repeated = new Map<string, Nominee>();

  function resolve(claim: Nominee): Nominee | undefined {
    const original = repeated.get(identityOf(claim));
    return original ? resolve(original) : facts.get(identityOf(claim));
  }

  /** A claim of the batch has a new id each time that it is drafted. */
  function idOf(claim: Nominee): string {
    const draft = drafted.get(identityOf(claim));
    return draft ? factIdOf(draft) : claim.id;
  }

  for (const { fact, other, verdict } of rulings) {
    const identity = identityOf(fact);
    const original = resolve(other);
    if (verdict !== "duplicate" || !original || identityOf(original) === identity) continue;
    if (drafted.get(identity)?.state === "new" && !repeated.has(identity)) repeated.set(identity, original);
  }
  for (const [identity, draft] of drafted) {
    const original = repeated.has(identity) && resolve({ ...draft, exclusive: false });
    if (original) draft.mergedInto = idOf(original);
  }

  return rulings.flatMap(({ fact, other, verdict }) => {
    const [a, b] = [resolve(fact), resolve(other)];
    if (verdict !== "conflict" || !a || !b || idOf(a) === idOf(b)) return [];
    // With extraction's opinion that the predicate has one value, two calls agree.
    const agreed = a.slot === b.slot && fact.oneValue;
    return [{ ...pairOf(idOf(a), idOf(b)), kinship: kinshipOf(a, b), saidUntil: agreed ? ALWAYS : null }];
  });
}
