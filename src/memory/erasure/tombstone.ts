import { and, eq, gt, isNotNull, isNull, lte, notExists, or, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { NOT_EMBEDDED, newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { entities, facts, spans, tellings, verdicts } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { overlaps } from "@/memory/core/text/sentences";
import { markUnlinked, withdrawMessages } from "@/memory/facts/correct/withdraw";
import { type FactRow, factColumns, type TellingRow } from "@/memory/facts/rows";
import { quotedStretch } from "@/memory/facts/statement";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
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
  embedding: null,
  embeddingModel: NOT_EMBEDDED,
} satisfies Partial<typeof facts.$inferInsert>;

/** Takes a plan's facts and tellings off the timeline. What a deleted one superseded stays closed. */
export async function eraseFacts(change: Change, plan: Plan): Promise<void> {
  const messageIds = idsOf(plan.messages);
  if (plan.kind === "retire") return withdrawMessages(change, messageIds);
  if (plan.kind === "expire") return markUnlinked(change, isAnyOf(tellings.messageId, messageIds));
  const touched = [...idsOf(plan.facts), ...plan.tellings.map(({ factId }) => factId)];
  if (touched.length > 0) {
    if (plan.tellings.length > 0) await thinOut(change, plan.tellings);
    await tombstone(change, plan.facts);
    await recomputeTimeline(change, touched);
  }
  await clearQuotes(change, plan);
}

/** Other facts lose the quotes that show withheld words. A quote whose message has expired is searched by itself. */
async function clearQuotes({ tx, datasetId, version }: Change, { sentences, findMentions }: Plan): Promise<void> {
  const byMessage = groupBy(sentences, (sentence) => sentence.messageId);
  const { id, factId, messageId, quote, quoteStart } = tellings;
  const mayShow = or(isAnyOf(messageId, messageIdsOf(sentences)), findMentions ? isNull(messageId) : undefined);
  const quotes = await tx
    .select({ id, factId, messageId, quote, quoteStart })
    .from(tellings)
    .where(and(eq(tellings.datasetId, datasetId), isNotNull(quote), mayShow));
  const showing = quotes.filter((told) =>
    told.messageId
      ? byMessage.get(told.messageId)?.some((sentence) => overlaps(sentence, quotedStretch(told)))
      : findMentions?.(told.quote ?? "").length,
  );
  if (showing.length === 0) return;
  const factIds = showing.map((told) => told.factId);
  await tx
    .update(tellings)
    .set({ quote: null, quoteStart: null })
    .where(isAnyOf(id, idsOf(showing)));
  await tx.update(facts).set({ version }).where(isAnyOf(facts.id, factIds));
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
  await tx
    .update(tellings)
    .set({ messageId: null, episodeId: null, quote: null, quoteStart: null, text: null })
    .where(isAnyOf(tellings.factId, ids));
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

/** Moves the erased tellings of facts that stay to tombstones of their own, which the facts do not conflict with. */
async function thinOut(change: Change, erased: TellingRow[]): Promise<void> {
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
  await tombstone(change, [...shadows, ...(await bareWordings(change, shadowIds.keys()))]);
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

/** A fact was not known before the first of its remaining tellings. */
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
