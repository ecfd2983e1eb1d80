import type { Change } from "@/memory/core/change-dataset";
import type { TellingRow } from "../rows";
import { drawTimeline } from "./draw-timeline";
import { loadEvidence, type StoredEvidence } from "./load-evidence";
import { bySaidOrder, isPlan } from "./said-order";
import { isStoredAs, loadSpans, type Redrawn, type StoredSpan, storeSpans } from "./store-spans";

/**
 * Redraws these facts and all that they can conflict with. Adding the newest value to a long slot first tries without
 * the values that are over, so that the cost of a write does not grow with all that came before it.
 */
export async function redrawComponent(
  change: Change,
  factIds: Set<string>,
  minConfidence: number,
  added?: TellingRow[],
): Promise<Redrawn> {
  const evidence = await loadEvidence(change, factIds, added && earliestTimeIn(added));
  const stored = await loadSpans(change, evidence.claims);
  if (added && evidence.partial && !suffices(evidence, added, stored, minConfidence)) {
    return redrawComponent(change, factIds, minConfidence);
  }
  return storeSpans(change, evidence.claims, drawTimeline({ ...evidence, minConfidence }), stored);
}

function earliestTimeIn(added: TellingRow[]): Date {
  const times = added.flatMap(({ saidAt, validAt, validUntil }) => [saidAt, validAt ?? saidAt, validUntil ?? saidAt]);
  return new Date(times.reduce((earliest, time) => Math.min(earliest, Number(time)), Infinity));
}

/**
 * Part of the evidence is enough if it alone draws the stored spans, and the added tellings are painted on top of
 * those: they are the last said, and make no hesitant fact firm. A plan may have been called off by what is left out.
 */
function suffices(evidence: StoredEvidence, added: TellingRow[], stored: StoredSpan[], minConfidence: number): boolean {
  const addedIds = new Set(added.map((telling) => telling.id));
  const inOrder = evidence.tellings.toSorted(bySaidOrder);
  const earlier = inOrder.slice(0, -added.length);
  if (earlier.some((telling) => addedIds.has(telling.id) || isPlan(telling))) return false;
  const before = drawTimeline({ ...evidence, tellings: earlier, minConfidence });
  const wasHesitant = ({ factId }: TellingRow): boolean => (before.get(factId)?.confidence ?? 1) < minConfidence;
  return !added.some(wasHesitant) && isStoredAs(evidence.claims, before, stored);
}
