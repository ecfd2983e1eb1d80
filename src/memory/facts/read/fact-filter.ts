import { and, eq, exists, gte, isNotNull, lt, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { FactFilter } from "@/contract/fact-reads";
import { USER } from "@/contract/facts";
import { id } from "@/contract/fields";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { entities, facts, tellings } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import { contains, hasTags, typedWords } from "@/memory/core/filters";
import { foldWord, keywordsOf, termOf, wordsOf } from "@/memory/core/text/keywords";
import { keyOf } from "../claims/wording";
import { normalName } from "../normal-name";

/** A filter as a condition on `facts`. `counts` says which tellings it may go by. */
export async function factCondition(
  db: Queryable,
  datasetId: string,
  filter: FactFilter,
  counts?: SQL,
): Promise<SQL | undefined> {
  const { q, entity, subject, predicate, pinned } = filter;
  return and(
    q?.trim() ? hasKeywords(q, await aliasesOf(db, datasetId)) : undefined,
    entity ? await mentions(db, datasetId, entity) : undefined,
    subject ? isAbout(subject, await aliasesOf(db, datasetId)) : undefined,
    predicate ? eq(facts.predicateKey, keyOf(predicate)) : undefined,
    pinned === undefined ? undefined : eq(facts.pinned, pinned),
    wasTold(filter, counts),
  );
}

/** Another name for an entity. Facts hold only the entity's main name. */
interface Alias {
  name: string;
  entityId: string;
}

function aliasesOf(db: Queryable, datasetId: string): Promise<Alias[]> {
  return db
    .select({ name: entities.normalName, entityId: sql<string>`${entities.mergedInto}` })
    .from(entities)
    .where(and(eq(entities.datasetId, datasetId), isNotNull(entities.mergedInto)));
}

/** Undefined if there are none, so that it adds nothing to an `or`. */
function namesAny(aliases: Alias[], ends: PgColumn[] = [facts.subjectEntityId, facts.objectEntityId]): SQL | undefined {
  const ids = aliases.map(({ entityId }) => entityId);
  return ids.length > 0 ? or(...ends.map((end) => isAnyOf(end, ids))) : undefined;
}

function isAbout(subject: string, aliases: Alias[]): SQL | undefined {
  const meant = aliases.filter(({ name }) => name === normalName(subject));
  return or(eq(facts.subjectKey, keyOf(subject)), namesAny(meant, [facts.subjectEntityId]));
}

function hasKeywords(q: string, aliases: Alias[]): SQL | undefined {
  // The first stored format kept an elided article with its word, as in "l'hotel".
  const words = sql`replace(${facts.words}, '''', ' ')`;
  const named = aliases.map((alias) => ({ ...alias, terms: keywordsOf(alias.name) }));
  const conditions = [...new Set(keywordsOf(q))].map((term) =>
    or(
      sql`strpos(${words}, ${` ${term.replaceAll("'", " ")} `}) > 0`,
      namesAny(named.filter(({ terms }) => terms.includes(term))),
    ),
  );
  return conditions.length > 0 ? and(...conditions) : sql`false`;
}

/**
 * `words` is free of case and accents in any script, but holds only stems. So "runni" is looked for in the wording too,
 * where folding ASCII alone is enough, and several times quicker.
 */
function hasPart(typed: string): SQL | undefined {
  const has = (text: SQLWrapper, part: string): SQL => sql`strpos(${text}, ${part}) > 0`;
  const wording = sql`concat_ws(' ', ${facts.subject}, ${facts.predicate}, ${facts.object}, ${facts.text})`;
  const inWords = wordsOf(typed).map((word) => or(has(facts.words, word), has(facts.words, ` ${termOf(word)} `)));
  return or(and(...inWords), has(sql`lower(${wording} collate "C")`, typed.toLowerCase()));
}

/** A condition on `facts` for what a person typed, where part of a word or of a name is enough. */
export async function typedCondition(
  db: Queryable,
  datasetId: string,
  typed: { q?: string; name?: string },
): Promise<SQL | undefined> {
  const [words, name] = [typedWords(typed.q), typed.name?.trim()];
  if (words.length === 0 && !name) return undefined;
  const aliases = await aliasesOf(db, datasetId);
  const byAlias = (part: string): SQL | undefined =>
    namesAny(aliases.filter((alias) => foldWord(alias.name).includes(foldWord(normalName(part)))));
  const isNamed = (part: string): SQL | undefined =>
    or(
      contains(facts.subject, part),
      and(isNotNull(facts.objectEntityId), contains(facts.object, part)),
      eq(facts.objectKey, keyOf(part)),
      byAlias(part),
    );
  return and(...words.map((word) => or(hasPart(word), byAlias(word))), name ? isNamed(name) : undefined);
}

/** Under any of the entity's names, so that a read from before a merge finds its facts too. */
async function mentions(db: Queryable, datasetId: string, nameOrId: string): Promise<SQL | undefined> {
  const key = keyOf(nameOrId);
  if (normalName(nameOrId) === USER) return or(eq(facts.subjectKey, key), eq(facts.objectKey, key));
  const isId = id.safeParse(nameOrId).success;
  const isNamed = or(eq(entities.normalName, normalName(nameOrId)), isId ? eq(entities.id, nameOrId) : undefined);
  const named = await db
    .select({ id: entities.id, mergedInto: entities.mergedInto })
    .from(entities)
    .where(and(eq(entities.datasetId, datasetId), isNamed));
  const canonicalIds = named.map((entity) => entity.mergedInto ?? entity.id);
  const aliases = await db.select({ id: entities.id }).from(entities).where(isAnyOf(entities.mergedInto, canonicalIds));
  const ids = [...canonicalIds, ...aliases.map((alias) => alias.id)];
  return or(isAnyOf(facts.subjectEntityId, ids), isAnyOf(facts.objectEntityId, ids), eq(facts.objectKey, key));
}

/** One telling must pass all of these together. */
function wasTold({ episodeId, threadId, threadTags, since, until }: FactFilter, counts?: SQL): SQL | undefined {
  const passes = and(
    episodeId ? eq(tellings.episodeId, episodeId) : undefined,
    threadId ? eq(messages.threadId, threadId) : undefined,
    hasTags(threads.tags, threadTags),
    since ? gte(tellings.saidAt, new Date(since)) : undefined,
    until ? lt(tellings.saidAt, new Date(until)) : undefined,
  );
  if (!passes) return undefined;
  return exists(
    subquery
      .select({ id: tellings.id })
      .from(tellings)
      .leftJoin(messages, eq(messages.id, tellings.messageId))
      .leftJoin(threads, eq(threads.id, messages.threadId))
      .where(and(eq(tellings.factId, facts.id), counts, passes)),
  );
}
