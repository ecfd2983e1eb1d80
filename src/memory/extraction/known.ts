import { and, desc, eq, isNotNull, or, type SQL, sql } from "drizzle-orm";
import type { FactKind } from "@/contract/facts";
import { groupBy } from "@/contract/group-by";
import { visibleScopes } from "@/contract/scope";
import { truncate } from "@/contract/text";
import { halfvecText } from "@/db/columns";
import { type Queryable, rowsOf } from "@/db/database";
import { describeError } from "@/db/describe-error";
import { isAnyOf } from "@/db/many";
import { entities, facts, spans } from "@/db/schema/facts";
import { wordsOf } from "@/memory/core/text/keywords";
import type { Attempt } from "@/memory/episodes/attempt";
import { termsOf } from "@/memory/facts/claims/terms";
import { type FactRow, factColumns, type SpanRow } from "@/memory/facts/rows";
import { presentView, standsForFact } from "@/memory/facts/visibility";
import { isNotLoaded } from "@/models/waits";

const MOST_OFFERED = 40;
/** How many of a dataset's newest entities are compared by name, and by vector. */
const NAMES_COMPARED = 20_000;
const VECTORS_COMPARED = 2000;
const MOST_PHRASES = 32;
/** The share of a name's words that the messages must hold: "Tesla" brings up "Tesla Model 3". */
const LEAST_SHARE = 1 / 3;
const CAPITALISED = /\p{Lu}[\p{L}\p{N}]{1,40}(?: [\p{Lu}\p{N}][\p{L}\p{N}]{0,40}){0,4}/gu;

/** How many facts extraction is shown: this many, and one more for each message, up to the most. */
const USUAL_FACTS = 24;
const MOST_FACTS = 80;
/** How many facts are scored: those near by vector or keyword, and then the newest. */
const FACTS_COMPARED = 2000;
const MOST_TERMS = 200;
const MOST_PROBES = 32;
const PROBE_CHARS = 1000;
const NEAREST_TO_PROBE = 6;

export interface KnownEntity {
  name: string;
  type: string;
  aliases?: string[];
}

/** A stored fact, with the span that holds or else its latest. */
export interface KnownFact extends FactRow {
  kind: FactKind;
  span: SpanRow;
}

export async function loadKnownFacts(
  db: Queryable,
  which: SQL | undefined,
  now: Date,
  order: SQL[] = [],
): Promise<KnownFact[]> {
  const rows = await db
    .select({ fact: factColumns, span: spans })
    .from(facts)
    .innerJoin(spans, eq(spans.factId, facts.id))
    .where(and(which, standsForFact(presentView(now))))
    .orderBy(...order, desc(facts.id))
    .limit(FACTS_COMPARED);
  return rows.map(({ fact, span }) => ({ ...fact, kind: span.kind, span }));
}

/** Whether something said at this time could still end a fact. */
export function isOpenAt({ kind, span: { validAt, validUntil } }: KnownFact, at: Date): boolean {
  return kind !== "event" && (validUntil === null || (validUntil > at && validUntil > validAt));
}

/**
 * The facts that messages may bear on, the likeliest first. A change need not name what it outdates ("I started eating
 * fish again"), so all open facts are offered while they are few. An event or an ended fact must be named.
 */
export async function knownFacts(attempt: Attempt, texts: string[], at: Date): Promise<KnownFact[]> {
  const { ctx, episode } = attempt;
  const visible = and(eq(facts.datasetId, episode.datasetId), isAnyOf(facts.scope, visibleScopes(episode.scope)));
  const most = Math.min(USUAL_FACTS + texts.length, MOST_FACTS);
  const said = new Set(texts.flatMap(termsOf));
  const some = ctx.db.select({ id: facts.id }).from(facts).where(visible).limit(FACTS_COMPARED);
  const fit = (await ctx.db.$count(some.as("some"))) < FACTS_COMPARED;
  const all = fit ? await loadKnownFacts(ctx.db, visible, ctx.now()) : null;
  const isCrowded = !all || all.filter((fact) => isOpenAt(fact, at)).length > most;
  const cosines = isCrowded ? await nearFacts(attempt, visible, texts) : new Map<string, number>();
  const terms = sql.param([...said].slice(0, MOST_TERMS));
  const isNear = or(isAnyOf(facts.id, cosines.keys()), sql`string_to_array(${facts.words}, ' ') && ${terms}::text[]`);
  const pool = all ?? (await loadKnownFacts(ctx.db, visible, ctx.now(), [sql`${isNear} desc`]));

  const shareSaid = (text: string): number => {
    const own = termsOf(text);
    return own.filter((term) => said.has(term)).length / (own.length || 1);
  };
  return pool
    .map((fact) => {
      const named = shareSaid(fact.object);
      const isOpen = isOpenAt(fact, at);
      const isCentral = isOpen && (fact.inProfile || fact.exclusive || fact.oneValue || fact.kind === "plan");
      const near = named + (shareSaid(fact.subject) + shareSaid(fact.predicate)) / 2 + (cosines.get(fact.id) ?? 0);
      return { fact, score: isOpen || named >= 0.5 ? near + (isCentral ? 0.4 : 0) + (isOpen ? 0.2 : 0) : -1 };
    })
    .filter(({ score }) => score >= 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, most)
    .map(({ fact }) => fact);
}

/** No vectors if the embedder fails: keywords then choose alone. */
async function embedOrSkip(attempt: Attempt, texts: string[]): Promise<Float32Array[]> {
  const { ctx, episode } = attempt;
  if (!ctx.models.embedder || texts.length === 0) return [];
  return ctx.models.embedder.embed(texts, "document", attempt.call("embed")).catch((error: unknown) => {
    if (isNotLoaded(error)) return [];
    ctx.log.warn({ episodeId: episode.id, error: describeError(error) }, "What is known was matched by words alone.");
    return [];
  });
}

/** The cosines of the facts that are nearest to each message. */
async function nearFacts(attempt: Attempt, visible: SQL | undefined, texts: string[]): Promise<Map<string, number>> {
  const longest = texts.toSorted((a, b) => b.length - a.length).slice(0, MOST_PROBES);
  const vectors = await embedOrSkip(
    attempt,
    longest.map((text) => truncate(text, PROBE_CHARS)),
  );
  if (vectors.length === 0) return new Map();
  const cosines = vectors.map((vector) => sql`-(embedding <#> ${halfvecText(vector)}::text::halfvec)`);
  // A long vector is stored apart from its row. `subvector` and `offset 0` have it fetched once, and not for each message.
  const rows = await rowsOf<{ id: string; cosine: number }>(
    attempt.ctx.db,
    sql`with measured as materialized (
        select id, array[${sql.join(cosines, sql`, `)}] as cosines
        from (
          select ${facts.id}, subvector(${facts.embedding}, 1, ${vectors[0]?.length}::int) as embedding from ${facts}
          where ${visible} and ${facts.embeddingModel} = ${attempt.ctx.models.embedder?.name}
            and ${facts.embedding} is not null
          offset 0) fetched)
      select near.id, max(near.cosine) as cosine
      from generate_series(1, ${vectors.length}::int) probe
      cross join lateral (
        select id, cosines[probe] as cosine from measured order by cosine desc limit ${NEAREST_TO_PROBE}
      ) near group by near.id`,
  );
  return new Map(rows.map(({ id, cosine }) => [id, cosine]));
}

/** The known entities that `text` may mean. They are only offered: the model merges one by using its name. */
export async function knownEntities(attempt: Attempt, text: string): Promise<KnownEntity[]> {
  const all = await attempt.ctx.db
    .select({ id: entities.id, name: entities.name, type: entities.type, mergedInto: entities.mergedInto })
    .from(entities)
    .where(eq(entities.datasetId, attempt.episode.datasetId))
    .orderBy(desc(entities.id))
    .limit(NAMES_COMPARED);
  if (all.length === 0) return [];
  const near = await nearEntityIds(attempt, text);
  const said = new Set(wordsOf(text));
  const shareSaid = (name: string): number => {
    const words = wordsOf(name);
    return words.filter((word) => said.has(word)).length / words.length;
  };
  const merged = groupBy(all, (entity) => entity.mergedInto);
  return (merged.get(null) ?? [])
    .map(({ id, name, type }) => {
      const aliases = merged.get(id)?.flatMap((alias) => (shareSaid(alias.name) === 1 ? alias.name : []));
      const isNamed = near.has(id) || Boolean(aliases?.length);
      return {
        entity: { name, type, aliases: aliases?.length ? aliases : undefined },
        score: isNamed ? 1 : shareSaid(name),
      };
    })
    .filter(({ score }) => score >= LEAST_SHARE)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_OFFERED)
    .map(({ entity }) => entity);
}

/** Entities whose vector is within `entityResolutionThreshold` of a name in the text, such as "NYC" for New York. */
async function nearEntityIds(attempt: Attempt, text: string): Promise<Set<string>> {
  const { ctx, episode, settings } = attempt;
  const { embedder } = ctx.models;
  const vectors = await embedOrSkip(attempt, capitalisedPhrases(text));
  if (!embedder || vectors.length === 0) return new Set();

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
  const distances = vectors.map((vector) => sql`${comparable.embedding} <=> ${halfvecText(vector)}::text::halfvec`);
  const near = await ctx.db
    .select({ id: comparable.id })
    .from(comparable)
    .where(sql`1 - least(${sql.join(distances, sql`, `)}) >= ${settings.semantic.entityResolutionThreshold}`);
  return new Set(near.map(({ id }) => id));
}

/** Runs of capitalised words. Those inside a sentence come first, as any word may open one. */
function capitalisedPhrases(text: string): string[] {
  const matches = Array.from(text.matchAll(CAPITALISED));
  const inSentence = matches.filter(({ index }) => /[\p{L},] $/u.test(text.slice(Math.max(index - 2, 0), index)));
  return [...new Set([...inSentence, ...matches].map(([phrase]) => phrase))].slice(0, MOST_PHRASES);
}
