import { and, desc, eq, exists, max, min, not, or, type SQL, sql } from "drizzle-orm";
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
import { typedCondition } from "@/memory/facts/read/fact-filter";
import { timesOf } from "@/memory/facts/read/list-facts";
import { formatSpan } from "@/memory/facts/read/to-fact";
import { holds, isBelieved, momentOf, type View } from "@/memory/facts/visibility";

/** How many values of a one-value predicate are drawn beside one that is on the page. */
const MOST_RIVALS = 12;
const MOST_BELIEFS = 2000;

/** Whether the row held at the time asked about, and its place among those alike. */
const position = z.tuple([z.boolean(), z.iso.datetime(), id]);

function heldIn(view: View): SQL {
  return sql`(${isBelieved(view)} and ${holds(view)})`;
}

/** The facts without which these would make no sense: other values of the same thing, and what ended which. */
async function relatedTo(db: Database, factIds: string[], view: View): Promise<string[]> {
  const rival = alias(facts, "rival");
  const holding = subquery
    .select({ id: spans.id })
    .from(spans)
    .where(and(eq(spans.factId, rival.id), heldIn(view)));
  const rivalsOfOne = subquery
    .select({ id: rival.id })
    .from(rival)
    .where(and(eq(rival.datasetId, facts.datasetId), eq(rival.slot, facts.slot)))
    .orderBy(desc(exists(holding)), desc(rival.id))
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

interface BeliefRow {
  span: typeof spans.$inferSelect;
  fact: { object: string };
  holdsThen: boolean;
}

function toBelief({ span, fact: { object }, holdsThen }: BeliefRow, view: View): Belief {
  const at = view.validAt ? momentOf(view.validAt)(span.utcOffset) : Number(view.now);
  const otherwise = Number(span.validAt) > at ? "to come" : "over";
  return { ...formatSpan(span), object, standing: holdsThen ? "holds" : otherwise };
}

async function lanesOf(db: Database, factIds: string[], view: View): Promise<Lane[]> {
  const { subject, predicate, object, scope, slot } = facts;
  const rows = await db
    .select({
      span: spans,
      fact: { subject, predicate, object, scope, slot },
      holdsThen: sql<boolean>`${holds(view)}`,
    })
    .from(spans)
    .innerJoin(facts, eq(facts.id, spans.factId))
    .where(isAnyOf(spans.factId, new Set(factIds)))
    .orderBy(desc(spans.recordedAt), desc(spans.id))
    .limit(MOST_BELIEFS);
  return [...groupBy(rows, ({ fact }) => `${fact.slot}/${fact.scope}`)].flatMap(([key, inLane]) => {
    const beliefs = inLane.map((row) => toBelief(row, view)).reverse();
    const fact = inLane[0]?.fact;
    return fact ? [{ ...fact, key, scope: shownScope(fact.scope), beliefs }] : [];
  });
}

/**
 * Every belief, past and present, in a page of facts, the latest to begin first. With a time to ask about, the facts that
 * held then come before all others. A lane holds one thing's values.
 */
export async function getTimeline(ctx: Context, input: TimelineInput): Promise<Timeline> {
  const { db } = ctx;
  const { trueAt, knownAt, limit } = input;
  const before = readCursor(input.cursor, position);
  const dataset = await findDataset(ctx, input.dataset);
  const now = dataset ? (await timesOf(ctx, dataset.id, {})).now : ctx.now();
  const times = { now: formatTime(now), earliest: formatTime(now), latest: formatTime(now) };
  if (!dataset) return { lanes: [], ...times, nextCursor: null };
  const view = { asOf: knownAt ? new Date(knownAt) : null, now, validAt: trueAt };
  const ofDataset = eq(spans.datasetId, dataset.id);
  const matches = and(ofDataset, await typedCondition(db, dataset.id, input));

  async function read(held: boolean, which?: SQL): Promise<{ held: boolean; validAt: Date; factId: string }[]> {
    const follows =
      before?.[0] === held
        ? sql`(${spans.validAt}, ${spans.factId}) < (${before[1]}::timestamptz, ${before[2]})`
        : undefined;
    const found = await db
      .selectDistinct({ validAt: spans.validAt, factId: spans.factId })
      .from(spans)
      .leftJoin(facts, eq(facts.id, spans.factId))
      .where(and(matches, which, follows))
      .orderBy(desc(spans.validAt), desc(spans.factId))
      .limit(limit + 1);
    return found.map((row) => ({ ...row, held }));
  }
  const asksTime = Boolean(trueAt || knownAt);
  const held = asksTime && before?.[0] !== false ? await read(true, heldIn(view)) : [];
  const others = held.length > limit ? [] : await read(false, asksTime ? not(heldIn(view)) : undefined);
  const { rows, nextCursor } = toPage([...held, ...others], limit, (last) => [last.held, last.validAt, last.factId]);
  const factIds = rows.map((row) => row.factId);
  const lanes = await lanesOf(db, [...factIds, ...(await relatedTo(db, factIds, view))], view);
  const [starts] = await db
    .select({ first: min(spans.validAt), last: max(spans.validAt) })
    .from(spans)
    .where(ofDataset);
  if (starts?.first && starts.first < now) times.earliest = formatTime(starts.first);
  if (starts?.last && starts.last > now) times.latest = formatTime(starts.last);
  return { lanes, ...times, nextCursor };
}
