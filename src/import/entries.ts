import type { NewFact, NewMessage } from "@/client/types";

export type DateOrder = "dmy" | "mdy" | "ymd";

export interface ReadOptions {
  dateOrder?: DateOrder;
  timezone?: string;
  /** Each is `name=role`. */
  role?: string[];
  thread?: string;
  tag?: string[];
  user?: string;
  encoding?: string;
}

/** One record of a file, in any format: a message, a conversation, a memory, a fact or an entity. */
export interface Item {
  /** The line that it starts on. */
  line: number;
  value: unknown;
}

/** A record that is an object, with whatever keys the file gave it. */
export type FileRecord = Record<string, unknown>;

/** A record that could not be parsed, while those after it can. */
export interface Problem {
  kind: "problem";
  /** Such as "Line 12" or "Line 1, conversation 3, message 5". */
  place: string;
  cause: string;
  /** Whether the record is of no kind that Soda knows. */
  isUnknown?: boolean;
}

export interface ThreadHeading {
  key: string;
  scope?: string;
  tags?: string[];
  metadata?: Record<string, unknown>;
  /** What tells this conversation from another version of it, or from another with its key. */
  file?: { keyMayRepeat?: boolean; otherKeys?: string[]; replaced?: string[] };
}

/** What a file holds, in Soda's own shapes. */
export type Entry =
  | { kind: "message"; place: string; thread: ThreadHeading; message: NewMessage }
  | { kind: "fact"; place: string; fact: NewFact }
  | { kind: "left out"; what: string }
  | Problem;

/** Thrown for one record. Its message is the cause, and the cure if there is one. */
export class Unreadable extends Error {}

/** The record is no message at all. A file that has only these is of an unknown format. */
export class UnknownRecord extends Unreadable {}

export const UNKNOWN_FORMAT =
  "This file's format is unknown. Soda reads messages as JSON or JSON Lines, CSV whose header names a role and a " +
  "text column (role,text,time), its own archives, and the exports of ChatGPT, Claude, Claude Code, Open WebUI, " +
  "AI Studio, Telegram, Mem0 and Memory Soda. To store a text file as a note, use `soda import --as notes`.";

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** An id or a time as text. An object, such as MongoDB's `{"$oid": …}`, stays apart from every other. */
export function textOf(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

const SHOWN_CHARS = 60;

/** A value from the file, short and with no control character that a terminal would obey. */
export function quoted(value: unknown): string {
  const json = JSON.stringify(value) ?? "nothing";
  return (json.length > SHOWN_CHARS ? `${json.slice(0, SHOWN_CHARS).toWellFormed()}…` : json).replace(/\p{Cc}/gu, " ");
}
