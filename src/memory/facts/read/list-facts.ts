import { and, desc, eq, not, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { FactPage, ListFactsInput } from "@/contract/fact-reads";
import { id, time } from "@/contract/fields";
import { groupBy } from "@/contract/group-by";
import { visibleScopes } from "@/contract/scope";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { facts, spans } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { countRows, readCursor, toPage } from "@/memory/core/cursor";
import { findDataset } from "@/memory/core/find-dataset";
import type { SpanRow } from "../rows";
import {
  hasNearerValue,
  holds,
  isBelieved,
  momentOf,
  type ScopedFact,
  standsForFact,
  tellingCounts,
  type View,
} from "../visibility";
import { factCondition } from "./fact-filter";
import { type FactAndSpan, factAndSpan, withSources } from "./load-facts";

/** Later pages read the timeline as the first one did, so a fact whose dates change meanwhile still comes once. */
const position = z.object({ asOf: time, now: time, validAt: z.iso.datetime(), factId: id });

export async function listFacts(ctx: Context, input: ListFactsInput): Promise<FactPage> {
  const { rows: _rows, ...page } = await readFactPage(ctx, input);
  return page;
}

/** One row for each fact, the latest to begin first. */
export async function readFactPage(ctx: Context, input: ListFactsInput): Promise<FactPage & { rows: FactAndSpan[] }> {
  const after = readCursor(input.cursor, position);
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { facts: [], rows: [], total: 0, nextCursor: null };
  const times = after
    ? { asOf: new Date(after.asOf), now: new Date(after.now) }
    : await timesOf(ctx, dataset.id, input);
  const view = { ...times, validAt: input.validAt };
  const onlyHolding = !input.includeInvalidated || input.validAt !== undefined;

  const matches = and(
    eq(spans.datasetId, dataset.id),
    onlyHolding ? and(isBelieved(view), holds(view)) : standsForFact(view),
    await factCondition(ctx.db, dataset.id, input, tellingCounts(view)),
    input.scope ? isAnyOf(facts.scope, visibleScopes(input.scope)) : undefined,
    input.scope && !input.includeInvalidated ? await hasNoNearerValue(ctx, dataset.id, input.scope, view) : undefined,
  );
  const { found, total } = await readFactRows(ctx.db, matches, after, input);
  const page = toPage(found, input.limit, ({ fact, span }) => ({ ...times, validAt: span.validAt, factId: fact.id }));
  return { ...page, facts: await withSources(ctx.db, page.rows, view), total };
}

/** The dataset's own clock may run ahead of this instance's, and what was just written must be listed. */
export async function timesOf(ctx: Context, datasetId: string, { asOf }: { asOf?: string }): Promise<View> {
  const [dataset] = await ctx.db.select({ at: datasets.changedAt }).from(datasets).where(eq(datasets.id, datasetId));
  const changedAt = Number(dataset?.at ?? 0);
  if (asOf) return { asOf: new Date(Math.min(Date.parse(asOf), changedAt)), now: new Date(asOf) };
  return { asOf: new Date(changedAt), now: new Date(Math.max(ctx.now().getTime(), changedAt)) };
}

/**
 * A condition that leaves out the facts which a nearer scope hides. They are found in memory, because an anti-join
 * takes quadratic time whenever the planner has no statistics.
 */
async function hasNoNearerValue(ctx: Context, datasetId: string, scope: string, view: View): Promise<SQL> {
  const scopes = visibleScopes(scope);
  const { id, slot, objectKey, exclusive } = facts;
  const fact = { id, slot, objectKey, exclusive, scope: facts.scope };
  const ofDataset = eq(facts.datasetId, datasetId);
  const scoped = await ctx.db
    .select({ fact, span: spans })
    .from(facts)
    .innerJoin(spans, eq(spans.factId, facts.id))
    .where(and(ofDataset, isAnyOf(facts.scope, scopes.slice(1)), isBelieved(view)));
  const nearer = groupBy(
    scoped.map((row) => ({ ...row.fact, spans: [inMilliseconds(row.span)] })),
    (other) => other.slot,
  );
  const outer = await ctx.db
    .select(fact)
    .from(facts)
    .where(and(ofDataset, isAnyOf(slot, nearer.keys()), isAnyOf(facts.scope, scopes.slice(0, -1))));
  const scopedView = {
    asOf: view.asOf?.getTime() ?? Infinity,
    now: view.now.getTime(),
    validAt: view.validAt ? momentOf(view.validAt) : null,
    minConfidence: ctx.access.settings.semantic.retrievalMinConfidence,
    scopes,
  };
  const hidden = outer
    .filter((one) => hasNearerValue(one, nearer.get(one.slot) ?? [], scopedView))
    .map((one) => one.id);
  return not(isAnyOf(id, hidden));
}

function inMilliseconds(span: SpanRow): ScopedFact["spans"][number] {
  return {
    ...span,
    untilOffset: span.untilOffset ?? span.utcOffset,
    validAt: span.validAt.getTime(),
    validUntil: span.validUntil?.getTime() ?? null,
    invalidAt: span.invalidAt?.getTime() ?? null,
    recordedAt: span.recordedAt.getTime(),
    replacedAt: span.replacedAt?.getTime() ?? null,
  };
}

/** The matching facts that follow a position, newest first and one more than a page, and how many match in all. */
export async function readFactRows(
  db: Queryable,
  matches: SQL | undefined,
  after: { validAt: string; factId: string } | null | undefined,
  { limit, countUpTo }: { limit: number; countUpTo?: number },
): Promise<{ found: (FactAndSpan & { replacedAt: Date | null })[]; total: number }> {
  const follows = after && sql`(${spans.validAt}, ${spans.factId}) < (${after.validAt}::timestamptz, ${after.factId})`;
  const [found, total] = await Promise.all([
    db
      .select({ ...factAndSpan, replacedAt: spans.replacedAt })
      .from(spans)
      .innerJoin(facts, eq(facts.id, spans.factId))
      .where(and(matches, follows ?? undefined))
      .orderBy(desc(spans.validAt), desc(spans.factId))
      .limit(limit + 1),
    // Postgres skips a left join that no condition needs.
    countRows(
      db,
      db.select({ one: sql`1` }).from(spans).leftJoin(facts, eq(facts.id, spans.factId)).where(matches).$dynamic(),
      countUpTo,
    ),
  ]);
  return { found, total };
}
