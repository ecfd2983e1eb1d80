import { and, eq, isNotNull, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { RecallRef, ServedRecall } from "@/contract/inspect/recalls";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { facts } from "@/db/schema/facts";
import { notePassages, notes } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";
import { recalls, type Served } from "@/db/schema/recalls";
import type { Context } from "@/memory/core/context";
import { findDataset, findSharedDatasets } from "@/memory/core/find-dataset";
import { loadFacts } from "@/memory/facts/read/load-facts";
import { isBelievedFact } from "@/memory/facts/visibility";
import { isKeptIn, toLoggedRecall } from "./list-recalls";

async function servedFacts({ db, now }: Context, served: Served["facts"]): Promise<ServedRecall["facts"]> {
  const ids = served.map(({ id }) => id);
  const found = await loadFacts(db, ids, now());
  const rows = await db
    .select({ id: facts.id, dataset: datasets.name, isBelieved: sql<boolean | null>`${isBelievedFact()}` })
    .from(facts)
    .innerJoin(datasets, eq(datasets.id, facts.datasetId))
    .where(isAnyOf(facts.id, ids));
  const states = new Map(rows.map((row) => [row.id, row]));
  return served.flatMap(({ id, reason }) => {
    const [fact, state] = [found.get(id), states.get(id)];
    return fact && state ? [{ fact, dataset: state.dataset, reason, isWithdrawn: !state.isBelieved }] : [];
  });
}

async function servedQuotes(db: Queryable, served: Served["quotes"]): Promise<ServedRecall["quotes"]> {
  const { id, threadId, sequence, speaker, text } = passages;
  const ids = served.map((quote) => quote.id);
  const rows = await db
    .select({ id, threadId, sequenceNumber: sequence, speaker, text })
    .from(passages)
    .where(isAnyOf(id, ids));
  const found = new Map(rows.map((row) => [row.id, row]));
  return served.flatMap(({ id: passageId, reason, parts }) => {
    const passage = found.get(passageId);
    if (!passage) return [];
    const words = parts?.map(({ start, end }) => passage.text.slice(start, end)).join(" ");
    return [{ ...passage, reason, text: words ?? passage.text }];
  });
}

async function servedNotes(db: Queryable, served: Served["notes"] = []): Promise<ServedRecall["notes"]> {
  const { id, noteId, heading, text } = notePassages;
  const ids = served.map((passage) => passage.id);
  const rows = await db
    .select({ id, noteId, dataset: datasets.name, key: notes.key, heading, text })
    .from(notePassages)
    .innerJoin(notes, eq(notes.id, noteId))
    .innerJoin(datasets, eq(datasets.id, notes.datasetId))
    .where(isAnyOf(id, ids));
  const found = new Map(rows.map((row) => [row.id, row]));
  return served.flatMap(({ id: passageId, reason }) => {
    const passage = found.get(passageId);
    return passage ? [{ ...passage, reason }] : [];
  });
}

async function servedEpisodes(db: Queryable, ids: string[]): Promise<ServedRecall["episodes"]> {
  const rows = await db
    .select({ episodeId: episodes.id, summary: episodes.summary })
    .from(episodes)
    .where(and(isAnyOf(episodes.id, ids), isNotNull(episodes.summary)));
  return rows.map(({ episodeId, summary }) => ({ episodeId, summary: summary ?? "" }));
}

/** A logged recall, with the items that it served and that still exist. */
export async function getRecall(ctx: Context, { dataset: name, recallId }: RecallRef): Promise<ServedRecall> {
  const dataset = await findDataset(ctx, name);
  const isWanted = dataset && and(isKeptIn(ctx, dataset.id), eq(recalls.id, recallId));
  const [row] = isWanted ? await ctx.db.select().from(recalls).where(isWanted) : [];
  if (!row) throw new SodaError("not_found", `No recall ${recallId} in this dataset's log. It may have expired.`);
  ctx.audit?.reached.push(...(await findSharedDatasets(ctx, row.options.shared)));
  const items = {
    facts: await servedFacts(ctx, row.served.facts),
    quotes: await servedQuotes(ctx.db, row.served.quotes),
    notes: await servedNotes(ctx.db, row.served.notes),
    episodes: await servedEpisodes(ctx.db, row.served.episodes),
  };
  const erased = Object.values(row.served).flat().length - Object.values(items).flat().length;
  return { ...toLoggedRecall(row), options: row.options, ...items, erased };
}
