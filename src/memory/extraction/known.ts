import { and, count, desc, eq, isNotNull, isNull, sql } from "drizzle-orm";
import { toSql } from "pgvector";
import { describeError } from "@/db/describe-error";
import { entities, facts } from "@/db/schema/facts";
import { wordsOf } from "@/memory/core/text/keywords";
import type { Attempt } from "@/memory/episodes/attempt";
import { isNotLoaded } from "@/models/waits";
import type { ExtractionInput } from "./extraction-prompt";

const MOST_OFFERED = 40;
/** How many of a dataset's newest entities are compared by name, and by vector. */
const NAMES_COMPARED = 20_000;
const VECTORS_COMPARED = 2000;
const MOST_PHRASES = 32;
/** The share of a name's words that the messages must hold: "Tesla" brings up "Tesla Model 3". */
const LEAST_SHARE = 1 / 3;
const CAPITALISED = /\p{Lu}[\p{L}\p{N}]{1,40}(?: [\p{Lu}\p{N}][\p{L}\p{N}]{0,40}){0,4}/gu;

type KnownEntity = ExtractionInput["entities"][number];

/** The dataset's most used predicates. A model that reuses one puts a new value where the old one is looked for. */
export function knownPredicates({ ctx, episode }: Attempt): Promise<ExtractionInput["predicates"]> {
  return ctx.db
    .select({ predicate: facts.predicate, oneValue: sql<boolean>`bool_or(${facts.exclusive})` })
    .from(facts)
    .where(and(eq(facts.datasetId, episode.datasetId), isNull(facts.deletedAt)))
    .groupBy(facts.predicate)
    .orderBy(desc(sql`bool_or(${facts.exclusive})`), desc(count()), facts.predicate)
    .limit(MOST_OFFERED);
}

/** The known entities that `text` may mean. They are only offered: the model merges one by using its name. */
export async function knownEntities(attempt: Attempt, text: string): Promise<KnownEntity[]> {
  const all = await attempt.ctx.db
    .select({ id: entities.id, name: entities.name, type: entities.type })
    .from(entities)
    .where(and(eq(entities.datasetId, attempt.episode.datasetId), isNull(entities.mergedInto)))
    .orderBy(desc(entities.id))
    .limit(NAMES_COMPARED);
  if (all.length === 0) return [];
  const near = await nearEntityIds(attempt, text);
  const said = new Set(wordsOf(text));
  const shareSaid = (name: string): number => {
    const words = wordsOf(name);
    return words.filter((word) => said.has(word)).length / words.length;
  };
  return all
    .map((entity) => ({ ...entity, score: near.has(entity.id) ? 1 : shareSaid(entity.name) }))
    .filter(({ score }) => score >= LEAST_SHARE)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_OFFERED)
    .map(({ name, type }) => ({ name, type }));
}

/** Entities whose vector is within `entityResolutionThreshold` of a name in the text, such as "NYC" for New York. */
async function nearEntityIds(attempt: Attempt, text: string): Promise<Set<string>> {
  const { ctx, episode, settings } = attempt;
  const { embedder } = ctx.models;
  const phrases = namesIn(text);
  if (!embedder || phrases.length === 0) return new Set();
  const vectors = await embedder.embed(phrases, "document", attempt.call("embed")).catch((error: unknown) => {
    if (isNotLoaded(error)) return [];
    ctx.log.warn({ episodeId: episode.id, error: describeError(error) }, "Known entities were matched by name alone.");
    return [];
  });
  if (vectors.length === 0) return new Set();

  // The limit also keeps Postgres from measuring a vector of another model, which may differ in size.
  const comparable = ctx.db
    .select({ id: entities.id, embedding: entities.embedding })
    .from(entities)
    .where(
      and(
        eq(entities.embeddingModel, embedder.name),
        eq(entities.datasetId, episode.datasetId),
        isNotNull(entities.embedding),
      ),
    )
    .orderBy(desc(entities.id))
    .limit(VECTORS_COMPARED)
    .as("comparable");
  const distances = vectors.map((vector) => sql`${comparable.embedding} <=> ${toSql(Array.from(vector))}::halfvec`);
  const near = await ctx.db
    .select({ id: comparable.id })
    .from(comparable)
    .where(sql`1 - least(${sql.join(distances, sql`, `)}) >= ${settings.semantic.entityResolutionThreshold}`);
  return new Set(near.map(({ id }) => id));
}

/** Runs of capitalised words. Those inside a sentence come first, as any word may open one. */
function namesIn(text: string): string[] {
  const matches = Array.from(text.matchAll(CAPITALISED));
  const inSentence = matches.filter(({ index }) => /[\p{L},] $/u.test(text.slice(Math.max(index - 2, 0), index)));
  return [...new Set([...inSentence, ...matches].map(([phrase]) => phrase))].slice(0, MOST_PHRASES);
}
