import { and, eq, isNull } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { FactRef } from "@/contract/fact-reads";
import type { Queryable } from "@/db/database";
import { facts } from "@/db/schema/facts";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { type FactRow, factColumns } from "./rows";
import type { FactTimeline } from "./timeline/compute-timeline";
import { timelineOf } from "./timeline/recompute-timeline";

export function noFact(factId: string): SodaError {
  return new SodaError("not_found", `No fact ${factId} in this dataset. Check the id and the dataset's name.`);
}

/** The id of a fact that was merged leads to the fact that it became. */
async function factIn(db: Queryable, datasetId: string, factId: string): Promise<FactRow> {
  const [fact] = await db
    .select(factColumns)
    .from(facts)
    .where(and(eq(facts.id, factId), eq(facts.datasetId, datasetId), isNull(facts.deletedAt)));
  if (!fact) throw noFact(factId);
  return fact.mergedInto ? factIn(db, datasetId, fact.mergedInto) : fact;
}

async function datasetIdOf(ctx: Context, ref: FactRef): Promise<string> {
  const dataset = await findDataset(ctx, ref.dataset);
  if (!dataset) throw noFact(ref.factId);
  return dataset.id;
}

export async function findFact(ctx: Context, ref: FactRef): Promise<FactRow> {
  return factIn(ctx.db, await datasetIdOf(ctx, ref), ref.factId);
}

/** Takes the dataset's lock, and then finds the fact. */
export async function changeFact<T>(
  ctx: Context,
  ref: FactRef,
  apply: (change: Change, fact: FactRow) => Promise<T>,
): Promise<T> {
  return changeDataset(ctx, await datasetIdOf(ctx, ref), async (change) =>
    apply(change, await factIn(change.tx, change.datasetId, ref.factId)),
  );
}

export function refuseIfEdited({ id, editedInto }: FactRow): void {
  if (editedInto) throw new SodaError("conflict", `Fact ${id} was edited, and is now ${editedInto}. Use that id.`);
}

/** The timeline of a fact that is to be corrected, which must still be believed. */
export async function believedTimeline(change: Change, fact: FactRow): Promise<FactTimeline> {
  refuseIfEdited(fact);
  const timeline = await timelineOf(change, fact.id);
  if (timeline) return timeline;
  throw new SodaError("conflict", `Fact ${fact.id} was retracted, or its messages were rewound. Add it again instead.`);
}
