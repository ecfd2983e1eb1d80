import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { Settings } from "@/contract/settings/settings";
import { type Queryable, rowsOf } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { isAnyOf } from "@/db/many";
import { facts } from "@/db/schema/facts";
import type { Context, Services } from "@/memory/core/context";
import { factText, type Wording } from "@/memory/facts/claims/wording";
import { factColumns } from "@/memory/facts/rows";
import { isOwnFact } from "@/memory/facts/visibility";
import { cosine } from "@/memory/index/vector-index";
import type { Call } from "@/models/models";
import { isNotLoaded } from "@/models/waits";
import { MOST_CLOSE, NEAREST_FEW, type Nomination, type Nominee, nominate } from "./nominate";

/** The vectors of a batch, all of one model. */
export interface Vectors {
  model: string;
  of(claim: Wording): Float32Array | undefined;
}

export interface CandidateSearch {
  datasetId: string;
  batch: Nominee[];
  vectors: Vectors | null;
  settings: Settings;
}

/** How many stored facts a batch is compared with: those alike in vector, object or predicate, then the newest. */
const POOL_SIZE = 2000;

export async function findCandidates(db: Queryable, search: CandidateSearch): Promise<Nomination[]> {
  const { batch, vectors, settings } = search;
  if (batch.length === 0) return [];
  const keys = (key: "subjectKey" | "scope" | "objectKey" | "slot"): Set<string> =>
    new Set(batch.map((fact) => fact[key]));
  const inBatch = new Map(batch.map((fact) => [fact.id, vectors?.of(fact)]));
  const comparable = and(
    eq(facts.datasetId, search.datasetId),
    isOwnFact,
    sql`not ${isAnyOf(facts.id, inBatch.keys())}`,
  );

  const near = vectors ? await nearestByVector(db, comparable, batch, vectors) : [];
  const nearIds = near.map((row) => row.otherId);
  const known = await db
    .select(factColumns)
    .from(facts)
    .where(and(comparable, isAnyOf(facts.subjectKey, keys("subjectKey")), isAnyOf(facts.scope, keys("scope"))))
    .orderBy(
      desc(sql`(${isAnyOf(facts.id, nearIds)} or ${isAnyOf(facts.objectKey, keys("objectKey"))})`),
      desc(sql`(${isAnyOf(facts.slot, keys("slot"))} and not ${facts.exclusive})`),
      desc(facts.id),
    )
    .limit(POOL_SIZE + near.length);

  const cosines = new Map(batch.map((fact) => [fact.id, new Map<string, number>()]));
  for (const { id, otherId, cosine } of near) cosines.get(id)?.set(otherId, cosine);
  function cosineOf(fact: Nominee, other: Nominee): number {
    const [a, b] = [inBatch.get(fact.id), inBatch.get(other.id)];
    return cosines.get(fact.id)?.get(other.id) ?? (a && b ? cosine(a, b) : 0);
  }
  return nominate(batch, known, cosineOf, settings);
}

function nearestByVector(
  db: Queryable,
  comparable: SQL | undefined,
  batch: Nominee[],
  vectors: Vectors,
): Promise<{ id: string; otherId: string; cosine: number }[]> {
  const probes = batch.flatMap((fact) => {
    const vector = vectors.of(fact);
    return vector ? [{ id: fact.id, subject: fact.subjectKey, scope: fact.scope, vector: `[${vector}]` }] : [];
  });
  return rowsOf(
    db,
    sql`select probe.id, near.id as "otherId", near.cosine
      from json_to_recordset(${JSON.stringify(probes)}::text::json)
        as probe(id uuid, subject text, scope text, vector halfvec)
      cross join lateral (
        select ${facts.id}, 1 - (${facts.embedding} <=> probe.vector) as cosine from ${facts}
        where ${comparable} and ${facts.subjectKey} = probe.subject and ${facts.scope} = probe.scope
          and ${facts.embeddingModel} = ${vectors.model} and ${facts.embedding} is not null
        order by cosine desc limit ${MOST_CLOSE + NEAREST_FEW}
      ) near`,
  );
}

const DEADLINE_MS = 20_000;

/** Null with no embedder, or one that fails or is late: slots and keywords then nominate alone. */
export async function embedClaims(services: Services, claims: Wording[], call: Call): Promise<Vectors | null> {
  const { embedder } = services.models;
  if (!embedder || claims.length === 0) return null;
  const texts = claims.map(factText);
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const abortSignal = call.abortSignal ? AbortSignal.any([call.abortSignal, deadline]) : deadline;
  try {
    const { projectId, datasetId } = call;
    const vectors = await embedder.embed(texts, "document", { projectId, datasetId, purpose: "embed", abortSignal });
    const byText = new Map(texts.map((text, index) => [text, vectors[index]]));
    return { model: embedder.name, of: (claim) => byText.get(factText(claim)) };
  } catch (error) {
    call.abortSignal?.throwIfAborted();
    if (isNotLoaded(error)) return null;
    services.log.warn({ error: describeError(error) }, "New facts could not be embedded, so keywords nominate alone.");
    return null;
  }
}

/** The vectors that these facts already have, of the present model. */
export function storedVectors({ models: { embedder } }: Context, batch: (typeof facts.$inferSelect)[]): Vectors | null {
  if (!embedder) return null;
  const embedded = batch.filter((fact) => fact.embeddingModel === embedder.name);
  const byText = new Map(embedded.map((fact) => [factText(fact), fact.embedding]));
  return { model: embedder.name, of: (claim) => byText.get(factText(claim)) ?? undefined };
}
