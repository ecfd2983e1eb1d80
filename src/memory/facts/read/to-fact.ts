import type { Fact, FactSource } from "@/contract/facts";
import { shownScope } from "@/contract/scope";
import { formatTime } from "@/contract/time";
import type { FactRow, SpanRow, TellingRow } from "../rows";

export interface FactParts {
  fact: Pick<FactRow, "id" | "subject" | "predicate" | "object" | "objectEntityId" | "pinned" | "scope" | "recordedAt">;
  span: Pick<SpanRow, "validAt" | "validUntil" | "utcOffset" | "confidence" | "supersededBy" | "invalidAt">;
  /** Oldest first. */
  tellings: Pick<TellingRow, "messageId" | "episodeId" | "quote">[];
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
    confidence: span.confidence,
    sourceQuote: tellings.find((telling) => telling.quote !== null)?.quote ?? null,
    validAt: formatTime(span.validAt, span.utcOffset),
    validUntil: span.validUntil && formatTime(span.validUntil, span.utcOffset),
    invalidAt: invalidAt && formatTime(invalidAt),
    episodeId: tellings.find((telling) => telling.episodeId !== null)?.episodeId ?? null,
    recordedAt: formatTime(fact.recordedAt),
    supersededBy: invalidAt && span.supersededBy,
    sources: [...sources.values()],
    pinned: fact.pinned,
    scope: shownScope(fact.scope),
  };
}
