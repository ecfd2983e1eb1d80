import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import type { DeletedFact, DeletedFacts, DeleteFactInput, DeleteFactsInput } from "@/contract/fact-writes";
import { isAnyOf } from "@/db/many";
import { facts } from "@/db/schema/facts";
import type { Context } from "../../context";
import { type Change, changeDataset } from "../../datasets/change-dataset";
import { findDataset } from "../../datasets/find-dataset";
import { changeFact } from "../find-fact";
import { factCondition } from "../read/fact-filter";
import { type FactRow, factColumns } from "../rows";
import { redraw } from "../timeline/redraw";
import { bury, withEarlierWordings } from "./bury";
import { deleteMessages } from "./delete-messages";
import { mentionsOf, passagesAround, repliesTo, sourcesOf } from "./find-mentions";
import { objectFinder } from "./object-finder";
import { withhold } from "./withhold";

export async function deleteFact(ctx: Context, input: DeleteFactInput): Promise<DeletedFact> {
  await changeFact(ctx, input, (change, fact) => forgetFacts(change, [fact], input));
  return { factId: input.factId, deleted: true };
}

export async function deleteFacts(ctx: Context, input: DeleteFactsInput): Promise<DeletedFacts> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) return { deleted: 0 };
  return changeDataset(ctx, dataset.id, async (change) => {
    const { tx } = change;
    const standing = and(eq(facts.datasetId, dataset.id), isNull(facts.deletedAt));
    const matching = await tx
      .select({ id: facts.id, mergedInto: facts.mergedInto })
      .from(facts)
      .where(and(standing, await selection(change, input)));
    const ids = new Set(matching.map((fact) => fact.mergedInto ?? fact.id));
    const found = await tx.select(factColumns).from(facts).where(isAnyOf(facts.id, ids));
    // An earlier wording goes with the fact that it became, and is not counted again.
    const chosen = found.filter(({ editedInto }) => editedInto === null || !ids.has(editedInto));
    if (chosen.length > 0) await forgetFacts(change, chosen, input);
    return { deleted: chosen.length };
  });
}

async function selection({ tx, datasetId }: Change, { factIds, filter }: DeleteFactsInput): Promise<SQL | undefined> {
  if (!filter) return isAnyOf(facts.id, factIds ?? []);
  const { scope } = filter;
  const inScope = scope ? or(eq(facts.scope, scope), sql`starts_with(${facts.scope}, ${`${scope}/`})`) : undefined;
  return and(await factCondition(tx, datasetId, filter), inScope) ?? sql`false`;
}

/** Erases facts from every long-term read, with the words that stated them and any others so far that name their objects. */
export async function forgetFacts(change: Change, chosen: FactRow[], { withSources = false } = {}): Promise<void> {
  const buried = await withEarlierWordings(change, chosen);
  const ids = buried.map((fact) => fact.id);
  // An object that was edited away was a mistake, and text that names it is about something else.
  const find = objectFinder([...chosen, ...buried.filter((fact) => fact.mergedInto !== null)]);
  const sources = await sourcesOf(change, ids);
  const mentions = [...sources, ...(await repliesTo(change, sources)), ...(find ? await mentionsOf(change, find) : [])];

  await bury(change, buried);
  await redraw(change, ids);
  await withhold(change, { mentions, context: await passagesAround(change, sources), find });
  if (withSources) await deleteMessages(change, [...new Set(sources.map((source) => source.messageId))]);
}
