import { and, eq, lte, max } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { ExplainedRecall, ItemRefs, ItemTexts, RecallRef } from "@/contract/inspect/recalls";
import { spokenText } from "@/contract/messages/spoken-text";
import { type RecallInput, recallInput } from "@/contract/recall";
import { truncate } from "@/contract/text";
import { isAnyOf } from "@/db/many";
import { checkpoints } from "@/db/schema/checkpoints";
import { datasets } from "@/db/schema/datasets";
import { facts } from "@/db/schema/facts";
import { notes } from "@/db/schema/notes";
import { messages, threads } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findDataset, findSharedDatasets, reachable } from "@/memory/core/find-dataset";
import { tripleText } from "@/memory/facts/claims/wording";
import { findThread, recentMessagesAt } from "@/memory/log/find-thread";
import { getRecall } from "@/memory/recall/log/get-recall";
import { beginRecall, finishRecall, type Surroundings, surroundingsIn } from "@/memory/recall/recall";
import { lastPromptOptions } from "@/memory/working/prepare";

const CHARS_SHOWN = 300;

/** A thread's part in a recall, with its tail as it was at that time. */
async function surroundingsAt(ctx: Context, threadId: string, at: Date): Promise<Surroundings> {
  const found = await findThread(ctx, threadId);
  const [[said], [covered]] = await Promise.all([
    ctx.db
      .select({ last: max(messages.sequence) })
      .from(messages)
      .where(and(eq(messages.threadId, threadId), lte(messages.recordedAt, at))),
    ctx.db
      .select({ last: max(checkpoints.toSequence) })
      .from(checkpoints)
      .where(and(eq(checkpoints.threadId, threadId), lte(checkpoints.createdAt, at))),
  ]);
  const thread = { ...found.thread, lastSequence: said?.last ?? 0, compactedSequence: covered?.last ?? 0 };
  return surroundingsIn({ ...found, thread }, lastPromptOptions(found).messageLimit);
}

/** The log holds only what was served. So the recall is run again, unlogged, on what was known at its time. */
export async function explainRecall(ctx: Context, ref: RecallRef): Promise<ExplainedRecall> {
  const { query, options, threadId, createdAt } = await getRecall(ctx, ref);
  if (query === null) throw new SodaError("conflict", "A deletion erased this query, so it cannot be run again.");
  const at = new Date(createdAt);
  const history = options.include?.filter((extra) => extra === "history") ?? [];
  const input: RecallInput = recallInput.parse({
    ...options,
    dataset: ref.dataset,
    query,
    asOf: options.asOf ?? createdAt,
    include: ["trace", "raw", ...history],
  });
  const read = { dataset: await findDataset(ctx, ref.dataset), shared: await findSharedDatasets(ctx, input.shared) };
  const recent = threadId ? await recentMessagesAt(ctx.db, threadId, at) : [];
  const surroundings = threadId ? await surroundingsAt(ctx, threadId, at) : { settings: ctx.access.settings };
  const unlogged = { ...ctx, recallLog: undefined };
  return finishRecall(unlogged, beginRecall(unlogged, read, input, recent), surroundings);
}

/** What the items say that a trace gives only by id. */
export async function readItems(ctx: Context, { ids }: ItemRefs): Promise<ItemTexts> {
  const { db } = ctx;
  const dataset = { id: datasets.id, name: datasets.name };
  const [ofFacts, ofMessages, ofNotes] = await Promise.all([
    db
      .select({ id: facts.id, subject: facts.subject, predicate: facts.predicate, object: facts.object, dataset })
      .from(facts)
      .innerJoin(datasets, eq(datasets.id, facts.datasetId))
      .where(and(reachable(ctx), isAnyOf(facts.id, ids))),
    db
      .select({ id: messages.id, body: messages.body, dataset })
      .from(messages)
      .innerJoin(threads, eq(threads.id, messages.threadId))
      .innerJoin(datasets, eq(datasets.id, threads.datasetId))
      .where(and(reachable(ctx), isAnyOf(messages.id, ids))),
    db
      .select({ id: notes.id, text: notes.key, dataset })
      .from(notes)
      .innerJoin(datasets, eq(datasets.id, notes.datasetId))
      .where(and(reachable(ctx), isAnyOf(notes.id, ids))),
  ]);
  ctx.audit?.reached.push(...[...ofFacts, ...ofMessages, ...ofNotes].map((item) => item.dataset));
  const items = [
    ...ofFacts.map((fact) => ({ id: fact.id, text: tripleText(fact) })),
    ...ofMessages.map(({ id, body }) => ({ id, text: spokenText(body) })),
    ...ofNotes,
  ];
  return Object.fromEntries(items.map(({ id, text }) => [id, truncate(text, CHARS_SHOWN)]));
}
