import { and, eq, inArray, type SQL } from "drizzle-orm";
import { chunksOf } from "@/contract/chunks";
import { type Erased, type ErasedExcerpt, REPORT_LIMITS } from "@/contract/erasure";
import { piecesOf } from "@/contract/messages/pieces";
import { spokenText } from "@/contract/messages/spoken-text";
import { truncate } from "@/contract/text";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { facts } from "@/db/schema/facts";
import { notes } from "@/db/schema/notes";
import { messages, threads } from "@/db/schema/threads";
import type { FactRow } from "@/memory/facts/rows";
import { isOwnFact } from "@/memory/facts/visibility";
import { threadIdsOf } from "@/memory/log/live-messages";
import { loadWithheld, WHOLE_MESSAGE } from "@/memory/log/remembered-text";
import { idsOf, type MessageStretch, messageIdsOf, type Plan } from "./plan";

type Report = Omit<Erased, "dryRun">;

/** A body may hold megabytes of images, so few are in memory at once. */
const BODIES_PER_READ = 10;

export function nothingErased(dryRun: boolean): Erased {
  const counts = { threads: 0, episodes: 0, facts: 0, notes: 0, messages: 0, sentences: 0 };
  return { dryRun, counts, facts: [], notes: [], messages: [], sentences: [] };
}

/** An earlier wording goes with the fact that it became, and is not counted again. */
export function withoutEarlierWordings(all: FactRow[]): FactRow[] {
  const ids = new Set<string | null>(idsOf(all));
  return all.filter(({ mergedInto, editedInto }) => !ids.has(mergedInto) && !ids.has(editedInto));
}

/** What a plan takes, as its caller is told. Call it before the plan is applied. */
export async function reportOf(db: Queryable, plan: Plan): Promise<Report> {
  if (plan.kind === "forget") return reportOfDataset(db, plan.datasetId);
  const named = withoutEarlierWordings(plan.facts);
  const before = await loadWithheld(db, messageIdsOf(plan.sentences));
  const sentences = plan.sentences.filter(
    ({ messageId, start, end }) => !before.get(messageId)?.some((gone) => gone.start <= start && end <= gone.end),
  );
  return {
    counts: {
      threads: plan.threadIds.length,
      episodes: plan.episodeIds.length,
      facts: named.length,
      notes: plan.noteIds.length,
      messages: plan.messages.length,
      sentences: sentences.length,
    },
    facts: named
      .toSorted((a, b) => a.id.localeCompare(b.id))
      .slice(0, REPORT_LIMITS.items)
      .map(({ id, subject, predicate, object }) => ({ factId: id, subject, predicate, object })),
    notes: plan.noteIds.length > 0 ? await notesWhere(db, isAnyOf(notes.id, plan.noteIds)) : [],
    messages: await excerptsOf(db, plan.messages.map(whole)),
    sentences: await excerptsOf(db, sentences),
  };
}

async function reportOfDataset(db: Queryable, datasetId: string): Promise<Report> {
  const isSaid = inArray(messages.threadId, threadIdsOf(datasetId));
  const isFact = and(eq(facts.datasetId, datasetId), isOwnFact);
  const { id: factId, subject, predicate, object } = facts;
  const { items } = REPORT_LIMITS;
  const said = await db
    .select({ id: messages.id })
    .from(messages)
    .where(isSaid)
    .orderBy(messages.threadId, messages.sequence)
    .limit(items);
  return {
    counts: {
      threads: await db.$count(threads, eq(threads.datasetId, datasetId)),
      episodes: await db.$count(episodes, eq(episodes.datasetId, datasetId)),
      facts: await db.$count(facts, isFact),
      notes: await db.$count(notes, eq(notes.datasetId, datasetId)),
      messages: await db.$count(messages, isSaid),
      sentences: 0,
    },
    facts: await db
      .select({ factId, subject, predicate, object })
      .from(facts)
      .where(isFact)
      .orderBy(factId)
      .limit(items),
    notes: await notesWhere(db, eq(notes.datasetId, datasetId)),
    messages: await excerptsOf(db, said.map(whole)),
    sentences: [],
  };
}

function notesWhere(db: Queryable, which: SQL): Promise<Erased["notes"]> {
  const { id: noteId, key, latest: versions } = notes;
  return db.select({ noteId, key, versions }).from(notes).where(which).orderBy(key).limit(REPORT_LIMITS.items);
}

function whole({ id }: { id: string }): MessageStretch {
  return { messageId: id, ...WHOLE_MESSAGE };
}

async function excerptsOf(db: Queryable, stretches: MessageStretch[]): Promise<ErasedExcerpt[]> {
  const excerpts: ErasedExcerpt[] = [];
  for (const page of chunksOf(stretches.slice(0, REPORT_LIMITS.items), BODIES_PER_READ)) {
    const rows = await db
      .select({ id: messages.id, threadId: messages.threadId, role: messages.role, body: messages.body })
      .from(messages)
      .where(isAnyOf(messages.id, messageIdsOf(page)));
    for (const { messageId, start, end } of page) {
      const row = rows.find(({ id }) => id === messageId);
      if (!row) continue;
      // Nothing is spoken in a tool's call or result.
      const text = (spokenText(row.body) || (piecesOf(row.body)[0]?.text ?? "")).slice(start, end);
      const { threadId, role } = row;
      excerpts.push({ threadId, messageId, role, text: truncate(text, REPORT_LIMITS.chars) });
    }
  }
  return excerpts;
}
