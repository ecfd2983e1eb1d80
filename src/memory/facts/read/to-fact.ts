import type { Fact, FactSource } from "@/contract/facts";
import { shownScope } from "@/contract/scope";
import { formatTime } from "@/contract/time";
import type { FactRow, SpanRow, TellingRow } from "../rows";

export interface FactParts {
  fact: Pick<
    FactRow,
    "id" | "subject" | "predicate" | "object" | "objectEntityId" | "pinned" | "scope" | "recordedAt"
  > &
    Pick<FactRow, "sensitive" | "inProfile" | "metadata">;
  span: Pick<SpanRow, "validAt" | "validUntil" | "utcOffset" | "confidence" | "supersededBy" | "invalidAt"> &
    Pick<SpanRow, "kind" | "reason" | "validAtPrecision" | "validUntilPrecision" | "untilOffset">;
  /** Oldest first. */
  tellings: Pick<TellingRow, "messageId" | "episodeId" | "quote" | "text">[];
}

/** The last sentence that a fact was told in. Its own `text` is that too, but not as of an earlier time. */
export function sentenceIn(tellings: Pick<TellingRow, "text">[]): string | null {
  return tellings.findLast((telling) => telling.text !== null)?.text ?? null;
}

/** Whether a span is no more than an end, as "I left Norvik in March" gives. Its `validAt` then means nothing. */
export function isOnlyEndKnown(
  span: Pick<SpanRow, "kind" | "reason"> & { validAt: Date | number; validUntil: Date | number | null },
): boolean {
  return span.kind !== "event" && span.reason === null && span.validAt.valueOf() === span.validUntil?.valueOf();
}

/** A span of no length ends as it begins, on the same clock. */
function formatEnd(span: Pick<SpanRow, "validAt" | "validUntil" | "utcOffset" | "untilOffset">): string | null {
  const { validAt, validUntil, utcOffset, untilOffset } = span;
  return validUntil && formatTime(validUntil, validUntil > validAt ? (untilOffset ?? utcOffset) : utcOffset);
}

/** A fact as it reads at `now`. Until a plan's day comes, the fact that it will end is not superseded. */
export function toFact({ fact, span, tellings }: FactParts, now: Date): Fact {
  const invalidAt = span.invalidAt && span.invalidAt <= now ? span.invalidAt : null;

  const sources = new Map<string, FactSource>();
  for (const { messageId, quote } of tellings) {
    if (messageId && !sources.has(messageId)) sources.set(messageId, { messageId, quote });
  }
  return {
    factId: fact.id,
    subject: fact.subject,
    predicate: fact.predicate,
    object: fact.object,
    objectIsEntity: fact.objectEntityId !== null,
    kind: span.kind,
    text: sentenceIn(tellings),
    confidence: span.confidence,
    sourceQuote: tellings.find((telling) => telling.quote !== null)?.quote ?? null,
    validAt: formatTime(span.validAt, span.utcOffset),
    validUntil: formatEnd(span),
    validAtPrecision: isOnlyEndKnown(span) ? "unknown" : span.validAtPrecision,
    validUntilPrecision: span.validUntilPrecision,
    invalidAt: invalidAt && formatTime(invalidAt),
    episodeId: tellings.find((telling) => telling.episodeId !== null)?.episodeId ?? null,
    recordedAt: formatTime(fact.recordedAt),
    supersededBy: invalidAt && span.supersededBy,
    sources: [...sources.values()],
    pinned: fact.pinned,
    sensitive: fact.sensitive,
    inProfile: fact.inProfile,
    metadata: fact.metadata,
    scope: shownScope(fact.scope),
  };
}

/** A span with its times as the API gives them. */
export function formatSpan(span: SpanRow) {
  return {
    ...span,
    validAt: formatTime(span.validAt, span.utcOffset),
    validUntil: formatEnd(span),
    recordedAt: formatTime(span.recordedAt),
    replacedAt: span.replacedAt && formatTime(span.replacedAt),
  };
}
