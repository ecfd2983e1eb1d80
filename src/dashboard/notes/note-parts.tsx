import { Pin } from "lucide-react";
import type { ReactNode } from "react";
import type { Note } from "@/contract/notes";
import { usePlace } from "../data/url-state";
import { ROW_ACTION } from "../ui/data-table";

/** A note that was given no key has its id for one, which tells a reader nothing. */
export function nameOf({ noteId, key, title }: Note): string {
  return title ?? (key === noteId ? "Untitled" : key);
}

/** The text as a text box holds it: a record is indented, and a line ends in a plain line feed. */
export function shownText({ text, data }: Note): string {
  return data ? JSON.stringify(data, null, 2) : text.replace(/\r\n?/g, "\n");
}

/** Opens the note's panel. */
export function NoteButton({ note }: { note: Note }): ReactNode {
  const [, open] = usePlace("note");
  return (
    <button type="button" {...ROW_ACTION} onClick={() => open(note.noteId)}>
      {nameOf(note)}
      {note.pinned && <Pin aria-label="pinned" className="ml-1.5 inline size-3.5 text-primary" />}
    </button>
  );
}
