import { createHash } from "node:crypto";
import { and, eq, isNotNull, isNull, notExists, or, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { SodaError } from "@/contract/errors";
import { id } from "@/contract/fields";
import type {
  BrowseFactsInput,
  DeletedMatching,
  DeleteMatchingInput,
  FactSearch,
  ListedFacts,
} from "@/contract/inspect/facts";
import { facts, spans } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Context } from "@/memory/core/context";
import { readCursor, toPage } from "@/memory/core/cursor";
import { findDataset } from "@/memory/core/find-dataset";
import { deleteFacts } from "@/memory/erasure/delete-facts";
import { factCondition, typedCondition } from "@/memory/facts/read/fact-filter";
import { readFactRows, timesOf } from "@/memory/facts/read/list-facts";
import { withSources } from "@/memory/facts/read/load-facts";
import { holds, isBelieved, isOwnFact, presentView, standsForFact, type View } from "@/memory/facts/visibility";

const position = z.tuple([z.iso.datetime(), id]);

/** Picks the last span of each fact that is no longer believed, and that no other fact took over from. */
function standsForRetracted(): SQL | undefined {
  const other = alias(spans, "later");
  const isLater = sql`(${other.replacedAt}, ${other.id}) > (${spans.replacedAt}, ${spans.id})`;
  const later = subquery
    .select({ id: other.id })
    .from(other)
    .where(and(eq(other.factId, spans.factId), or(isNull(other.replacedAt), isLater)));

  return and(isNotNull(spans.replacedAt), isOwnFact, notExists(later));
}

/** A condition on `spans` joined with `facts`, which holds for one span of each fact that is found. */
async function matching(
  ctx: Context,
  search: FactSearch,
): Promise<{ matches: SQL | undefined; view: View } | undefined> {
  const dataset = await findDataset(ctx, search.dataset);
  if (!dataset) return undefined;
  const view = presentView((await timesOf(ctx, dataset.id, {})).now);
  const shown = {
    current: and(isBelieved(view), holds(view)),
    believed: standsForFact(view),
    pinned: and(standsForFact(view), eq(facts.pinned, true)),
    retracted: standsForRetracted(),
    all: or(standsForFact(view), standsForRetracted()),
  };
  const matches = and(
    eq(spans.datasetId, dataset.id),
    shown[search.show],
    await typedCondition(ctx.db, dataset.id, search),
    await factCondition(ctx.db, dataset.id, { entity: search.entity }),
  );
  return { matches, view };
}

/**
 * Facts as they are now, the latest to begin first. The dashboard cannot use `listFacts`, whose later pages show facts
 * as they were when the first page was read.
 */
export async function browseFacts(ctx: Context, input: BrowseFactsInput): Promise<ListedFacts> {
  const { db } = ctx;
  const after = readCursor(input.cursor, position);
  const { matches, view } = (await matching(ctx, input)) ?? {};
  if (!view) return { facts: [], total: 0, nextCursor: null };
  const { found, total } = await readFactRows(db, matches, after && { validAt: after[0], factId: after[1] }, input);
  const { rows, nextCursor } = toPage(found, input.limit, ({ fact, span }) => [span.validAt, fact.id]);
  const listed = (await withSources(db, rows, view)).map((fact, index) => ({
    ...fact,
    isRetracted: Boolean(rows[index]?.replacedAt),
    subjectEntityId: rows[index]?.fact.subjectEntityId ?? null,
    objectEntityId: rows[index]?.fact.objectEntityId ?? null,
  }));
  return { facts: listed, total, nextCursor };
}

/** Deletes what `browseFacts` finds, on all of its pages. */
export async function deleteMatchingFacts(ctx: Context, input: DeleteMatchingInput): Promise<DeletedMatching> {
  const { dataset, withSources, dryRun, ifMatched } = input;
  const found = await matching(ctx, input);
  const rows = found
    ? await ctx.db
        .select({ id: facts.id })
        .from(spans)
        .innerJoin(facts, eq(facts.id, spans.factId))
        .where(found.matches)
    : [];
  const factIds = rows.map((row) => row.id).sort();
  const matched = createHash("sha256").update(factIds.join()).digest("base64url");
  if (ifMatched !== undefined && ifMatched !== matched) {
    throw new SodaError("conflict", "Nothing was deleted, because other facts match by now. Check the list again.");
  }
  return { ...(await deleteFacts(ctx, { dataset, factIds, withSources, dryRun })), matched };
}
