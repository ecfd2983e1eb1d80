import { limits } from "@/contract/limits";
import { MINUTE_MS } from "@/contract/time";
import type { Change } from "@/memory/core/change-dataset";
import type { Statement } from "./statement";

/** A time that is further ahead is no error of a clock, and is taken as given. */
const MOST_SKEW_MS = 5 * MINUTE_MS;

/**
 * What a client with a fast clock says of the present is said now. Left in the future, it would be no current fact,
 * and would overrule what is told next. A plan keeps its date.
 */
export function notAhead({ at, version }: Change, statement: Statement): Statement {
  const { saidAt, validAt, validUntil, source } = statement;
  const aheadMs = saidAt.getTime() - at.getTime();
  if (aheadMs <= 0 || aheadMs > MOST_SKEW_MS) return statement;
  const byNow = (time: Date | null): Date | null => (time && time > at && time <= saidAt ? at : time);
  // Several may now share an instant. They follow the rest of their batch, in the order of their own times.
  const order = source ? undefined : { sequence: version, position: limits.batchItems + aheadMs };
  return { ...statement, saidAt: at, validAt: byNow(validAt), validUntil: byNow(validUntil), order };
}
