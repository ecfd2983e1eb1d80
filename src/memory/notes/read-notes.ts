import { and, desc, eq, getTableColumns, gt, lt, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { DatasetExport } from "@/contract/datasets";
import { SodaError } from "@/contract/errors";
import { id } from "@/contract/fields";
import { groupBy } from "@/contract/group-by";
import { limits } from "@/contract/limits";
import {
  type GetNoteInput,
  type ListNotesInput,
  type ListNoteVersionsInput,
  type Note,
  type NoteContent,
  type NotePage,
  type NoteRef,
  type NoteVersionPage,
  noteKey,
} from "@/contract/notes";
import { shownScope, visibleScopes } from "@/contract/scope";
import { formatTime } from "@/contract/time";
import { whereMatcher } from "@/contract/where";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { notes, noteVersions } from "@/db/schema/notes";
import type { Context } from "@/memory/core/context";
import { countRows, readCursor, toPage } from "@/memory/core/cursor";
import { hasTags, typedWords } from "@/memory/core/filters";
import { findDataset, findSharedDatasets } from "@/memory/core/find-dataset";

export type NoteRow = typeof notes.$inferSelect;

export function textOf(content: NoteContent): string {
  return typeof content === "string" ? content : JSON.stringify(content);
}

/** The note with this key, or else the one with this id. */
export async function findNote(db: Queryable, datasetId: string, key: string): Promise<NoteRow | undefined> {
  const isNamed = or(eq(notes.key, key), id.safeParse(key).success ? eq(notes.id, key) : undefined);
  const found = await db
    .select()
    .from(notes)
    .where(and(eq(notes.datasetId, datasetId), isNamed));
  return found.find((note) => note.key === key) ?? found[0];
}

export function noSuchNote(key: string): SodaError {
  return new SodaError("not_found", `No note ${JSON.stringify(key)} here. Check its key or id, and the dataset.`);
}

export function checkVersion(note: NoteRow | undefined, ifVersion: number | undefined): void {
  if (ifVersion === undefined || ifVersion === (note?.latest ?? 0)) return;
  const state = note ? `is at version ${note.latest}` : "does not exist";
  throw new SodaError("conflict", `The note ${state}, and \`ifVersion\` is ${ifVersion}. Read it, and try again.`);
}

/** A key that may recall from a shared dataset may also read its notes. */
async function readableDataset(ctx: Context, name: string): Promise<{ id: string } | null | undefined> {
  return ctx.access.sharedDatasets.includes(name) ? (await findSharedDatasets(ctx, [name]))[0] : findDataset(ctx, name);
}

async function namedNote(ctx: Context, { dataset: name, key }: NoteRef): Promise<NoteRow> {
  const dataset = await readableDataset(ctx, name);
  const note = dataset && (await findNote(ctx.db, dataset.id, key));
  if (!note) throw noSuchNote(key);
  return note;
}

/** Joins a note to its latest version. */
export const isLatestVersion = and(eq(noteVersions.noteId, notes.id), eq(noteVersions.number, notes.latest));
const { content: _content, passages: _passages, ...outline } = getTableColumns(noteVersions);

/** Versions without their content, which may be megabytes. */
function outlines(db: Queryable, which: SQL | undefined) {
  return db
    .select({ ...outline, key: notes.key, createdAt: notes.createdAt, dataset: datasets.name })
    .from(notes)
    .innerJoin(noteVersions, eq(noteVersions.noteId, notes.id))
    .innerJoin(datasets, eq(datasets.id, notes.datasetId))
    .where(which);
}
type Outline = Awaited<ReturnType<typeof outlines>>[number];

function toNote(row: Outline, content: NoteContent): Note {
  const { noteId, dataset, key, number: version, title, chars, tags, metadata, pinned } = row;
  return {
    ...{ noteId, dataset, key, version, title, chars, tags, metadata, pinned },
    text: textOf(content),
    data: typeof content === "string" ? null : content,
    scope: shownScope(row.scope),
    createdAt: formatTime(row.createdAt),
    updatedAt: formatTime(row.recordedAt),
  };
}

/** A note that was deleted meanwhile is left out. */
async function withContent(db: Queryable, rows: Outline[]): Promise<Note[]> {
  const ids = rows.map((row) => row.id);
  const { id, content } = noteVersions;
  const read = await db.select({ id, content }).from(noteVersions).where(isAnyOf(id, ids));
  const contents = new Map(read.map((row) => [row.id, row.content]));
  return rows.flatMap((row) => (contents.has(row.id) ? [toNote(row, contents.get(row.id) as NoteContent)] : []));
}

export async function getNote(ctx: Context, input: GetNoteInput): Promise<Note> {
  const { id, latest } = await namedNote(ctx, input);
  const { version = latest } = input;
  const rows = await outlines(ctx.db, and(eq(notes.id, id), eq(noteVersions.number, version)));
  const [note] = await withContent(ctx.db, rows);
  if (note) return note;
  if (version <= latest) throw noSuchNote(input.key);
  throw new SodaError("not_found", `The note has no version ${version}. Its latest is ${latest}.`);
}

export async function getNoteById(ctx: Context, noteId: string): Promise<Note> {
  const { projectId, onlyDataset, sharedDatasets } = ctx.access;
  const isReadable = onlyDataset === null ? undefined : isAnyOf(datasets.name, [onlyDataset, ...sharedDatasets]);
  const which = and(eq(notes.id, noteId), isLatestVersion, eq(datasets.projectId, projectId), isReadable);
  const [note] = await withContent(ctx.db, await outlines(ctx.db, which));
  if (!note) throw noSuchNote(noteId);
  return note;
}

export async function exportNotes(db: Queryable, datasetId: string): Promise<DatasetExport["notes"]> {
  const rows = await outlines(db, eq(notes.datasetId, datasetId)).orderBy(notes.key, desc(noteVersions.number));
  const byNote = groupBy(await withContent(db, rows), ({ noteId }) => noteId);
  return [...byNote.values()].map(([latest, ...earlierVersions]) => ({ ...(latest as Note), earlierVersions }));
}

async function pageOf(
  db: Queryable,
  found: Outline[],
  { limit, brief }: { limit: number; brief: boolean },
  positionOf: (last: Outline) => unknown,
): Promise<{ page: Note[]; nextCursor: string | null }> {
  let room = brief ? Infinity : limits.requestBytes;
  const fitting = found.slice(0, limit).filter(({ chars }, index) => {
    room -= chars;
    return room >= 0 || index === 0;
  });
  const { rows, nextCursor } = toPage(found, fitting.length, positionOf);
  return { page: brief ? rows.map((row) => toNote(row, row.excerpt)) : await withContent(db, rows), nextCursor };
}

function holdsWord(word: string): SQL {
  const { content, title } = noteVersions;
  // The content is stored as JSON, so the word is looked for as JSON writes it.
  return sql`(strpos(lower(${notes.key} || ' ' || coalesce(${title}, '')), lower(${word})) > 0
    or strpos(lower(${content}), lower(${JSON.stringify(word).slice(1, -1)})) > 0)`;
}

export async function listNotes(ctx: Context, input: ListNotesInput): Promise<NotePage> {
  const { prefix, tags, q, scope, pinned, limit } = input;
  const after = readCursor(input.cursor, noteKey);
  const dataset = await readableDataset(ctx, input.dataset);
  if (!dataset) return { notes: [], total: 0, nextCursor: null };
  let matches = and(
    eq(notes.datasetId, dataset.id),
    isLatestVersion,
    prefix ? sql`starts_with(${notes.key}, ${prefix})` : undefined,
    hasTags(noteVersions.tags, tags),
    scope ? isAnyOf(noteVersions.scope, visibleScopes(scope)) : undefined,
    pinned === undefined ? undefined : eq(noteVersions.pinned, pinned),
    ...typedWords(q).map(holdsWord),
  );
  if (input.where) {
    const passes = whereMatcher(input.where);
    const passing = (await outlines(ctx.db, matches)).filter(({ metadata }) => passes(metadata));
    matches = isAnyOf(
      noteVersions.id,
      passing.map((row) => row.id),
    );
  }
  const matching = ctx.db
    .select({ id: notes.id })
    .from(notes)
    .innerJoin(noteVersions, eq(noteVersions.noteId, notes.id));
  const [found, total] = await Promise.all([
    outlines(ctx.db, and(matches, after === null ? undefined : gt(notes.key, after)))
      .orderBy(notes.key)
      .limit(limit + 1),
    countRows(ctx.db, matching.where(matches).$dynamic()),
  ]);
  const { page, nextCursor } = await pageOf(ctx.db, found, input, (last) => last.key);
  return { notes: page, total, nextCursor };
}

export async function listNoteVersions(ctx: Context, input: ListNoteVersionsInput): Promise<NoteVersionPage> {
  const before = readCursor(input.cursor, z.int32());
  const note = await namedNote(ctx, input);
  const isOlder = lt(noteVersions.number, before ?? note.latest + 1);
  const found = await outlines(ctx.db, and(eq(notes.id, note.id), isOlder))
    .orderBy(desc(noteVersions.number))
    .limit(input.limit + 1);
  const { page, nextCursor } = await pageOf(ctx.db, found, input, (last) => last.number);
  return { versions: page, total: note.latest, nextCursor };
}
