import { and, desc, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import type { Fact } from "@/contract/facts";
import { groupBy } from "@/contract/group-by";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { preparedSelect } from "@/db/prepared";
import { facts, isCited, spans, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import { holdsAt, presentView, tellingCounts, type View } from "../visibility";
import { type FactParts, toFact } from "./to-fact";

export interface FactAndSpan extends Omit<FactParts, "tellings"> {
  fact: FactParts["fact"] & { subjectEntityId: string | null };
}

const { id, subject, predicate, object, subjectEntityId, objectEntityId, pinned, scope, recordedAt } = facts;
const { sensitive, inProfile, metadata } = facts;
const { kind, validAt, validUntil, validAtPrecision, validUntilPrecision, utcOffset, untilOffset } = spans;
const { confidence, supersededBy, reason, invalidAt } = spans;
const labels = { pinned, sensitive, inProfile, metadata };
const dates = { validAt, validUntil, validAtPrecision, validUntilPrecision, utcOffset, untilOffset };

export const factAndSpan = {
  fact: { id, subject, predicate, object, subjectEntityId, objectEntityId, ...labels, scope, recordedAt },
  span: { kind, ...dates, confidence, supersededBy, reason, invalidAt },
};

const FACT_IDS = sql.placeholder("factIds");
const TIME = sql`${sql.placeholder("time")}::text::timestamptz`;

function sourcesAsOf(asOf: SQL | null) {
  const { factId, messageId, episodeId, quote, text } = tellings;
  const order = [tellings.saidAt, tellings.sequence, tellings.position, tellings.text, tellings.id];
  const cited = sql`select ${tellings.id} from ${tellings} where ${and(isAnyOf(factId, FACT_IDS), isCited(tellings))}`;
  // Of the others, only the last sentence is shown.
  const lastWorded = subquery
    .select({ id: tellings.id })
    .from(tellings)
    .where(and(eq(factId, sql`listed.id`), isNotNull(text), tellingCounts({ asOf })))
    .orderBy(...order.map(desc))
    .limit(1);
  const shown = sql`array(${cited} union all select ${lastWorded} from unnest(${FACT_IDS}::uuid[]) listed (id))`;
  return subquery
    .select({ factId, messageId, episodeId, quote, text })
    .from(tellings)
    .where(and(sql`${tellings.id} = any(${shown})`, tellingCounts({ asOf })))
    .orderBy(...order);
}

const presentSources = preparedSelect("present_sources", sourcesAsOf(null));
const pastSources = preparedSelect("past_sources", sourcesAsOf(TIME));

/** Adds to each row the sources that count in this view. */
export async function withSources(db: Queryable, rows: FactAndSpan[], view: View): Promise<Fact[]> {
  if (rows.length === 0) return [];
  const factIds = rows.map((row) => row.fact.id);
  const told = await (view.asOf ? pastSources : presentSources)(db, { factIds, time: view.asOf?.toISOString() });
  const byFact = groupBy(told, (telling) => telling.factId);
  return rows.map((row) => toFact({ ...row, tellings: byFact.get(row.fact.id) ?? [] }, view.now));
}

const lastBelieved = preparedSelect(
  "last_believed",
  subquery
    .selectDistinctOn([spans.factId], factAndSpan)
    .from(spans)
    .innerJoin(facts, eq(facts.id, spans.factId))
    .where(isAnyOf(spans.factId, FACT_IDS))
    .orderBy(spans.factId, sql`${spans.replacedAt} desc nulls first`, desc(holdsAt(() => TIME)), desc(spans.validAt)),
);

/** These facts as they are believed now, or else as they last were. One that never had a span is left out. */
export async function loadFacts(db: Queryable, factIds: Iterable<string>, now: Date): Promise<Map<string, Fact>> {
  const ids = [...factIds];
  if (ids.length === 0) return new Map();
  const rows = await lastBelieved(db, { factIds: ids, time: now.toISOString() });
  return new Map((await withSources(db, rows, presentView(now))).map((fact) => [fact.factId, fact]));
}

/** For a fact that is known to have been believed at some time. */
export async function loadFact(db: Queryable, factId: string, now: Date): Promise<Fact> {
  const fact = (await loadFacts(db, [factId], now)).get(factId);
  if (!fact) throw new Error("A fact has no span.");
  return fact;
}
