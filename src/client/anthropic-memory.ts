import { ApiError, isTransient, MemorySodaError, messageOf } from "./errors";
import { MemorySoda } from "./memory-soda";
import type { Note } from "./types";

/** The input of Anthropic's `memory_20250818` tool. */
export type MemoryCommand =
  | { command: "view"; path: string; view_range?: [number, number] }
  | { command: "create"; path: string; file_text: string }
  | { command: "str_replace"; path: string; old_str: string; new_str?: string }
  | { command: "insert"; path: string; insert_line: number; insert_text: string }
  | { command: "delete"; path: string }
  | { command: "rename"; old_path: string; new_path: string };

export interface AnthropicMemoryOptions {
  /** Whose files they are. */
  dataset: string;
  /** By default `new MemorySoda()`. */
  client?: MemorySoda;
}

export interface AnthropicMemory {
  /** Gives the text of the tool's result. A command that fails throws, with a message written for the model. */
  execute(command: MemoryCommand, options?: { abortSignal?: AbortSignal }): Promise<string>;
}

interface Store {
  client: MemorySoda;
  dataset: string;
  call: { signal?: AbortSignal };
}

type Command<Name> = Extract<MemoryCommand, { command: Name }>;

const ROOT = "/memories";
/** Claude is told that a view of a whole file stops here. */
const VIEW_CHARS = 16_000;
const SNIPPET_LINES = 3;
const MOST_TRIES = 40;

function fail(message: string): never {
  throw new MemorySodaError(message);
}

function missing(path: string): never {
  fail(`The path ${path} does not exist. Please provide a valid path.`);
}

/** A path in its one spelling, which is its note's key. */
function keyOf(path: string): string {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  const isInside = path.startsWith("/") && `/${parts[0]}` === ROOT && !parts.includes("..");
  if (!isInside || /[\\\p{Cc}]|%(2e|2f|5c)/iu.test(path)) {
    fail(`Error: The path ${JSON.stringify(path)} is not a plain path under ${ROOT}`);
  }
  return `/${parts.join("/")}`;
}

/** Gives null if the note is gone, or if another writer got there first. */
function unlessRaced<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error) => {
    if (error instanceof ApiError && (error.code === "not_found" || error.code === "conflict")) return null;
    throw error;
  });
}

function backOff(tries: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, Math.random() * 20 * tries));
}

async function untilDone<T>(path: string, attempt: () => Promise<T | null>): Promise<T> {
  for (let tries = 1; tries <= MOST_TRIES; tries++) {
    const result = await attempt();
    if (result !== null) return result;
    await backOff(tries);
  }
  fail(`Error: Others keep changing ${path}, so it was left as it is. Try again`);
}

function fileAt({ client, dataset, call }: Store, path: string): Promise<Note | null> {
  return unlessRaced(client.getNote(dataset, path, {}, call));
}

/** A directory is only the start that its files' keys share, so none is empty but the root. */
async function filesUnder({ client, dataset, call }: Store, path: string): Promise<Note[]> {
  const files: Note[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listNotes(dataset, { prefix: `${path}/`, brief: true, limit: 200, cursor }, call);
    files.push(...page.notes);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return files;
}

/** The file at a path, or else all those in the directory. */
async function filesAt(store: Store, path: string): Promise<Note[]> {
  const file = await fileAt(store, path);
  return file ? [file] : filesUnder(store, path);
}

async function isFree(store: Store, path: string): Promise<boolean> {
  for (let end = path.indexOf("/", ROOT.length + 1); end > 0; end = path.indexOf("/", end + 1)) {
    if (await fileAt(store, path.slice(0, end))) fail(`Error: ${path.slice(0, end)} is a file, not a directory`);
  }
  return path !== ROOT && (await filesAt(store, path)).length === 0;
}

/** Each line keeps its line break, so that joining them gives the text back. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function numbered(lines: string[], first: number, last: number): string {
  const shown = lines.slice(first - 1, last);
  return shown.map((line, index) => `${String(first + index).padStart(6)}\t${line.replace(/\n$/, "")}`).join("\n");
}

function sizeOf(chars: number): string {
  if (chars < 1024) return `${chars}B`;
  return chars < 1024 ** 2 ? `${(chars / 1024).toFixed(1)}K` : `${(chars / 1024 ** 2).toFixed(1)}M`;
}

async function viewDirectory(store: Store, path: string): Promise<string> {
  const files = await filesUnder(store, path);
  if (files.length === 0 && path !== ROOT) missing(path);
  const sizes = new Map([[path, 0]]);
  for (const { key, chars } of files) {
    const parts = key.slice(path.length + 1).split("/");
    if (parts.some((part) => part.startsWith(".") || part === "node_modules")) continue;
    for (let depth = 0; depth <= Math.min(2, parts.length); depth++) {
      const entry = [path, ...parts.slice(0, depth)].join("/") + (depth > 0 && depth < parts.length ? "/" : "");
      sizes.set(entry, (sizes.get(entry) ?? 0) + chars);
    }
  }
  const header = `Here're the files and directories up to 2 levels deep in ${path}, excluding hidden items and node_modules:`;
  return [header, ...[...sizes].map(([entry, chars]) => `${sizeOf(chars)}\t${entry}`)].join("\n");
}

async function view(store: Store, path: string, range?: [number, number]): Promise<string> {
  const file = path === ROOT ? null : await fileAt(store, path);
  if (!file) return viewDirectory(store, path);
  const lines = linesOf(file.text);
  const [first, last] = range ?? [1, lineAt(file.text, VIEW_CHARS)];
  if (first < 1 || first > Math.max(lines.length, 1) || (last < first && last !== -1)) {
    fail(`Error: Invalid \`view_range\`: [${first}, ${last}]. The file has lines 1 to ${lines.length}`);
  }
  const more = !range && last < lines.length ? `\n(It has ${lines.length} lines. Use view_range for the rest.)` : "";
  const content = numbered(lines, first, last === -1 ? lines.length : last);
  return `Here's the content of ${path} with line numbers:\n${content}${more}`;
}

async function create(store: Store, path: string, text: string): Promise<string> {
  const { client, dataset, call } = store;
  const note = { key: path, text, ifVersion: 0 };
  const created = (await isFree(store, path)) && (await unlessRaced(client.putNote(dataset, note, call)));
  return created ? `File created successfully at: ${path}` : fail(`Error: File ${path} already exists`);
}

/** If another writer gets in between the read and the write, the edit is made again on their text. */
function edit(store: Store, path: string, change: (text: string) => [text: string, reply: string]): Promise<string> {
  const { client, dataset, call } = store;
  return untilDone(path, async () => {
    const file = (await fileAt(store, path)) ?? missing(path);
    const [text, reply] = change(file.text);
    // By id, since a file that was deleted and made again may be at the same version.
    const written = await unlessRaced(
      client.putNote(dataset, { key: file.noteId, text, ifVersion: file.version }, call),
    );
    return written && reply;
  });
}

function replace(text: string, path: string, { old_str, new_str = "" }: Command<"str_replace">): [string, string] {
  if (old_str === "") fail("No replacement was performed, since old_str is empty.");
  const start = text.indexOf(old_str);
  if (start < 0) fail(`No replacement was performed, old_str \`${old_str}\` did not appear verbatim in ${path}.`);
  if (text.includes(old_str, start + 1)) {
    const lines = new Set<number>();
    for (let at = start, count = 0; at >= 0 && count++ < 100; at = text.indexOf(old_str, at + 1))
      lines.add(lineAt(text, at));
    const places = [...lines].join(", ");
    fail(
      `No replacement was performed. Multiple occurrences of old_str \`${old_str}\` in lines: ${places}. Please ensure it is unique`,
    );
  }
  const edited = text.slice(0, start) + new_str + text.slice(start + old_str.length);
  const [first, last] = [lineAt(edited, start), lineAt(edited, start + new_str.length)];
  const snippet = numbered(linesOf(edited), Math.max(1, first - SNIPPET_LINES), last + SNIPPET_LINES);
  return [edited, `The memory file has been edited.\n${snippet}`];
}

function insert(text: string, path: string, { insert_line, insert_text }: Command<"insert">): [string, string] {
  const lines = linesOf(text);
  if (!Number.isInteger(insert_line) || insert_line < 0 || insert_line > lines.length) {
    fail(
      `Error: Invalid \`insert_line\` parameter: ${insert_line}. It should be within the range of lines of the file: [0, ${lines.length}]`,
    );
  }
  const ended = (part: string): string => (part.endsWith("\n") ? part : `${part}\n`);
  const edited = [...lines.slice(0, insert_line).map(ended), ended(insert_text), ...lines.slice(insert_line)];
  return [edited.join(""), `The file ${path} has been edited.`];
}

async function remove(store: Store, path: string): Promise<string> {
  if (path === ROOT) fail(`Error: The ${ROOT} directory itself cannot be deleted`);
  const files = await filesAt(store, path);
  if (files.length === 0) missing(path);
  for (const { noteId } of files) await unlessRaced(store.client.deleteNote(store.dataset, noteId, {}, store.call));
  return `Successfully deleted ${path}`;
}

type Version = Pick<Note, "noteId" | "version">;

/** A file at its old path, and its copy at the new one. */
interface Copied {
  file: Note;
  copy: Version;
  to: string;
}

/** Deletes a file unless it has changed or gone. It outlasts an abort or a short outage, so that a rename can end. */
async function drop({ client, dataset }: Store, { noteId, version }: Version): Promise<boolean> {
  for (let tries = 1; ; tries++) {
    try {
      return Boolean(await unlessRaced(client.deleteNote(dataset, noteId, { ifVersion: version })));
    } catch (error) {
      if (!isTransient(error) || tries === MOST_TRIES) throw error;
      await backOff(tries);
    }
  }
}

async function copyFile(store: Store, from: string, to: string): Promise<Copied> {
  const file = (await fileAt(store, from)) ?? missing(from);
  const { text, title, tags, metadata, scope, pinned } = file;
  const note = { key: to, text, title, tags, metadata, scope, pinned, ifVersion: 0 };
  // With no abort signal, since a copy that was made unseen could not be taken back.
  const copy = await unlessRaced(store.client.putNote(store.dataset, note));
  return copy ? { file, copy, to } : fail(`Error: The destination ${to} already exists`);
}

/** Copies all of the files, or else takes back the copies that it made. */
async function copyFiles(store: Store, files: Note[], from: string, to: string): Promise<Copied[]> {
  const copied: Copied[] = [];
  try {
    for (const { key } of files) copied.push(await copyFile(store, key, to + key.slice(from.length)));
    return copied;
  } catch (error) {
    const failure = `Error: Nothing was renamed, and ${from} is as it was. ${messageOf(error)}`;
    for (const { copy } of copied) await drop(store, copy).catch(() => fail(`${failure} Part of a copy is at ${to}`));
    fail(failure);
  }
}

/** Deletes only the version that was copied. If the file has changed since, it is copied again. */
async function dropOriginal(store: Store, copied: Copied): Promise<void> {
  const { file, to } = copied;
  await untilDone(file.key, async () => {
    if ((await drop(store, copied.file)) || !(await fileAt(store, copied.file.noteId))) return true;
    if (!(await drop(store, copied.copy))) fail(`${file.key} and ${to} both changed, so both are kept`);
    copied = await copyFile(store, file.key, to);
    return null;
  });
}

/** No file is deleted until all are copied, so whatever fails, the directory is whole at one of its paths. */
async function rename(store: Store, from: string, to: string): Promise<string> {
  if (from === ROOT) fail(`Error: The ${ROOT} directory itself cannot be renamed`);
  const files = await filesAt(store, from);
  if (files.length === 0) missing(from);
  if (to.startsWith(`${from}/`)) fail(`Error: ${from} cannot be moved into itself`);
  if (!(await isFree(store, to))) fail(`Error: The destination ${to} already exists`);
  for (const copied of await copyFiles(store, files, from, to)) {
    await dropOriginal(store, copied).catch((error) =>
      fail(`Error: The files were copied to ${to}, but some are still at ${from}. ${messageOf(error)}`),
    );
  }
  return `Successfully renamed ${from} to ${to}`;
}

function run(store: Store, input: MemoryCommand): Promise<string> {
  if (input.command === "rename") return rename(store, keyOf(input.old_path), keyOf(input.new_path));
  const path = keyOf(input.path);
  switch (input.command) {
    case "view":
      return view(store, path, input.view_range);
    case "create":
      return create(store, path, input.file_text);
    case "str_replace":
      return edit(store, path, (text) => replace(text, path, input));
    case "insert":
      return edit(store, path, (text) => insert(text, path, input));
    case "delete":
      return remove(store, path);
    default:
      fail("Error: The commands are view, create, str_replace, insert, delete and rename");
  }
}

/**
 * A backend for Anthropic's memory tool, as in `anthropic.tools.memory_20250818(anthropicMemory({ dataset }))`.
 * Each file is a note whose key is its path. The replies are those that Anthropic specifies, which Claude expects.
 */
export function anthropicMemory({ dataset, client = new MemorySoda() }: AnthropicMemoryOptions): AnthropicMemory {
  // The SDK starts a step's calls together, and a later one may need the file that an earlier one makes.
  let last: Promise<unknown> = Promise.resolve();
  return {
    execute(command, options) {
      const result = last.then(() => run({ client, dataset, call: { signal: options?.abortSignal } }, command));
      last = result.catch(() => {});
      return result;
    },
  };
}
