import { type Draft, identityOf } from "@/memory/facts/claims/draft-claims";
import { kinshipOf } from "@/memory/facts/claims/guards";
import { isBare } from "@/memory/facts/claims/terms";
import type { VerdictRow } from "@/memory/facts/rows";
import { pairOf } from "@/memory/facts/verdicts";
import type { Ruling } from "./judge";
import type { Nominee } from "./nominate";

/**
 * Makes each duplicate another wording of the fact that it repeats, and returns the conflicts. A ruling counts only
 * if both its claims are among `present`: the other may have been deleted or edited while the judge thought.
 */
export function applyRulings(drafts: Draft[], rulings: Ruling[], present: Nominee[]): Omit<VerdictRow, "recordedAt">[] {
  const newDrafts = new Map(drafts.filter(({ state }) => state === "new").map((draft) => [identityOf(draft), draft]));
  const facts = new Map(present.map((fact) => [identityOf(fact), fact]));
  const repeated = new Map<string, Nominee>();

  function resolve(claim: Nominee): Nominee | undefined {
    const original = repeated.get(identityOf(claim));
    return original ? resolve(original) : facts.get(identityOf(claim));
  }

  for (const { fact, other, verdict } of rulings) {
    const identity = identityOf(fact);
    const original = resolve(other);
    if (verdict !== "duplicate" || !original || identityOf(original) === identity) continue;
    if (newDrafts.has(identity) && !repeated.has(identity)) repeated.set(identity, original);
  }
  for (const [identity, draft] of newDrafts) {
    const original = repeated.get(identity);
    draft.mergedInto = (original && resolve(original)?.id) ?? null;
  }

  return rulings.flatMap(({ fact, other, verdict }) => {
    const [a, b] = [resolve(fact), resolve(other)];
    if (verdict !== "conflict" || !a || !b || a.id === b.id) return [];
    // "Is married" may end "is single", though the dataset cannot know a bare "is" to hold one value.
    const toldAsOneValue = newDrafts.get(identityOf(fact))?.items.some((statement) => statement.exclusive);
    const kinship = toldAsOneValue && a.slot === b.slot && isBare(a.predicate) ? "object" : kinshipOf(a, b);
    return [{ ...pairOf(a.id, b.id), conflict: true, kinship, saidUntil: null }];
  });
}
