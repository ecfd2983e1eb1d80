import { and, eq, gt, isNotNull, isNull, notExists, or, sql } from "drizzle-orm";
import { NOT_EMBEDDED } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { entities, facts, spans, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { type FactRow, factColumns } from "@/memory/facts/rows";

/** What a tombstone has in place of its words. */
export const NO_WORDS = {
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

/** These facts and all that were edited or merged into them, which are their past. */
export async function withEarlierWordings(db: Queryable, chosen: FactRow[]): Promise<FactRow[]> {
  const found = new Map(chosen.map((fact) => [fact.id, fact]));
  let ids = [...found.keys()];
  while (ids.length > 0) {
    const earlier = await db
      .select(factColumns)
      .from(facts)
      .where(or(isAnyOf(facts.mergedInto, ids), isAnyOf(facts.editedInto, ids)));
    ids = earlier.map((fact) => fact.id).filter((id) => !found.has(id));
    for (const fact of earlier) found.set(fact.id, fact);
  }
  return [...found.values()];
}

/**
 * Turns facts into tombstones, in every belief past and present. Their tellings keep their dates, so what they
 * superseded stays closed; a plan has superseded nothing yet, and goes altogether. The caller recomputes.
 */
export async function tombstone(change: Change, tombstoned: FactRow[]): Promise<void> {
  const { tx, at, version } = change;
  const ids = tombstoned.map((fact) => fact.id);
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
