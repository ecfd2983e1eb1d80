import { and, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { DeletedFact, DeletedFacts, DeleteFactInput, DeleteFactsInput } from "@/contract/fact-writes";
import { groupBy } from "@/contract/group-by";
import { spokenText } from "@/contract/messages/spoken-text";
import { withoutLabels } from "@/contract/secrets/mask";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { entities, facts, tellings } from "@/db/schema/facts";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { isWithinScope } from "@/memory/core/filters";
import { findDataset } from "@/memory/core/find-dataset";
import { clausesIn, overlaps, type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { termsOf } from "@/memory/facts/claims/terms";
import { noFact } from "@/memory/facts/find-fact";
import { factCondition } from "@/memory/facts/read/fact-filter";
import { type FactRow, factColumns } from "@/memory/facts/rows";
import { quotedStretch } from "@/memory/facts/statement";
import { erase } from "./apply-plan";
import { findEchoes } from "./echoes";
import { type MentionFinder, mentionFinder, type Sought } from "./mention-finder";
import {
  idsOf,
  type MessageStretch,
  messageIdsOf,
  planOf,
  sourcesOf,
  withEarlierWordings,
  withMessages,
  withReplies,
} from "./plan";
import { nothingErased, withoutEarlierWordings } from "./report";
import { searchMessages, stillStored } from "./search-messages";

export async function deleteFact(ctx: Context, { factId, ...input }: DeleteFactInput): Promise<DeletedFact> {
  const { erased } = await deleteFacts(ctx, { ...input, factIds: [factId] });
  if (erased.counts.facts === 0) throw noFact(factId);
  return { factId, deleted: !input.dryRun, erased };
}

/** Erases facts from every long-term read, with the sentences that stated them and any others so far that mention them. */
export async function deleteFacts(ctx: Context, input: DeleteFactsInput): Promise<DeletedFacts> {
  const { dryRun, withSources } = input;
  const datasetId = (await findDataset(ctx, input.dataset))?.id;
  if (!datasetId) return { deleted: 0, erased: nothingErased(dryRun) };
  // Searching every message is slow, so it is done before taking the lock. Under the lock, only newer messages are
  // searched.
  const expected = await choose(ctx.db, datasetId, input);
  const searched = await searchMessages(ctx.db, datasetId, await soughtOf(ctx.db, expected));
  const echoes = withSources
    ? await findEchoes(ctx.db, datasetId, isAnyOf(messages.id, messageIdsOf(await sourcesOf(ctx.db, expected))))
    : [];
  let deleted = 0;
  const erased = await erase(ctx, { datasetId, dryRun }, async (db) => {
    const chosen = await choose(db, datasetId, input);
    deleted = withoutEarlierWordings(chosen).length;
    const sought = await soughtOf(db, chosen);
    const sources = await sourcesOf(db, chosen);
    const { mentions } = await searchMessages(db, datasetId, sought, searched);
    const findMentions = mentionFinder(sought);
    const found = { sources, mentions: await withoutNamesakes(db, mentions, chosen) };
    const sentences = [...(await wordsToWithhold(db, found, findMentions)), ...(await stillStored(db, echoes))];
    const plan = planOf("delete", datasetId, { facts: chosen, sentences, findMentions });
    return withSources ? withMessages(db, plan, messageIdsOf(sources)) : withReplies(db, plan);
  });
  return { deleted: dryRun ? 0 : deleted, erased };
}

async function choose(db: Queryable, datasetId: string, input: DeleteFactsInput): Promise<FactRow[]> {
  const matching = await db
    .select({ id: facts.id, mergedInto: facts.mergedInto })
    .from(facts)
    .where(and(eq(facts.datasetId, datasetId), isNull(facts.deletedAt), await selection(db, datasetId, input)));
  const ids = new Set(matching.map((fact) => fact.mergedInto ?? fact.id));
  return withEarlierWordings(
    db,
    await db.select(factColumns).from(facts).where(isAnyOf(facts.id, ids)).orderBy(facts.id),
  );
}

async function selection(db: Queryable, datasetId: string, { factIds, filter }: DeleteFactsInput): Promise<SQL> {
  if (!filter) return isAnyOf(facts.id, await withLaterWordings(db, datasetId, factIds ?? []));
  const inScope = isWithinScope(facts.scope, filter.scope);
  return and(await factCondition(db, datasetId, filter), inScope) ?? sql`false`;
}

/**
 * Adds the facts that these were edited or merged into. A caller with an id from before an edit means the fact as it is
 * now.
 */
async function withLaterWordings(db: Queryable, datasetId: string, factIds: string[]): Promise<Set<string>> {
  const found = new Set(factIds);
  for (let ids = factIds; ids.length > 0; ) {
    const rows = await db
      .select({ next: sql<string | null>`coalesce(${facts.mergedInto}, ${facts.editedInto})` })
      .from(facts)
      .where(and(eq(facts.datasetId, datasetId), isNull(facts.deletedAt), isAnyOf(facts.id, ids)));
    ids = rows.flatMap(({ next }) => (next && !found.has(next) ? next : []));
    for (const id of ids) found.add(id);
  }
  return found;
}

/** What to look for in other text: each fact's object, under each of its names. */
async function soughtOf(db: Queryable, chosen: FactRow[]): Promise<Sought[]> {
  // An object that was edited away was a mistake, and text that names it is about something else.
  const meant = [...withoutEarlierWordings(chosen), ...chosen.filter((fact) => fact.mergedInto !== null)];
  const entityIds = meant.flatMap((fact) => fact.objectEntityId ?? []);
  const aliases = await db
    .select({ of: entities.mergedInto, name: entities.name })
    .from(entities)
    .where(isAnyOf(entities.mergedInto, entityIds))
    .orderBy(entities.id);
  const told = await db
    .select({ of: tellings.factId, quote: tellings.quote })
    .from(tellings)
    .where(isAnyOf(tellings.factId, idsOf(meant)))
    .orderBy(tellings.id);
  const [aliasesOf, toldOf] = [groupBy(aliases, ({ of }) => of), groupBy(told, ({ of }) => of)];
  return meant.flatMap(({ id, subject, predicate, object, objectType, objectEntityId }) => {
    const quotes = toldOf.get(id)?.flatMap(({ quote }) => quote ?? []) ?? [];
    const names = [object, ...(aliasesOf.get(objectEntityId)?.map(({ name }) => name) ?? [])];
    // A fact about "[secret]" is not mentioned wherever someone speaks of a secret.
    return names
      .map(withoutLabels)
      .filter(Boolean)
      .map((name) => ({ subject, predicate, object: name, objectType, quotes }));
  });
}

/** A clause with one of these leans on the rest of its sentence. So does a Chinese one that lacks "I". */
const REFERS_BACK =
  /(?<!\p{L})(?:it|its|there|that|this|they|them|their|he|him|his|she|her|es|dort|da|ihn|il|elle|lo|allí|он|она|там|это)(?!\p{L})|[它他她那这]|^(?=.*\p{sc=Han})[^我]*$/iu;

/**
 * The sentences that state or mention the facts. Of "I work at Orbis and I am allergic to sesame", only the first clause
 * goes, since the second stands by itself.
 */
async function wordsToWithhold(
  db: Queryable,
  { sources, mentions }: Record<"sources" | "mentions", MessageStretch[]>,
  find: MentionFinder | null,
): Promise<MessageStretch[]> {
  const byMessage = groupBy([...sources, ...mentions], ({ messageId }) => messageId);
  const cited = new Set(sources);
  const rows = await db
    .select({ id: messages.id, body: messages.body, isHuman: messages.isHuman })
    .from(messages)
    .where(isAnyOf(messages.id, byMessage.keys()))
    .orderBy(messages.id);
  return rows.flatMap(({ id, body, isHuman }) => {
    const text = spokenText(body);
    const names = ({ start, end }: Stretch): boolean => Boolean(find?.(text.slice(start, end)).length);
    const going = sentencesOf(text).flatMap((sentence): Stretch[] => {
      const found = byMessage.get(id)?.filter((at) => overlaps(at, sentence)) ?? [];
      if (found.length === 0) return [];
      const clauses = clausesIn(text, sentence);
      // Of several facts, one may be stated in a clause that does not name it.
      if (!isHuman || found.filter((at) => cited.has(at)).length > 1 || !clauses.some(names)) return [sentence];
      return clauses.flatMap((clause, index) =>
        names(clause) || REFERS_BACK.test(text.slice(clause.start, clause.end))
          ? { start: clauses[index - 1]?.wordsEnd ?? clause.start, end: clause.end }
          : [],
      );
    });
    return going.map((stretch) => ({ messageId: id, ...stretch }));
  });
}

/**
 * Spares a sentence that states a fact about another kind of thing with the same name. This is what tells namesakes
 * apart where capitals cannot, as in German and Chinese.
 */
async function withoutNamesakes(
  db: Queryable,
  mentions: MessageStretch[],
  chosen: FactRow[],
): Promise<MessageStretch[]> {
  const nameOf = ({ object }: { object: string }): string => termsOf(object).join(" ");
  const byName = groupBy(chosen, nameOf);
  const { messageId, quote, quoteStart } = tellings;
  const stated = await db
    .select({ messageId, quote, quoteStart, object: facts.object, type: facts.objectType })
    .from(tellings)
    .innerJoin(facts, eq(facts.id, tellings.factId))
    .where(and(isAnyOf(messageId, messageIdsOf(mentions)), isNotNull(facts.objectType)));
  const ofNamesakes = stated.filter((told) => {
    if (!byName.get(nameOf(told))?.every(({ objectType }) => objectType && objectType !== told.type)) return false;
    const others = chosen.filter((fact) => nameOf(fact) !== nameOf(told));
    return !mentionFinder(others)?.(told.quote ?? "").length;
  });
  const spared = groupBy(ofNamesakes, (told) => told.messageId);
  return mentions.filter((at) => !spared.get(at.messageId)?.some((told) => overlaps(at, quotedStretch(told))));
}
