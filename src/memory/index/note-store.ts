import type { Metadata } from "@/contract/where";
import { Collection, ITEM_BYTES, type RowVector } from "./collection";
import type { Item } from "./items";
import { TimeOrder } from "./time-order";

export interface IndexedNote {
  id: string;
  key: string;
  mergedAt: number | null;
  /** Oldest first. */
  versions: NoteVersion[];
  /** Those of all its versions, by number. */
  passages: Map<number, IndexedNotePassage>;
}

export interface NoteVersion {
  number: number;
  title: string | null;
  tags: string[];
  metadata: Metadata;
  scope: string;
  pinned: boolean;
  /** The numbers of its passages, in the order of the text. */
  passages: number[];
  recordedAt: number;
}

export interface IndexedNotePassage extends Item {
  note: IndexedNote;
  number: number;
  title: string;
  heading: string;
  text: string;
  tokens: number;
}

export type NoteVersionRecord = NoteVersion & {
  noteId: string;
  note: Pick<IndexedNote, "key" | "mergedAt">;
  bytes: number;
};
export type NotePassageRecord = Omit<IndexedNotePassage, "docId" | "note"> & { noteId: string; isCurrent: boolean };

const VERSION_BYTES = 600;

function searchedText({ title, heading, text }: IndexedNotePassage): string {
  return `${title}\n${heading}\n${text}`;
}

function writtenAt({ versions }: IndexedNote): number {
  return versions.at(-1)?.recordedAt ?? 0;
}

/** Oldest first. */
export function compareNotes(a: IndexedNote, b: IndexedNote): number {
  return writtenAt(a) - writtenAt(b) || (a.id < b.id ? -1 : Number(a.id > b.id));
}

/** A dataset's notes, with their versions and passages. */
export class NoteStore {
  /** The passages of the versions in force. */
  readonly current = new Collection<IndexedNotePassage>(ITEM_BYTES.passage, searchedText);
  /** Those that only earlier versions hold. They are kept apart, or an often edited note's words would seem common. */
  readonly past = new Collection<IndexedNotePassage>(ITEM_BYTES.passage, searchedText);
  readonly timeline = new TimeOrder<IndexedNote>(writtenAt, compareNotes);
  /** Those of which any version is pinned. */
  readonly everPinned = new Set<IndexedNote>();
  /** What the versions take. The collections count their own. */
  bytes = 0;
  private readonly notes = new Map<string, IndexedNote & { bytes: number }>();

  private noteOf(id: string): IndexedNote & { bytes: number } {
    const note = this.notes.get(id) ?? { id, key: "", mergedAt: null, versions: [], passages: new Map(), bytes: 0 };
    this.notes.set(id, note);
    return note;
  }

  get(id: string): IndexedNote | undefined {
    return this.notes.get(id);
  }

  putVersion({ noteId, note: fields, bytes, ...version }: NoteVersionRecord): void {
    const note = Object.assign(this.noteOf(noteId), fields);
    const { versions } = note;
    if (versions.length > 0) this.timeline.remove(note);
    const before = versions.findLastIndex(({ number }) => number < version.number);
    const isKnown = versions[before + 1]?.number === version.number;
    versions.splice(before + 1, Number(isKnown), version);
    this.timeline.add(note);
    if (version.pinned) this.everPinned.add(note);
    if (isKnown) return;
    note.bytes += VERSION_BYTES + 2 * bytes;
    this.bytes += VERSION_BYTES + 2 * bytes;
  }

  putPassage(
    { id, noteId, number, title, heading, text, tokens, isCurrent }: NotePassageRecord,
    vector: RowVector,
  ): void {
    const note = this.noteOf(noteId);
    const [home, other] = isCurrent ? [this.current, this.past] : [this.past, this.current];
    other.remove(id);
    note.passages.set(number, home.put({ id, note, number, title, heading, text, tokens }, vector));
  }

  remove(noteId: string): void {
    const note = this.notes.get(noteId);
    if (!note) return;
    for (const { id } of note.passages.values()) if (!this.current.remove(id)) this.past.remove(id);
    if (note.versions.length > 0) this.timeline.remove(note);
    this.everPinned.delete(note);
    this.notes.delete(noteId);
    this.bytes -= note.bytes;
  }
}
