import { and, eq, exists, gte, lt, or, type SQL, sql } from "drizzle-orm";
import type { FactFilter } from "@/contract/fact-reads";
import { USER } from "@/contract/facts";
import { id } from "@/contract/fields";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { entities, facts, tellings } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import { hasTags } from "@/memory/core/filters";
import { keywordsOf } from "@/memory/core/text/keywords";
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
    q?.trim() ? hasKeywords(q) : undefined,
    entity ? await mentions(db, datasetId, entity) : undefined,
    subject ? eq(facts.subjectKey, keyOf(subject)) : undefined,
    predicate ? eq(facts.predicateKey, keyOf(predicate)) : undefined,
    pinned === undefined ? undefined : eq(facts.pinned, pinned),
    wasTold(filter, counts),
  );
}

function hasKeywords(q: string): SQL | undefined {
  // The first stored format kept an elided article with its word, as in "l'hotel".
  const words = sql`replace(${facts.words}, '''', ' ')`;
  const conditions = [...new Set(keywordsOf(q))].map(
    (term) => sql`strpos(${words}, ${` ${term.replaceAll("'", " ")} `}) > 0`,
  );
  return conditions.length > 0 ? and(...conditions) : sql`false`;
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
  const standing = named.map((entity) => entity.mergedInto ?? entity.id);
  const aliases = await db.select({ id: entities.id }).from(entities).where(isAnyOf(entities.mergedInto, standing));
  const ids = [...standing, ...aliases.map((alias) => alias.id)];
  return or(isAnyOf(facts.subjectEntityId, ids), isAnyOf(facts.objectEntityId, ids), eq(facts.objectKey, key));
}

/** One telling must pass all of these together. */
function wasTold({ episodeId, threadId, threadTags, since, until }: FactFilter, counts?: SQL): SQL | undefined {
  const passes = and(
    episodeId ? eq(tellings.episodeId, episodeId) : undefined,
    threadId ? eq(messages.threadId, threadId) : undefined,
    hasTags(threadTags),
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
