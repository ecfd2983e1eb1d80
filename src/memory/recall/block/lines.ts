import { oneLine } from "@/contract/text";
import { formatDay } from "@/contract/time";
import { tripleText } from "@/memory/facts/claims/wording";
import { formatDate } from "@/memory/facts/dates";
import { isOnlyEndKnown, sentenceIn } from "@/memory/facts/read/to-fact";
import { countedTellings, momentIn, type ScopedView } from "@/memory/facts/visibility";
import type { IndexedEntity, IndexedFact, Span } from "@/memory/index/items";

// Every piece of the block ends with a line break, and the next starts with a visible character other than "/".
// o200k_base never makes a token across such a joint, so the block's count is exactly the sum of its pieces' counts.
// Stored text always follows "- " on a line of its own, so it cannot pass for a heading or a date.

export const FACTS_HEADING =
  "Known facts about the user, most relevant first.\n\n# FACTS  (format: fact (valid: from – to))\n";
export const ENTITIES_HEADING = "# ENTITIES\n";
export const NOTES_HEADING = "# NOTES  (saved by the app or an agent, not the user's words)\n";
export const QUOTES_HEADING = "# QUOTES\n";

function eventDates(span: Span): string {
  const { validAt, validUntil, validAtPrecision, validUntilPrecision, utcOffset, untilOffset } = span;
  const from = formatDate(validAt, utcOffset, validAtPrecision);
  const to =
    validUntil === null || validUntil === validAt ? from : formatDate(validUntil, untilOffset, validUntilPrecision);
  return from === to ? from : `${from} – ${to}`;
}

function stateDates(span: Span): string {
  const { validAt, validUntil, validAtPrecision, validUntilPrecision, utcOffset, untilOffset } = span;

  const from = isOnlyEndKnown(span) ? "unknown" : formatDate(validAt, utcOffset, validAtPrecision);
  if (validUntil === null) return `${from} – present`;
  const isBound = validUntilPrecision === "unknown";
  return `${from} – ${isBound ? `before ${formatDay(validUntil, untilOffset)}` : formatDate(validUntil, untilOffset, validUntilPrecision)}`;
}

/** Whether a span is over by now, or never held. An event is neither: it stays true. */
export function hasEnded(span: Span, now: number): boolean {
  const { kind, validAt, validUntil, invalidAt } = span;
  if (kind === "event" || kind === "plan") return invalidAt !== null && invalidAt <= now;
  return validUntil !== null && (validUntil <= now || validUntil === validAt);
}

/** The block's reader may not know today's date, so a line says whether its fact lies ahead, holds or is over. */
function datesOf(fact: IndexedFact, span: Span, view: ScopedView): string {
  const { kind, validAt, validAtPrecision, utcOffset, untilOffset, reason, invalidAt } = span;
  const now = momentIn(view, utcOffset);
  const isOver = hasEnded(span, momentIn(view, untilOffset));
  const isUndated = validAtPrecision === "unknown";
  const told = `told ${formatDay(validAt, utcOffset)}`;
  if (reason === "corrected") return "(said by mistake, never true)";
  if (reason === "cancelled") return `(did not happen: cancelled by ${formatDay(invalidAt ?? validAt, untilOffset)})`;
  if (kind === "event") {
    if (isUndated) return `(date unknown, ${told})`;
    return `(${validAt > now ? "planned for" : validAtPrecision === "day" ? "on" : "in"} ${eventDates(span)})`;
  }
  if (kind === "plan") {
    const planned = isUndated ? `planned, no date, ${told}` : `planned for ${eventDates(span)}`;
    if (isOver) return `(was ${planned})  (ended)`;
    return isUndated || validAt > now ? `(${planned})` : `(${planned}, not confirmed)`;
  }
  const valid = `(valid: ${stateDates(span)})`;
  if (isOver) return `${valid}  (ended)`;
  // What starts as it is said is no plan, even if the speaker's clock runs ahead.
  return validAt > now && validAt > fact.saidAt ? `${valid}  (planned)` : valid;
}

export function factLine(fact: IndexedFact, span: Span, view: ScopedView): string {
  const text = oneLine(sentenceIn(countedTellings(fact, view)) ?? tripleText(fact));
  const label = span.reason === "cancelled" ? "Cancelled plan: " : "";
  return `- ${label}${text}  ${datesOf(fact, span, view)}\n`;
}

export function sharedFactsHeading(dataset: string): string {
  return `# SHARED FACTS from ${JSON.stringify(oneLine(dataset))}, not about this user\n`;
}

export function entityLine(entity: Pick<IndexedEntity, "name" | "type">): string {
  return `- ${oneLine(entity.name)} (${entity.type})\n`;
}

export function dayLine(day: string): string {
  return `${day}\n`;
}
