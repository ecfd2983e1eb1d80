import { and, eq, exists, gte, isNull, lt, ne, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { defaultSettings } from "@/contract/settings/settings";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { facts, tellings } from "@/db/schema/facts";
import { projects } from "@/db/schema/projects";
import { type Change, changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { reachable } from "@/memory/core/find-dataset";
import type { TellingRow } from "../rows";
import { computeTimeline, type FactTimeline } from "./compute-timeline";
import { loadEvidence, type StoredEvidence } from "./load-evidence";
import { bySaidOrder, isPlan } from "./said-order";
import { isStoredAs, loadSpans, type Recomputed, type StoredSpan, storeSpans } from "./store-spans";

/**
 * Brings the timeline up to date after the tellings or verdicts of these facts changed, and marks them for recall.
 * Every write to facts ends here. If all that changed is that tellings were `added`, say so: it is quicker.
 */
export async function recomputeTimeline(
  change: Change,
  factIds: Iterable<string>,
  added?: TellingRow[],
): Promise<Recomputed> {
  const { tx, datasetId, version } = change;
  const { computedWith, minConfidence } = await thresholds(change);
  const touched = new Set(factIds);
  const namedCount = touched.size;
  for (const id of await crossingThreshold(change, computedWith, minConfidence)) touched.add(id);
  for (const id of await learnExclusivity(change, touched, minConfidence)) touched.add(id);

  const onlyAdded = touched.size === namedCount && computedWith === minConfidence ? added : undefined;
  const recomputed = await recomputeComponent(change, touched, minConfidence, onlyAdded);
  await tx
    .update(facts)
    .set({ version })
    .where(and(isAnyOf(facts.id, [...touched, ...recomputed.changed]), sql`${facts.version} <> ${version}`));
  await tx
    .update(datasets)
    .set({ factsVersion: version, timelineConfidence: minConfidence })
    .where(eq(datasets.id, datasetId));
  return recomputed;
}

/** A fact's timeline as drawn, which unlike its stored spans still names a deleted successor. */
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

// Read under the lock: a request's settings may be older than the timeline, and a thread's are not the dataset's.
async function thresholds({ tx, datasetId }: Change): Promise<{ computedWith: number; minConfidence: number }> {
  const [row] = await tx
    .select({ computedWith: datasets.timelineConfidence, settings: projects.settings })
    .from(datasets)
    .innerJoin(projects, eq(projects.id, datasets.projectId))
    .where(eq(datasets.id, datasetId));
  const { retrievalMinConfidence } = { ...defaultSettings.semantic, ...row?.settings.semantic };
  return { computedWith: row?.computedWith ?? retrievalMinConfidence, minConfidence: retrievalMinConfidence };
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

/** A predicate holds one value at a time while any firm telling in the dataset says so. Returns the facts that changed. */
async function learnExclusivity(change: Change, factIds: Set<string>, minConfidence: number): Promise<string[]> {
  const { tx, datasetId, version } = change;
  const touched = tx
    .selectDistinct({ key: facts.predicateKey })
    .from(facts)
    .where(isAnyOf(facts.id, factIds))
    .as("touched");
  const saidSo = tx
    .select({ id: tellings.id })
    .from(tellings)
    .where(
      and(
        eq(tellings.datasetId, datasetId),
        eq(tellings.exclusiveKey, touched.key),
        isNull(tellings.withdrawnAt),
        gte(tellings.confidence, minConfidence),
      ),
    )
    .limit(1)
    .as("said_so");
  const predicates = await tx
    .select({ key: touched.key, exclusive: sql<boolean>`${saidSo.id} is not null` })
    .from(touched)
    .leftJoinLateral(saidSo, sql`true`);

  const changed: string[] = [];
  for (const exclusive of [true, false]) {
    const keys = predicates.filter((predicate) => predicate.exclusive === exclusive).map(({ key }) => key);
    if (keys.length === 0) continue;
    const rows = await tx
      .update(facts)
      .set({ exclusive, version })
      .where(and(eq(facts.datasetId, datasetId), isAnyOf(facts.predicateKey, keys), eq(facts.exclusive, !exclusive)))
      .returning({ id: facts.id });
    for (const { id } of rows) changed.push(id);
  }
  return changed;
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
  const evidence = await loadEvidence(change, factIds, added && earliestTimeIn(added));
  const stored = await loadSpans(change, evidence.claims);
  if (added && evidence.partial && !suffices(evidence, added, stored, minConfidence)) {
    return recomputeComponent(change, factIds, minConfidence);
  }
  return storeSpans(change, evidence.claims, computeTimeline({ ...evidence, minConfidence }), stored);
}

function earliestTimeIn(added: TellingRow[]): Date {
  const times = added.flatMap(({ saidAt, validAt, validUntil }) => [saidAt, validAt ?? saidAt, validUntil ?? saidAt]);
  return new Date(times.reduce((earliest, time) => Math.min(earliest, Number(time)), Infinity));
}

/**
 * Part of the evidence is enough if it alone draws the stored spans, and the added tellings are applied on top of
 * those: they are the last said, and make no hesitant fact firm. A plan may have been called off by what is left out.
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
  for (const { id } of stale) await unlessForgotten(changeDataset(ctx, id, (change) => recomputeTimeline(change, [])));
}
