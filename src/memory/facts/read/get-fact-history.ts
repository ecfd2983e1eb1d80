import { and, desc, eq, isNull, or } from "drizzle-orm";
import type { FactHistory, FactRef } from "@/contract/fact-reads";
import { formatTime } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { facts, spans, tellings } from "@/db/schema/facts";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findFact } from "../find-fact";
import { loadFact, loadFacts } from "./load-facts";
import { formatSpan } from "./to-fact";

/** Each list holds this many of its latest rows. */
const MOST_ROWS = 1000;

export async function getFactHistory(ctx: Context, ref: FactRef): Promise<FactHistory> {
  const { db } = ctx;
  const { id, editedInto } = await findFact(ctx, ref);
  const [told, beliefs, displaced, earlier] = await Promise.all([
    tellingsOf(db, id),
    beliefsOf(db, id),
    db
      .selectDistinctOn([spans.factId], { factId: spans.factId, reason: spans.reason })
      .from(spans)
      .where(and(eq(spans.supersededBy, id), isNull(spans.replacedAt)))
      .orderBy(desc(spans.factId))
      .limit(MOST_ROWS),
    db
      .select({ factId: facts.id })
      .from(facts)
      .where(or(eq(facts.editedInto, id), eq(facts.mergedInto, id)))
      .orderBy(desc(facts.id))
      .limit(MOST_ROWS),
  ]);
  const now = ctx.now();
  const relatedIds = [...displaced, ...earlier].map(({ factId }) => factId);
  const related = await loadFacts(db, relatedIds, now);
  const isBelieved = beliefs.some((belief) => belief.replacedAt === null);
  const lastWithdrawn = told.toSorted((a, b) => (a.withdrawnAt ?? "").localeCompare(b.withdrawnAt ?? "")).at(-1);
  return {
    fact: await loadFact(db, id, now),
    withdrawal: isBelieved ? null : (lastWithdrawn?.withdrawal ?? null),
    tellings: told,
    beliefs,
    replaced: displaced.flatMap(({ factId, reason }) => {
      const fact = related.get(factId);
      return fact && reason ? [{ fact, reason }] : [];
    }),
    earlierWordings: earlier.flatMap(({ factId }) => related.get(factId) ?? []),
    editedInto,
  };
}

function optionalTime(at: Date | null, utcOffset = 0): string | null {
  return at && formatTime(at, utcOffset);
}

async function tellingsOf(db: Queryable, factId: string): Promise<FactHistory["tellings"]> {
  const rows = await db
    .select({ telling: tellings, threadId: messages.threadId })
    .from(tellings)
    .leftJoin(messages, eq(messages.id, tellings.messageId))
    .where(eq(tellings.factId, factId))
    .orderBy(desc(tellings.saidAt), desc(tellings.id))
    .limit(MOST_ROWS);
  return rows.reverse().map(({ telling, threadId }) => ({
    ...telling,
    threadId,
    saidAt: formatTime(telling.saidAt, telling.utcOffset),
    validAt: optionalTime(telling.validAt, telling.utcOffset),
    validUntil: optionalTime(telling.validUntil, telling.untilOffset ?? telling.utcOffset),
    recordedAt: formatTime(telling.recordedAt),
    withdrawnAt: optionalTime(telling.withdrawnAt),
  }));
}

async function beliefsOf(db: Queryable, factId: string): Promise<FactHistory["beliefs"]> {
  const rows = await db
    .select()
    .from(spans)
    .where(eq(spans.factId, factId))
    .orderBy(desc(spans.recordedAt), desc(spans.id))
    .limit(MOST_ROWS);
  return rows.reverse().map(formatSpan);
}
