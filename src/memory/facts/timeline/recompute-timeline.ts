import { and, eq, exists, gte, isNull, lt, ne, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { defaultSettings } from "@/contract/settings/settings";
import { NO_VECTOR } from "@/db/columns";
import { isAnyOf } from "@/db/many";
import { opaque, preparedSelect, preparedStatement } from "@/db/prepared";
import { datasets } from "@/db/schema/datasets";
import { facts, tellings } from "@/db/schema/facts";
import { projects } from "@/db/schema/projects";
import { subquery } from "@/db/subquery";
import { type Change, changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Context, Services } from "@/memory/core/context";
import { reachable } from "@/memory/core/find-dataset";
import { searchWords } from "../claims/wording";
import type { TellingRow } from "../rows";
import { computeTimeline, type FactTimeline } from "./compute-timeline";
import { loadEvidence, type StoredEvidence } from "./load-evidence";
import { findRepeats } from "./repeats";
import { bySaidOrder, isPlan } from "./said-order";
import { isStoredAs, loadSpans, type Recomputed, type StoredSpan, storeSpans } from "./store-spans";

const param = sql.placeholder;

const markChanged = preparedStatement(
  "mark_facts_changed",
  sql`with marked as (
      update ${facts} set version = ${param("version")}
      where id = any(${opaque("factIds", "uuid[]")}::uuid[]) and version <> ${param("version")})
    update ${datasets}
    set facts_version = ${param("version")}, timeline_confidence = ${param("minConfidence")}, stale_timeline = false
    where id = ${param("datasetId")}`,
);

/**
 * Brings the timeline up to date after the tellings or verdicts of these facts changed, and marks them for recall.
 * Every write to facts ends here. If all that changed is that tellings were `added`, say so: it is quicker.
 */
export async function recomputeTimeline(
  change: Change,
  factIds: Iterable<string>,
  added?: { tellings: TellingRow[]; toOlderFacts: boolean },
): Promise<Recomputed> {
  const { tx, datasetId, version } = change;
  const { computedWith, minConfidence, isStale } = await thresholds(change);
  const touched = new Set(factIds);
  const namedCount = touched.size;
  for (const id of await crossingThreshold(change, computedWith, minConfidence)) touched.add(id);
  for (const id of isStale ? await oneValueFacts(change) : []) touched.add(id);
  for (const id of await learnExclusivity(change, touched, minConfidence)) touched.add(id);

  const onlyAdded = touched.size === namedCount && computedWith === minConfidence ? added?.tellings : undefined;
  const repeated =
    onlyAdded && added?.toOlderFacts ? await findRepeats(change, onlyAdded, minConfidence) : new Map<string, null>();
  for (const [id, text] of repeated) if (text !== null) await storeText(change, id, text);
  const others = new Set([...touched].filter((id) => !repeated.has(id)));
  const addedToOthers = onlyAdded?.filter(({ factId }) => others.has(factId));
  const recomputed = await recomputeComponent(change, others, minConfidence, addedToOthers);
  change.emit({ type: "facts.changed", factIds: [...touched, ...recomputed.changed] });
  await markChanged(tx, { datasetId, version, minConfidence, factIds: [...touched, ...recomputed.changed] });
  return recomputed;
}

/** A fact's timeline, freshly computed. Unlike its stored spans, it still names a deleted successor. */
export async function timelineOf(change: Change, factId: string): Promise<FactTimeline | undefined> {
  const { minConfidence } = await thresholds(change);
  return computeTimeline({ ...(await loadEvidence(change, [factId])), minConfidence }).get(factId);
}

/** Tellings that are firm under one of two thresholds, and not under the other. */
export function isBetweenThresholds(a: number | PgColumn, b: number): SQL | undefined {
  return and(
    gte(tellings.confidence, sql`least(${a}::float8, ${b}::float8)`),
    lt(tellings.confidence, sql`greatest(${a}::float8, ${b}::float8)`),
  );
}

const timelineSettings = preparedSelect(
  "timeline_settings",
  subquery
    .select({ computedWith: datasets.timelineConfidence, isStale: datasets.staleTimeline, settings: projects.settings })
    .from(datasets)
    .innerJoin(projects, eq(projects.id, datasets.projectId))
    .where(eq(datasets.id, param("datasetId"))),
);

// Read under the lock: a request's settings may be older than the timeline, and a thread's are not the dataset's.
async function thresholds({
  tx,
  datasetId,
}: Change): Promise<{ computedWith: number; minConfidence: number; isStale: boolean }> {
  const [row] = await timelineSettings(tx, { datasetId });
  const { retrievalMinConfidence } = { ...defaultSettings.semantic, ...row?.settings.semantic };
  const computedWith = row?.computedWith ?? retrievalMinConfidence;
  return { computedWith, minConfidence: retrievalMinConfidence, isStale: row?.isStale ?? false };
}

async function oneValueFacts({ tx, datasetId }: Change): Promise<string[]> {
  const rows = await tx
    .select({ id: facts.id })
    .from(facts)
    .where(and(eq(facts.datasetId, datasetId), eq(facts.exclusive, true)));
  return rows.map(({ id }) => id);
}

async function crossingThreshold({ tx, datasetId }: Change, before: number, after: number): Promise<string[]> {
  if (before === after) return [];
  const crossing = await tx
    .selectDistinct({ id: facts.id })
    .from(facts)
    .innerJoin(tellings, eq(tellings.factId, facts.id))
    .where(and(eq(facts.datasetId, datasetId), isBetweenThresholds(before, after)));
  return crossing.map((fact) => fact.id);
}

const markExclusive = preparedStatement<{ id: string }>(
  "mark_exclusive",
  sql`with slots as materialized (
      select slot, scope, exists (
        select from tellings join facts told on told.id = tellings.fact_id
        where tellings.dataset_id = ${param("datasetId")} and tellings.exclusive_key = touched.predicate_key
          and tellings.withdrawn_at is null and tellings.confidence >= ${param("minConfidence")}
          and told.dataset_id = ${param("datasetId")} and told.slot = touched.slot and told.scope = touched.scope
      ) as exclusive
      from (select distinct slot, scope, predicate_key from facts where ${isAnyOf(facts.id, param("factIds"))}) touched)
    update facts set exclusive = slots.exclusive, version = ${param("version")} from slots
    where facts.dataset_id = ${param("datasetId")} and facts.slot = slots.slot and facts.scope = slots.scope
      and facts.exclusive = not slots.exclusive
    returning facts.id`,
  { takesKeys: true },
);

/**
 * Updates `facts.exclusive`. A slot has one value at a time, within a scope, for as long as a firm telling there says
 * so. Returns the facts whose flag changed.
 */
async function learnExclusivity(change: Change, factIds: Set<string>, minConfidence: number): Promise<string[]> {
  const { tx, datasetId, version } = change;
  const changed = await markExclusive(tx, { datasetId, version, minConfidence, factIds: [...factIds] });
  return changed.map(({ id }) => id);
}

/**
 * Recomputes these facts and all that they can conflict with. Adding the newest value to a long slot first tries without
 * the values that are over, so that the cost of a write does not grow with all that came before it.
 */
async function recomputeComponent(
  change: Change,
  factIds: Set<string>,
  minConfidence: number,
  added?: TellingRow[],
): Promise<Recomputed> {
  if (factIds.size === 0) return { changed: new Set(), superseded: new Set(), retired: new Set() };
  const evidence = await loadEvidence(change, factIds, added && earliestTimeIn(added));
  const stored = await loadSpans(change, evidence.claims);
  if (added && evidence.partial && !suffices(evidence, added, stored, minConfidence)) {
    return recomputeComponent(change, factIds, minConfidence);
  }
  const timeline = computeTimeline({ ...evidence, minConfidence });
  const recomputed = await storeSpans(change, evidence.claims, timeline, stored);
  for (const { id, text } of evidence.claims) {
    const latest = timeline.get(id)?.text;
    if (latest === undefined || latest === text) continue;
    await storeText(change, id, latest);
    recomputed.changed.add(id);
  }
  return recomputed;
}

export async function storeText({ tx, wake }: Change, factId: string, text: string | null): Promise<void> {
  const { subject, predicate, object } = facts;
  const isLive = and(eq(facts.id, factId), isNull(facts.deletedAt));
  const [wording] = await tx.select({ subject, predicate, object }).from(facts).where(isLive);
  if (!wording) return;
  await tx
    .update(facts)
    .set({ text, words: searchWords(wording, text), ...NO_VECTOR })
    .where(isLive);
  wake({ kind: "embeddings" });
}

function earliestTimeIn(added: TellingRow[]): Date {
  const times = added.flatMap(({ saidAt, validAt, validUntil }) => [saidAt, validAt ?? saidAt, validUntil ?? saidAt]);
  return new Date(times.reduce((earliest, time) => Math.min(earliest, Number(time)), Infinity));
}

/**
 * Whether partial evidence gives the same result as all of it. It does if:
 *
 * - without the added tellings, it reproduces the stored spans;
 * - the added tellings are the last said, and make no low-confidence fact firm;
 * - it holds no earlier plan, which something that was left out might have called off.
 */
function suffices(evidence: StoredEvidence, added: TellingRow[], stored: StoredSpan[], minConfidence: number): boolean {
  const addedIds = new Set(added.map((telling) => telling.id));
  const inOrder = evidence.tellings.toSorted(bySaidOrder);
  const earlier = inOrder.slice(0, -added.length);
  if (earlier.some((telling) => addedIds.has(telling.id) || isPlan(telling))) return false;
  const before = computeTimeline({ ...evidence, tellings: earlier, minConfidence });
  const wasHesitant = ({ factId }: TellingRow): boolean => (before.get(factId)?.confidence ?? 1) < minConfidence;
  return !added.some(wasHesitant) && isStoredAs(evidence.claims, before, stored);
}

/** Recomputes the timelines that a new `retrievalMinConfidence` changes. One that this misses is recomputed by its next write. */
export async function applyMinConfidence(ctx: Context): Promise<void> {
  const minConfidence = ctx.access.settings.semantic.retrievalMinConfidence;
  const crossing = ctx.db
    .select({ id: facts.id })
    .from(facts)
    .innerJoin(tellings, eq(tellings.factId, facts.id))
    .where(and(eq(facts.datasetId, datasets.id), isBetweenThresholds(datasets.timelineConfidence, minConfidence)));
  const stale = await ctx.db
    .select({ id: datasets.id })
    .from(datasets)
    .where(and(reachable(ctx), ne(datasets.timelineConfidence, minConfidence), exists(crossing)));
  await recomputeEach(ctx, stale);
}

/**
 * Recomputes the timelines that are marked as stale. The migration from format 1 marks them, because there one
 * subject's `exclusive` could retire another subject's facts. Start-up calls it.
 */
export async function recomputeStaleTimelines(services: Services): Promise<void> {
  const stale = await services.db.select({ id: datasets.id }).from(datasets).where(sql`${datasets.staleTimeline}`);
  await recomputeEach(services, stale);
}

/** With no facts named, `recomputeTimeline` finds those that a new threshold or a stale mark concerns. */
async function recomputeEach(services: Services, stale: { id: string }[]): Promise<void> {
  for (const { id } of stale) {
    await unlessForgotten(changeDataset(services, id, (change) => recomputeTimeline(change, [])));
  }
}
