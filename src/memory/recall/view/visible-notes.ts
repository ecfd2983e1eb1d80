import type { IndexedNote, IndexedNotePassage, NoteVersion } from "@/memory/index/note-store";
import { type HiddenReason, isInScope, passesFilters, type RecallFilter } from "./recall-filter";
import type { View } from "./view";

export interface VisibleNote {
  note: IndexedNote;
  version: NoteVersion;
}

/** The version that was in force at the time that the request asks about, or why the request does not see the note. */
export function versionInView(note: IndexedNote, filter: RecallFilter): NoteVersion | HiddenReason {
  const at = Math.min(filter.asOf, filter.validAt?.(0) ?? Infinity);
  const version = note.versions.findLast(({ recordedAt }) => recordedAt <= at);
  if (!version || (note.mergedAt ?? 0) > filter.asOf) return "learnt_later";
  if (!isInScope(filter, note, version.scope)) return "other_scope";
  return passesFilters(filter, version.recordedAt, version.tags, null, version.metadata) ? version : "filtered_out";
}

export function* visibleNotes(notes: Iterable<IndexedNote>, filter: RecallFilter): Generator<VisibleNote> {
  for (const note of notes) {
    const version = versionInView(note, filter);
    if (typeof version !== "string") yield { note, version };
  }
}

/** Newest first. What a shared dataset has pinned is pinned for its own recalls alone. */
export function pinnedNotes({ index, filter }: View): VisibleNote[] {
  return [...visibleNotes(filter.shared === null ? index.notes.everPinned : [], filter)]
    .filter(({ version }) => version.pinned)
    .sort((a, b) => b.version.recordedAt - a.version.recordedAt || (a.note.id < b.note.id ? 1 : -1));
}

/** The first passages of a version. */
export function leadingPassages({ note, version }: VisibleNote, count: number): IndexedNotePassage[] {
  return version.passages.slice(0, count).flatMap((number) => note.passages.get(number) ?? []);
}

const places = new WeakMap<NoteVersion, Map<number, number>>();

/** Where in a version a passage stands, from 0. Undefined if the version does not hold it. */
export function placeIn(version: NoteVersion, { number }: IndexedNotePassage): number | undefined {
  // Until a note is edited, its passages are numbered in order.
  if (version.passages[number - 1] === number) return number - 1;
  const known = places.get(version) ?? new Map(version.passages.map((each, place) => [each, place]));
  places.set(version, known);
  return known.get(number);
}
