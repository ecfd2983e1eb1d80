import { oneLine } from "@/contract/text";
import { formatDay } from "@/contract/time";
import { factText } from "@/memory/facts/claims/wording";
import type { IndexedEntity, IndexedFact, Span } from "@/memory/index/items";

// Every piece of the block ends with a line break, and the next starts with a visible character other than "/".
// o200k_base never makes a token across such a joint, so the block's count is exactly the sum of its pieces' counts.
// Stored text always follows "- " on a line of its own, so it cannot pass for a heading or a date.

export const FACTS_HEADING =
  "Known facts about the user, most relevant first.\n\n# FACTS  (format: fact (valid: from – to))\n";
export const ENTITIES_HEADING = "# ENTITIES\n";
export const QUOTES_HEADING = "# QUOTES\n";

export function factLine(fact: IndexedFact, span: Span): string {
  const onlyEndKnown = span.validAt === span.validUntil && span.reason === null;
  const from = onlyEndKnown ? "unknown" : formatDay(span.validAt, span.utcOffset);
  const to = span.validUntil === null ? "present" : formatDay(span.validUntil, span.utcOffset);
  return `- ${oneLine(factText(fact))}  (valid: ${from} – ${to})\n`;
}

/** The block's reader may not know today's date, and would take a plan's "present" for now. */
export function planLine(fact: IndexedFact, span: Span): string {
  return `${factLine(fact, span).trimEnd()}  (planned)\n`;
}

export function entityLine(entity: Pick<IndexedEntity, "name" | "type">): string {
  return `- ${oneLine(entity.name)} (${entity.type})\n`;
}

export function dayLine(day: string): string {
  return `${day}\n`;
}
