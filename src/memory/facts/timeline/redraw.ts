import { and, eq, gte, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { defaultSettings } from "@/contract/settings/settings";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { facts, tellings } from "@/db/schema/facts";
import { projects } from "@/db/schema/projects";
import type { Change } from "@/memory/core/change-dataset";
import type { TellingRow } from "../rows";
import { drawTimeline, type FactTimeline } from "./draw-timeline";
import { loadEvidence } from "./load-evidence";
import { redrawComponent } from "./redraw-component";
import type { Redrawn } from "./store-spans";

/**
 * Brings the timeline up to date after the tellings or verdicts of these facts changed, and marks them for recall.
 * Every write to facts ends here. If all that changed is that tellings were `added`, say so: it is quicker.
 */
export async function redraw(change: Change, factIds: Iterable<string>, added?: TellingRow[]): Promise<Redrawn> {
  const { tx, datasetId, version } = change;
  const { drawnWith, minConfidence } = await thresholds(change);
  const touched = new Set(factIds);
  const namedCount = touched.size;
  for (const id of await crossingThreshold(change, drawnWith, minConfidence)) touched.add(id);
  for (const id of await learnExclusivity(change, touched, minConfidence)) touched.add(id);

  const onlyAdded = touched.size === namedCount && drawnWith === minConfidence ? added : undefined;
  const redrawn = await redrawComponent(change, touched, minConfidence, onlyAdded);
  await tx
    .update(facts)
    .set({ version })
    .where(and(isAnyOf(facts.id, [...touched, ...redrawn.changed]), sql`${facts.version} <> ${version}`));
  await tx
    .update(datasets)
    .set({ factsVersion: version, timelineConfidence: minConfidence })
    .where(eq(datasets.id, datasetId));
  return redrawn;
}

/** A fact's timeline as drawn, which unlike its stored spans still names a deleted successor. */
export async function timelineOf(change: Change, factId: string): Promise<FactTimeline | undefined> {
  const { minConfidence } = await thresholds(change);
  return drawTimeline({ ...(await loadEvidence(change, [factId])), minConfidence }).get(factId);
}

/** Tellings that are firm under one of two thresholds, and not under the other. */
export function isBetweenThresholds(a: number | PgColumn, b: number): SQL | undefined {
  return and(
    gte(tellings.confidence, sql`least(${a}::float8, ${b}::float8)`),
    lt(tellings.confidence, sql`greatest(${a}::float8, ${b}::float8)`),
  );
}

// Read under the lock: a request's settings may be older than the timeline, and a thread's are not the dataset's.
async function thresholds({ tx, datasetId }: Change): Promise<{ drawnWith: number; minConfidence: number }> {
  const [row] = await tx
    .select({ drawnWith: datasets.timelineConfidence, settings: projects.settings })
    .from(datasets)
    .innerJoin(projects, eq(projects.id, datasets.projectId))
    .where(eq(datasets.id, datasetId));
  const { retrievalMinConfidence } = { ...defaultSettings.semantic, ...row?.settings.semantic };
  return { drawnWith: row?.drawnWith ?? retrievalMinConfidence, minConfidence: retrievalMinConfidence };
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
