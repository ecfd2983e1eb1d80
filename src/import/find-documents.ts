import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { SodaError } from "@/contract/errors";
import type { ReadOptions } from "./entries";
import { FileReader } from "./file-reader";
import { findHeader } from "./read-csv";
import { readItems } from "./read-items";
import { FENCE, readHead } from "./read-text";

export interface FindOptions extends ReadOptions {
  /** How to read a file, whatever its name and content suggest. */
  as?: "notes" | "history";
}

const DOCUMENT_NAME = /\.(md|markdown|mdx|txt|text|rst|adoc)$/i;
/** JSON records, perhaps under one line of comment. */
const STARTS_RECORDS = /^\s*(?:(?:#|\/\/).*\r?\n(?=\{"))?(?:\[\s*)*\{\s*"/;
/** What someone may write around a pasted chat, however short the chat. */
const PREAMBLE_CHARS = 200;
const ENTRIES_TRIED = 20;

function isMostlyProse(head: string): boolean {
  const chars = [0, 0] as [outside: number, inside: number];
  let isInside = false;
  for (const line of head.split("\n")) {
    if (FENCE.test(line)) isInside = !isInside;
    else chars[isInside ? 1 : 0] += line.trim().length;
  }
  return chars[0] > Math.max(chars[1], PREAMBLE_CHARS);
}

/** Chats are saved as .txt, and pasted into Markdown. A guide that shows a message as an example is no chat. */
async function holdsHistory(path: string, options: ReadOptions): Promise<boolean> {
  const source = { path, encoding: options.encoding };
  const head = await readHead(source);
  if (STARTS_RECORDS.test(head)) return true;
  const header = findHeader(head);
  const isTable = header?.delimiter === "|" && /^[\s|:]*-[\s|:-]*$/.test(head.split(/\r\n|\n|\r/)[header.line] ?? "");
  const isFenced = new RegExp(FENCE, "m").test(head);
  if (isTable || (isFenced ? isMostlyProse(head) : !header)) return false;
  if (header?.line === 1) return true;
  let tried = 0;
  for await (const { kind } of new FileReader(options).read(readItems(source, head))) {
    if (kind === "message" || kind === "fact") return true;
    if (++tried === ENTRIES_TRIED) break;
  }
  return false;
}

async function isDocument(path: string, options: FindOptions): Promise<boolean> {
  if (!DOCUMENT_NAME.test(path)) return false;
  if (options.as === "notes") return true;
  // What cannot be read as history is a document. If it cannot be read at all, importing it says why.
  return !(await holdsHistory(path, options).catch((error) =>
    error instanceof SodaError ? false : Promise.reject(error),
  ));
}

/** Whether a path that was named is for notes: a folder, or a Markdown or text file that holds no chat. */
export async function isForNotes(path: string, options: FindOptions): Promise<boolean> {
  if (options.as) return options.as === "notes";
  const found = await stat(path);
  if (found.isDirectory()) return true;
  return found.isFile() && !options.role && !options.thread && isDocument(path, options);
}

/** Hidden files and `node_modules` are passed over. A link is left out, since it may lead anywhere. */
export async function* filesIn(
  folder: string,
  options: FindOptions,
): AsyncGenerator<{ path: string; isDocument: boolean }> {
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesIn(path, options);
    else yield { path, isDocument: entry.isFile() && (await isDocument(path, options)) };
  }
}
