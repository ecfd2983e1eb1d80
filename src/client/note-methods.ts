import type { CallOptions } from "./connection";
import { FactMethods } from "./fact-methods";
import type { NewNote, Note, Options, Outputs } from "./types";

/** The part of `MemorySoda` that works on notes. Wherever a method takes a note's key, its id will do too. */
export class NoteMethods extends FactMethods {
  /** Stores text or a JSON record, which can be recalled at once. Fields that are left out stay as they were. */
  putNote(dataset: string, note: NewNote, call?: CallOptions): Promise<Outputs["putNote"]> {
    const isRepeatable = note.key !== undefined && note.ifVersion === undefined;
    return this.connection[isRepeatable ? "retrying" : "once"](
      (via) => this.trpc.putNote.mutate({ ...note, dataset }, via),
      call,
    );
  }

  getNote(
    dataset: string,
    key: string,
    options?: Options<"getNote", "dataset" | "key">,
    call?: CallOptions,
  ): Promise<Note> {
    return this.connection.retrying((via) => this.trpc.getNote.query({ ...options, dataset, key }, via), call);
  }

  /** For a note whose dataset you do not know. */
  getNoteById(noteId: string, call?: CallOptions): Promise<Note> {
    return this.connection.retrying((via) => this.trpc.getNoteById.query({ noteId }, via), call);
  }

  listNotes(
    dataset: string,
    options?: Options<"listNotes", "dataset">,
    call?: CallOptions,
  ): Promise<Outputs["listNotes"]> {
    return this.connection.retrying((via) => this.trpc.listNotes.query({ ...options, dataset }, via), call);
  }

  listNoteVersions(
    dataset: string,
    key: string,
    options?: Options<"listNoteVersions", "dataset" | "key">,
    call?: CallOptions,
  ): Promise<Outputs["listNoteVersions"]> {
    return this.connection.retrying((via) => this.trpc.listNoteVersions.query({ ...options, dataset, key }, via), call);
  }

  /** Erases a note and all its versions. */
  deleteNote(
    dataset: string,
    key: string,
    options?: Options<"deleteNote", "dataset" | "key">,
    call?: CallOptions,
  ): Promise<Outputs["deleteNote"]> {
    return this.connection.once((via) => this.trpc.deleteNote.mutate({ ...options, dataset, key }, via), call);
  }
}
