import { and, eq, gt, isNotNull, isNull, lte, notExists, or, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { NO_VECTOR, newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { entities, facts, spans, tellings, verdicts } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { overlaps } from "@/memory/core/text/sentences";
import { markUnlinked, withdrawMessages } from "@/memory/facts/correct/withdraw";
import { type FactRow, factColumns, type TellingRow } from "@/memory/facts/rows";
import { quotedStretch } from "@/memory/facts/statement";
import { recomputeTimeline, storeText } from "@/memory/facts/timeline/recompute-timeline";
import { copyVerdicts, pairOf } from "@/memory/facts/verdicts";
import { idsOf, messageIdsOf, type Plan } from "./plan";

/** What a tombstone has in place of its words. */
const NO_WORDS = {
  subject: "",
  predicate: "",
  object: "",
  words: "",
  text: null,
  occasion: "",
  metadata: null,
  sensitive: null,
  inProfile: null,
  objectKey: "",
  objectType: null,
  subjectEntityId: null,
  objectEntityId: null,
  pinned: false,
  mergedInto: null,
  editedInto: null,
  consolidated: true,
  ...NO_VECTOR,
} satisfies Partial<typeof facts.$inferInsert>;

const NO_SOURCE = { messageId: null, episodeId: null, quote: null, quoteStart: null, text: null };

/** Takes a plan's facts and tellings off the timeline. What a deleted one superseded stays closed. */
export async function eraseFacts(change: Change, plan: Plan): Promise<void> {
  const messageIds = idsOf(plan.messages);
  if (plan.kind === "retire") return withdrawMessages(change, messageIds);
  if (plan.kind === "expire") return markUnlinked(change, isAnyOf(tellings.messageId, messageIds));
  const told = [...idsOf(plan.facts), ...plan.tellings.map(({ factId }) => factId)];
  await dropAliasesIn(change, messageIds);
  // A telling that ended a fact keeps its dates and loses only its words, so that the fact stays ended.
  const endings = plan.tellings.filter(
    ({ voids, ends, validUntil }) => voids !== null || (ends && validUntil !== null),
  );
  const stating = plan.tellings.filter((telling) => !endings.includes(telling));
  if (endings.length > 0)
    await change.tx
      .update(tellings)
      .set(NO_SOURCE)
      .where(isAnyOf(tellings.id, idsOf(endings)));
  if (stating.length > 0) await moveToShadows(change, stating);
  if (plan.facts.length > 0) await tombstone(change, plan.facts);
  change.emit({ type: "facts.changed", factIds: idsOf(plan.facts), deleted: true });
  const touched = [...told, ...(await clearQuotes(change, plan))];
  if (touched.length === 0) return;
  await recomputeTimeline(change, touched);
  await clearUntoldTexts(change, touched);
  await scrubTombstones(change);
}

/** An entity's other name goes with the messages that it was learnt from, unless a source that stays uses it too. */
async function dropAliasesIn({ tx, datasetId }: Change, messageIds: string[]): Promise<void> {
  if (messageIds.length === 0) return;
  const usesIt = sql`select from ${tellings} join ${facts} on ${facts.id} = ${tellings.factId}
    where ${entities.mergedInto} in (${facts.subjectEntityId}, ${facts.objectEntityId})
      and strpos(lower(${tellings.quote}), lower(${entities.name})) > 0`;
  const isErased = isAnyOf(tellings.messageId, messageIds);
  await tx.execute(sql`
    delete from ${entities} where ${entities.datasetId} = ${datasetId} and ${entities.mergedInto} is not null
      and exists (${usesIt} and ${isErased}) and not exists (${usesIt} and (${isErased}) is not true)
      and not exists (select from ${facts} where ${entities.id} in (${facts.subjectEntityId}, ${facts.objectEntityId}))`);
}

/**
 * Clears a fact's `text` if the telling that it came from is gone. `recomputeTimeline` does that only for facts that
 * are still believed, so a retracted one would keep the erased sentence.
 */
async function clearUntoldTexts(change: Change, factIds: string[]): Promise<void> {
  const told = subquery
    .select({ id: tellings.id })
    .from(tellings)
    .where(and(eq(tellings.factId, facts.id), eq(tellings.text, facts.text)));
  const untold = await change.tx
    .select({ id: facts.id })
    .from(facts)
    .where(and(isAnyOf(facts.id, factIds), isNotNull(facts.text), notExists(told)));
  for (const { id } of untold) await storeText(change, id, null);
}

/** Replaces the hashes by which a deleted fact could be guessed. It is written in SQL, since a migration runs it too. */
export async function scrubTombstones({ tx, datasetId }: Change): Promise<void> {
  await tx.execute(sql`select scrub_tombstones(${datasetId}::uuid)`);
}

/**
 * Other facts lose the quotes that show withheld words, and their own sentence if it mentions a deleted fact. A quote
 * whose message has expired is searched by itself. Returns the ids of those facts.
 */
async function clearQuotes({ tx, datasetId }: Change, { sentences, findMentions }: Plan): Promise<string[]> {
  const byMessage = groupBy(sentences, (sentence) => sentence.messageId);
  const mentions = (words: string | null): boolean => Boolean(words && findMentions?.(words).length);
  const { id, factId, messageId, quote, quoteStart, text } = tellings;
  const searched = findMentions ? or(and(isNull(messageId), isNotNull(quote)), isNotNull(text)) : undefined;
  const told = await tx
    .select({ id, factId, messageId, quote, quoteStart, text })
    .from(tellings)
    .where(and(eq(tellings.datasetId, datasetId), or(isAnyOf(messageId, messageIdsOf(sentences)), searched)));
  const showing = told.filter((one) =>
    one.messageId
      ? one.quote !== null && byMessage.get(one.messageId)?.some((sentence) => overlaps(sentence, quotedStretch(one)))
      : mentions(one.quote),
  );
  const mentioning = told.filter((one) => mentions(one.text));
  if (showing.length > 0)
    await tx
      .update(tellings)
      .set({ quote: null, quoteStart: null })
      .where(isAnyOf(id, idsOf(showing)));
  if (mentioning.length > 0)
    await tx
      .update(tellings)
      .set({ text: null })
      .where(isAnyOf(id, idsOf(mentioning)));
  return [...showing, ...mentioning].map((one) => one.factId);
}

/**
 * Turns facts into tombstones, in every belief past and present. Their tellings keep their dates, so what they
 * superseded stays closed; a plan has superseded nothing yet, and goes altogether.
 */
async function tombstone(change: Change, tombstoned: FactRow[]): Promise<void> {
  const { tx, at, version } = change;
  const ids = idsOf(tombstoned);
  const isPlan = and(gt(tellings.validAt, at), gt(tellings.validAt, tellings.saidAt));
  await tx.delete(tellings).where(and(isAnyOf(tellings.factId, ids), or(isNotNull(tellings.withdrawnAt), isPlan)));
  await tx.update(tellings).set(NO_SOURCE).where(isAnyOf(tellings.factId, ids));
  await tx.delete(spans).where(isAnyOf(spans.factId, ids));
  const displaced = await tx
    .update(spans)
    .set({ supersededBy: null })
    .where(isAnyOf(spans.supersededBy, ids))
    .returning({ factId: spans.factId });
  await tx
    .update(facts)
    .set({ ...NO_WORDS, deletedAt: at, version })
    .where(isAnyOf(facts.id, ids));
  if (displaced.length > 0) {
    const displacedIds = displaced.map((span) => span.factId);
    await tx.update(facts).set({ version }).where(isAnyOf(facts.id, displacedIds));
  }
  await dropUnnamedEntities(change, tombstoned);
}

async function dropUnnamedEntities({ tx }: Change, tombstoned: FactRow[]): Promise<void> {
  const ids = tombstoned.flatMap((fact) => [fact.subjectEntityId ?? [], fact.objectEntityId ?? []].flat());
  if (ids.length === 0) return;
  const isUnnamed = [facts.subjectEntityId, facts.objectEntityId].map((end) =>
    notExists(subquery.select({ one: sql`1` }).from(facts).where(eq(end, entities.id))),
  );
  const dropped = await tx
    .delete(entities)
    .where(and(isAnyOf(entities.id, ids), isNull(entities.mergedInto), ...isUnnamed))
    .returning({ id: entities.id });
  const droppedIds = dropped.map((entity) => entity.id);
  await tx.delete(entities).where(isAnyOf(entities.mergedInto, droppedIds));
}

/**
 * For a fact that loses some of its tellings but not all. The erased ones move to a new tombstone, its "shadow", so
 * that what they superseded stays closed. A verdict says that the fact and its shadow do not conflict.
 */
async function moveToShadows(change: Change, erased: TellingRow[]): Promise<void> {
  const { tx, at, version } = change;
  const keptIds = new Set(erased.map(({ factId }) => factId));
  const kept = await tx.select(factColumns).from(facts).where(isAnyOf(facts.id, keptIds));
  const pairs = kept.map((fact) => ({ fact, shadowId: newId() }));
  const shadowIds = new Map(pairs.map(({ fact, shadowId }) => [fact.id, shadowId]));
  const shadows = pairs.map(({ fact, shadowId }) => ({ ...fact, ...NO_WORDS, id: shadowId, deletedAt: at, version }));
  await insertMany(tx, facts, shadows);
  await copyVerdicts(change, shadowIds);
  const nonConflict = { conflict: false, kinship: "object", recordedAt: at } as const;
  const nonConflicts = pairs.map(({ fact, shadowId }) => ({ ...pairOf(fact.id, shadowId), ...nonConflict }));
  await insertMany(tx, verdicts, nonConflicts);

  const moved = erased.map((telling) => ({ ...telling, factId: shadowIds.get(telling.factId) as string }));
  await tx.delete(tellings).where(isAnyOf(tellings.id, idsOf(moved)));
  await insertMany(tx, tellings, moved);
  const wordings = await bareWordings(change, shadowIds.keys());
  await tombstone(change, [...shadows, ...wordings]);
  change.emit({ type: "facts.changed", factIds: idsOf(wordings), deleted: true });
  await forgetEarlyBeliefs(change, [...shadowIds.keys()]);
}

/** The wordings that the judge filed as duplicates. They may have come from the erased messages. */
function bareWordings({ tx }: Change, factIds: Iterable<string>): Promise<FactRow[]> {
  const told = subquery.select({ id: tellings.id }).from(tellings).where(eq(tellings.factId, facts.id));
  return tx
    .select(factColumns)
    .from(facts)
    .where(and(isAnyOf(facts.mergedInto, factIds), isNull(facts.deletedAt), notExists(told)));
}

/** Moves each fact's `recordedAt` up to its first remaining telling, so that `asOf` does not reveal the erased ones. */
async function forgetEarlyBeliefs({ tx }: Change, factIds: string[]): Promise<void> {
  const firstTold = sql`(select min(${tellings.recordedAt}) from ${tellings} where ${tellings.factId} = ${facts.id})`;
  await tx.update(facts).set({ recordedAt: firstTold }).where(isAnyOf(facts.id, factIds));
  const knownSince = sql`(select ${facts.recordedAt} from ${facts} where ${facts.id} = ${spans.factId})`;
  const ofFacts = isAnyOf(spans.factId, factIds);
  await tx.delete(spans).where(and(ofFacts, isNotNull(spans.replacedAt), lte(spans.replacedAt, knownSince)));
  await tx
    .update(spans)
    .set({ recordedAt: sql`greatest(${spans.recordedAt}, ${knownSince})` })
    .where(ofFacts);
}
