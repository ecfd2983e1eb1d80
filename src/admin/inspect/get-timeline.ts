import { and, desc, eq, or, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { id } from "@/contract/fields";
import { groupBy } from "@/contract/group-by";
import type { Belief, Lane, Timeline, TimelineInput } from "@/contract/inspect/timeline";
import { shownScope } from "@/contract/scope";
import { formatTime } from "@/contract/time";
import type { Database } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { facts, spans } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { readCursor, toPage } from "@/memory/core/cursor";
import { findDataset } from "@/memory/core/find-dataset";
import { factCondition } from "@/memory/facts/read/fact-filter";

/** How many values of a one-value predicate are drawn beside one that is on the page. */
const MOST_RIVALS = 12;
const MOST_BELIEFS = 2000;

const position = z.tuple([z.iso.datetime(), id]);

/** The facts without which these would make no sense: other values of the same thing, and what ended which. */
async function relatedTo(db: Database, factIds: string[]): Promise<string[]> {
  const rival = alias(facts, "rival");
  const rivalsOfOne = subquery
    .select({ id: rival.id })
    .from(rival)
    .where(and(eq(rival.datasetId, facts.datasetId), eq(rival.slot, facts.slot)))
    .orderBy(desc(rival.id))
    .limit(MOST_RIVALS)
    .as("rivals");
  const [rivals, links] = await Promise.all([
    db
      .selectDistinct({ id: rivalsOfOne.id })
      .from(facts)
      .crossJoinLateral(rivalsOfOne)
      .where(and(isAnyOf(facts.id, factIds), eq(facts.exclusive, true))),
    db
      .select({ ended: spans.factId, by: spans.supersededBy })
      .from(spans)
      .where(or(isAnyOf(spans.factId, factIds), isAnyOf(spans.supersededBy, factIds)))
      .limit(MOST_BELIEFS),
  ]);
  return [...rivals.map((row) => row.id), ...links.flatMap(({ ended, by }) => (by ? [ended, by] : []))];
}

function toBelief(span: typeof spans.$inferSelect, object: string): Belief {
  return {
    ...span,
    object,
    validAt: formatTime(span.validAt, span.utcOffset),
    validUntil: span.validUntil && formatTime(span.validUntil, span.utcOffset),
    recordedAt: formatTime(span.recordedAt),
    replacedAt: span.replacedAt && formatTime(span.replacedAt),
  };
}

async function lanesOf(db: Database, factIds: string[]): Promise<Lane[]> {
  const { subject, predicate, object, scope, slot } = facts;
  const rows = await db
    .select({ span: spans, fact: { subject, predicate, object, scope, slot } })
    .from(spans)
    .innerJoin(facts, eq(facts.id, spans.factId))
    .where(isAnyOf(spans.factId, new Set(factIds)))
    .orderBy(desc(spans.recordedAt), desc(spans.id))
    .limit(MOST_BELIEFS);
  return [...groupBy(rows, ({ fact }) => `${fact.slot}/${fact.scope}`)].flatMap(([key, inLane]) => {
    const beliefs = inLane.map(({ span, fact }) => toBelief(span, fact.object)).reverse();
    const fact = inLane[0]?.fact;
    return fact ? [{ ...fact, key, scope: shownScope(fact.scope), beliefs }] : [];
  });
}

/** Every belief, past and present, in a page of facts, the latest to begin first. A lane holds one thing's values. */
export async function getTimeline(ctx: Context, input: TimelineInput): Promise<Timeline> {
  const { db } = ctx;
  const before = readCursor(input.cursor, position);
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { lanes: [], now: formatTime(ctx.now()), nextCursor: null };
  const found = await db
    .selectDistinct({ validAt: spans.validAt, factId: spans.factId })
    .from(spans)
    .leftJoin(facts, eq(facts.id, spans.factId))
    .where(
      and(
        eq(spans.datasetId, dataset.id),
        await factCondition(db, dataset.id, input),
        before ? sql`(${spans.validAt}, ${spans.factId}) < (${before[0]}::timestamptz, ${before[1]})` : undefined,
      ),
    )
    .orderBy(desc(spans.validAt), desc(spans.factId))
    .limit(input.limit + 1);
  const { rows, nextCursor } = toPage(found, input.limit, (last) => [last.validAt, last.factId]);
  const factIds = rows.map((row) => row.factId);
  const lanes = await lanesOf(db, [...factIds, ...(await relatedTo(db, factIds))]);
  return { lanes, now: formatTime(ctx.now()), nextCursor };
}
