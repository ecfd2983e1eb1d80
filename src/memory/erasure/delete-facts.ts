import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { DeletedFact, DeletedFacts, DeleteFactInput, DeleteFactsInput } from "@/contract/fact-writes";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { facts } from "@/db/schema/facts";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { isWithinScope } from "@/memory/core/filters";
import { findDataset } from "@/memory/core/find-dataset";
import { noFact } from "@/memory/facts/find-fact";
import { factCondition } from "@/memory/facts/read/fact-filter";
import { type FactRow, factColumns } from "@/memory/facts/rows";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { deleteMessages } from "./delete-messages";
import { passagesAround, repliesTo, sourcesOf } from "./find-mentions";
import { objectFinder } from "./object-finder";
import { type Search, searchMessages } from "./search-messages";
import { tombstone, withEarlierWordings } from "./tombstone";
import { withhold } from "./withhold";

interface Chosen {
  count: number;
  /** With their earlier wordings. */
  tombstoned: FactRow[];
  /** Those whose objects are looked for in other text. */
  sought: FactRow[];
}

export async function deleteFact(ctx: Context, { factId, ...input }: DeleteFactInput): Promise<DeletedFact> {
  const { deleted } = await deleteFacts(ctx, { ...input, factIds: [factId] });
  if (deleted === 0) throw noFact(factId);
  return { factId, deleted: true };
}

/** Erases facts from every long-term read, with the words that stated them and any others so far that name their objects. */
export async function deleteFacts(ctx: Context, input: DeleteFactsInput): Promise<DeletedFacts> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { deleted: 0 };
  // Every message is searched, so that is done ahead of the lock, under which only the newest are left.
  const searched = await searchMessages(ctx.db, dataset.id, (await choose(ctx.db, dataset.id, input)).sought);
  return changeDataset(ctx, dataset.id, async (change) => {
    const chosen = await choose(change.tx, dataset.id, input);
    if (chosen.count > 0) await forget(change, chosen, searched, input);
    return { deleted: chosen.count };
  });
}

async function choose(db: Queryable, datasetId: string, input: DeleteFactsInput): Promise<Chosen> {
  const matching = await db
    .select({ id: facts.id, mergedInto: facts.mergedInto })
    .from(facts)
    .where(and(eq(facts.datasetId, datasetId), isNull(facts.deletedAt), await selection(db, datasetId, input)));
  const ids = new Set(matching.map((fact) => fact.mergedInto ?? fact.id));
  const found = await db.select(factColumns).from(facts).where(isAnyOf(facts.id, ids));
  // An earlier wording goes with the fact that it became, and is not counted again.
  const named = found.filter(({ editedInto }) => editedInto === null || !ids.has(editedInto));
  const tombstoned = await withEarlierWordings(db, named);
  // An object that was edited away was a mistake, and text that names it is about something else.
  return {
    count: named.length,
    tombstoned,
    sought: [...named, ...tombstoned.filter((fact) => fact.mergedInto !== null)],
  };
}

async function selection(db: Queryable, datasetId: string, { factIds, filter }: DeleteFactsInput): Promise<SQL> {
  if (!filter) return isAnyOf(facts.id, factIds ?? []);
  const inScope = isWithinScope(facts.scope, filter.scope);
  return and(await factCondition(db, datasetId, filter), inScope) ?? sql`false`;
}

async function forget(
  change: Change,
  { tombstoned, sought }: Chosen,
  searched: Search,
  { withSources }: DeleteFactsInput,
): Promise<void> {
  const ids = tombstoned.map((fact) => fact.id);
  const sources = await sourcesOf(change, ids);
  const found = await searchMessages(change.tx, change.datasetId, sought, searched);
  const mentions = [...sources, ...(await repliesTo(change, sources)), ...found.mentions];

  await tombstone(change, tombstoned);
  await recomputeTimeline(change, ids);
  await withhold(change, { mentions, context: await passagesAround(change, sources), find: objectFinder(sought) });
  if (withSources) await deleteMessages(change, [...new Set(sources.map((source) => source.messageId))]);
}
