import { setImmediate as nextTurn } from "node:timers/promises";
import { and, eq, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { id as uuid } from "@/contract/fields";
import { EXCERPT_CHARS, type NoteContent, type PutNoteInput, type PutNoteResult } from "@/contract/notes";
import { ROOT_SCOPE } from "@/contract/scope";
import { storableText, truncate } from "@/contract/text";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { notePassages, notes, noteVersions } from "@/db/schema/notes";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset, findOrCreateDataset } from "@/memory/core/find-dataset";
import { wordsColumnOf } from "@/memory/core/text/search-columns";
import { countTokens } from "@/models/tokens";
import { cutNote, type NotePassage } from "./cut-note";
import { passageLines } from "./note-lines";
import { checkVersion, findNote, type NoteRow, textOf } from "./read-notes";

type CountedPassage = NotePassage & { tokens: number; words: string };
type VersionRow = typeof noteVersions.$inferSelect;
type Fields = Pick<VersionRow, "content" | "title" | "tags" | "metadata" | "scope" | "pinned">;

/** How many passages are counted before other requests get a turn. */
const PASSAGES_PER_TURN = 100;

async function cutAndCount(content: NoteContent, key: string): Promise<CountedPassage[]> {
  const cuts: CountedPassage[] = [];
  for (const passage of cutNote(content, key)) {
    const count = cuts.push({
      ...passage,
      tokens: countTokens(passageLines(passage)),
      words: wordsColumnOf(passage.heading, passage.text),
    });
    if (count % PASSAGES_PER_TURN === 0) await nextTurn();
  }
  return cuts;
}

function nothingToStore(): SodaError {
  return new SodaError("invalid", "There is no such note yet, and a new one needs `text` or `data`.");
}

/** What is left out stays as it was, so that new text does not unpin a note or take it out of its scope. */
function fieldsOf(input: PutNoteInput, before: Partial<Fields> = {}): Fields {
  const { title = before.title, metadata = before.metadata, scope = before.scope } = input;
  const content = input.text ?? input.data ?? before.content;
  if (content === undefined) throw nothingToStore();
  return {
    content,
    title: title ?? null,
    tags: input.tags ?? before.tags ?? [],
    metadata: metadata ?? null,
    scope: scope ?? ROOT_SCOPE,
    pinned: input.pinned ?? before.pinned ?? false,
  };
}

/**
 * Stores a version's passages, and returns their numbers. One that an earlier version had is reused, with its vector.
 */
async function storePassages(change: Change, note: NoteRow, title: string, cuts: CountedPassage[]): Promise<number[]> {
  const { tx, datasetId, version } = change;
  const { id, number, heading, text, isCurrent } = notePassages;
  const ofNote = eq(notePassages.noteId, note.id);
  // As JSON, since a driver drops a leading BOM from text.
  const words = sql<string>`json_build_array(${notePassages.title}, ${heading}, ${text})::text`;
  const stored =
    note.latest > 1 ? await tx.select({ id, number, words, isCurrent }).from(notePassages).where(ofNote) : [];
  const known = new Map(stored.map((row) => [JSON.stringify(JSON.parse(row.words)), row.number]));
  let last = stored.reduce((most, row) => Math.max(most, row.number), 0);
  const fresh: (typeof notePassages.$inferInsert)[] = [];
  const titleWords = wordsColumnOf(title).trimEnd();
  const wanted = new Set(
    cuts.map((cut) => {
      const key = JSON.stringify([title, cut.heading, cut.text]);
      if (!known.has(key)) {
        known.set(key, ++last);
        const place = { id: newId(), datasetId, noteId: note.id, number: last };
        fresh.push({ ...cut, ...place, title, words: titleWords + cut.words, isCurrent: true, version });
      }
      return known.get(key) as number;
    }),
  );
  const flipped = stored.filter((row) => row.isCurrent !== wanted.has(row.number)).map((row) => row.id);
  if (flipped.length > 0) {
    await tx
      .update(notePassages)
      .set({ isCurrent: sql`not ${isCurrent}`, version })
      .where(isAnyOf(id, flipped));
  }
  await insertMany(tx, notePassages, fresh);
  if (fresh.length > 0) change.wake({ kind: "embeddings" });
  return [...wanted];
}

interface WriteOptions {
  /** Its passages, if they were cut ahead of the lock. */
  cuts?: CountedPassage[] | null;
  /** The id that a new note takes. */
  noteId?: string;
  /** An earlier date for a new note. */
  recordedAt?: Date;
}

/** `putNote`, within a change that the caller holds. */
export async function writeNote(
  change: Change,
  input: PutNoteInput,
  options: WriteOptions = {},
): Promise<PutNoteResult> {
  const { tx, datasetId, version, at } = change;
  const { cuts } = options;
  const recordedAt = options.recordedAt && options.recordedAt < at ? options.recordedAt : at;
  const found = input.key === undefined ? undefined : await findNote(tx, datasetId, input.key);
  checkVersion(found, input.ifVersion);
  const isLatest = found && and(eq(noteVersions.noteId, found.id), eq(noteVersions.number, found.latest));
  const [before] = isLatest ? await tx.select().from(noteVersions).where(isLatest) : [];
  const fields = fieldsOf(input, before);
  const changed = !before || JSON.stringify(fields) !== JSON.stringify(fieldsOf({ dataset: input.dataset }, before));

  const noteId = found?.id ?? options.noteId ?? newId();
  const state = { latest: (found?.latest ?? 0) + Number(changed), writtenAt: at };
  const note = {
    id: noteId,
    datasetId,
    key: input.key ?? noteId,
    createdAt: recordedAt,
    mergedAt: null,
    ...found,
    ...state,
  };
  await tx.insert(notes).values(note).onConflictDoUpdate({ target: notes.id, set: state });
  if (changed) {
    const title = fields.title ?? (note.key === noteId ? "" : note.key);
    const text = textOf(fields.content);
    await tx.insert(noteVersions).values({
      ...fields,
      datasetId,
      noteId,
      number: note.latest,
      chars: text.length,
      excerpt: storableText(truncate(text, EXCERPT_CHARS)),
      passages: await storePassages(change, note, title, cuts ?? (await cutAndCount(fields.content, note.key))),
      recordedAt,
      version,
    });
  }
  return { noteId, key: note.key, version: note.latest, changed };
}

/** Stores a note, or its next version. It can be recalled as soon as this returns. */
export async function putNote(ctx: Context, input: PutNoteInput): Promise<PutNoteResult> {
  const content = input.text ?? input.data;
  // A write that needs an earlier version creates no dataset.
  const needsNote = content === undefined || Boolean(input.ifVersion);
  const dataset = await (needsNote ? findDataset : findOrCreateDataset)(ctx, input.dataset);
  if (!dataset) {
    checkVersion(undefined, input.ifVersion);
    throw nothingToStore();
  }
  // The note's key says how to cut it, also when the caller names it by its id.
  const { key = "" } = input;
  const named = uuid.safeParse(key).success ? await findNote(ctx.db, dataset.id, key) : undefined;
  // Before the lock is taken, since a long note takes seconds.
  const cuts = content === undefined ? null : await cutAndCount(content, named?.key ?? key);
  return changeDataset(ctx, dataset.id, (change) => writeNote(change, input, { cuts }));
}
