import type { z } from "zod";
import type { AddedFacts, DeletedFacts, newFact } from "./fact-writes";
import type { messageRef } from "./history";
import type { listNotesInput, Note, NotePage, NoteRef, PutNoteInput, PutNoteResult } from "./notes";
import type { Recall } from "./recall";

/** What a model cannot choose. */
export interface Binding {
  dataset: string;
  scope?: string;
  /** Other datasets, such as a handbook, that the tools read and never write. */
  shared?: string[];
}

/** The procedures that the tools call: the router's own in the MCP server, and the client's in an app. */
export interface ToolProcedures {
  recall(input: Binding & { query?: string; validAt?: string; include: ["raw"] }): Promise<Recall>;
  addFacts(input: { dataset: string; facts: z.input<typeof newFact>[] }): Promise<AddedFacts>;
  deleteFacts(input: { dataset: string; factIds: string[] }): Promise<DeletedFacts>;
  getThread(input: { threadId: string }): Promise<{ dataset: string }>;
  deleteMessage(input: z.output<typeof messageRef>): Promise<unknown>;
  putNote(input: PutNoteInput): Promise<PutNoteResult>;
  getNote(input: NoteRef): Promise<Note>;
  listNotes(input: z.input<typeof listNotesInput>): Promise<NotePage>;
  deleteNote(input: NoteRef): Promise<unknown>;
}

export interface LongTermTool<Input extends z.ZodObject, Output> {
  description: string;
  effect: "reads" | "adds" | "deletes";
  input: Input;
  run(procedures: ToolProcedures, binding: Binding, input: z.output<Input>): Promise<Output>;
}
