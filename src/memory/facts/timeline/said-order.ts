import type { Telling } from "./types";

/** A telling holds from its stated start, else from when it was said. Of one that was over by then, only the end is known. */
export function startOf(telling: Telling): number {
  return telling.validAt ?? Math.min(telling.saidAt, endOf(telling));
}

export function isPlan(telling: Telling): boolean {
  return telling.kind === "plan" || startOf(telling) > telling.saidAt;
}

export function endOf(telling: Telling): number {
  return telling.validUntil ?? Infinity;
}

/**
 * Orders by when each was said, never by when it arrived: importing last year's chat must not overrule what the user
 * said today. Within one message, the telling that starts later comes later. The rest only makes the order total.
 */
export function bySaidOrder(a: Telling, b: Telling): number {
  return (
    a.saidAt - b.saidAt ||
    a.sequence - b.sequence ||
    startOf(a) - startOf(b) ||
    a.position - b.position ||
    a.tiebreak - b.tiebreak ||
    endOf(b) - endOf(a) ||
    Number(a.ends) - Number(b.ends) ||
    Number(a.validAt !== null) - Number(b.validAt !== null) ||
    a.utcOffset - b.utcOffset ||
    a.factId.localeCompare(b.factId) ||
    restOf(a).localeCompare(restOf(b))
  );
}

function restOf({ kind, exclusive, voids, validAtPrecision, validUntilPrecision, untilOffset, text }: Telling): string {
  return [kind, exclusive, voids, validAtPrecision, validUntilPrecision, untilOffset, text].join();
}

/** Whether one was said in earlier words than the other. */
export function precedes(a: Telling, b: Telling): boolean {
  return (a.saidAt - b.saidAt || a.sequence - b.sequence || a.position - b.position) < 0;
}
