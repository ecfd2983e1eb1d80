import { createHash } from "node:crypto";
import { realpath, stat } from "node:fs/promises";
import { dirname, relative, sep } from "node:path";
import { z } from "zod";
import type { MemorySoda } from "@/client/memory-soda";
import type { Note } from "@/client/types";
import { SodaError } from "@/contract/errors";
import { limits } from "@/contract/limits";
import { LARGEST_ENTRY_BYTES, listProblems } from "./check-file";
import { counted, type Problem } from "./entries";
import { type FindOptions, filesIn } from "./find-documents";
import type { ImportOptions } from "./import-file";
import { readText } from "./read-text";

export interface DocumentOptions extends ImportOptions, FindOptions {
  /** Goes before each key. */
  prefix?: string;
  /** Deletes the notes whose files have left the folder. */
  prune?: boolean;
  /** Makes every note match its file, even one that was edited in Soda or came from elsewhere. */
  overwrite?: boolean;
}

/** What a note's `metadata.imported` holds: hashes of the folder's path, the file's path and the file's text. */
const stamp = z.object({ folder: z.string(), file: z.string(), text: z.string() });

interface Document {
  path: string;
  key: string;
  note?: Note;
}

type Action = "add" | "update" | "replace edit" | "keep edit" | "unchanged" | "empty";
type Step = Document & { action: Action };

const KEYS_SHOWN = 10;
/** A note from elsewhere is taken for an older copy of a file if they have this share of their words in common. */
const LEAST_SHARED_WORDS = 0.4;

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

function stampOf(note: Note | undefined): z.output<typeof stamp> | undefined {
  return stamp.safeParse(note?.metadata?.imported).data;
}

async function readDocument(path: string, encoding: string | undefined): Promise<string> {
  const tooLarge = new SodaError("too_large", "It is larger than the 4 MB that a note may be. Split it.");
  let text = "";
  for await (const part of readText({ path, encoding })) {
    text += part;
    if (text.length > LARGEST_ENTRY_BYTES) throw tooLarge;
  }
  if (Buffer.byteLength(JSON.stringify(text)) > LARGEST_ENTRY_BYTES) throw tooLarge;
  if (text.includes("\0")) throw new SodaError("invalid", "It is not text. If it is UTF-16, give --encoding utf-16le.");
  return text;
}

function areAlike(a: string, b: string): boolean {
  const wordsOf = (text: string): Set<string> =>
    new Set(text.toLowerCase().match(/\p{sc=Han}|[^\s\p{P}\p{sc=Han}]+/gu));
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return 2 * shared >= LEAST_SHARED_WORDS * (ours.size + theirs.size);
}

async function actionFor({ path, key, note }: Document, options: DocumentOptions, client: MemorySoda): Promise<Action> {
  if (key.length > limits.keyChars) throw new SodaError("invalid", `Its key is over ${limits.keyChars} characters.`);
  const text = await readDocument(path, options.encoding);
  if (!note) return text.trim() === "" ? "empty" : "add";
  const last = stampOf(note);
  const stored = (await client.getNote(options.dataset, note.noteId)).text;
  if (stored === text) return (options.tag ?? []).every((tag) => note.tags.includes(tag)) ? "unchanged" : "update";
  if (options.overwrite) return "update";
  if (last?.text === hashOf(text)) return "keep edit";
  if (last?.file !== hashOf(path) && !areAlike(stored, text)) {
    const cure = "Give --prefix NAME/ to keep both, or --overwrite to replace it.";
    throw new SodaError("conflict", `A different document already has this key. ${cure}`);
  }
  return last?.text === hashOf(stored) ? "update" : "replace edit";
}

async function notesIn(client: MemorySoda, { dataset, prefix }: DocumentOptions): Promise<Note[]> {
  const notes: Note[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listNotes(dataset, { prefix, brief: true, limit: 200, cursor });
    notes.push(...page.notes);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return notes;
}

/** The documents at the paths, and the innermost folder that holds them all, from which their keys are counted. */
async function findAll(
  named: string[],
  options: DocumentOptions,
): Promise<{ root: string; paths: string[]; others: string[] }> {
  const [paths, others, folders] = [new Set<string>(), [] as string[], [] as string[]];
  for (const name of named) {
    const path = await realpath(name);
    const isFolder = (await stat(path)).isDirectory();
    folders.push(isFolder ? path : dirname(path));
    if (!isFolder) paths.add(path);
    else
      for await (const file of filesIn(path, options)) file.isDocument ? paths.add(file.path) : others.push(file.path);
  }
  let [root = ""] = folders;
  while (folders.some((folder) => relative(root, folder).split(sep)[0] === "..")) root = dirname(root);
  return { root, paths: [...paths], others };
}

async function send(
  { path, key, note }: Step,
  root: string,
  options: DocumentOptions,
  client: MemorySoda,
): Promise<void> {
  const text = await readDocument(path, options.encoding);
  const last = stampOf(note);
  const file = hashOf(path);
  // A file that is imported alone still belongs to the folder with which it first came.
  const imported = { folder: last?.file === file ? last.folder : hashOf(root), file, text: hashOf(text) };
  const tags = [...new Set([...(note?.tags ?? []), ...(options.tag ?? [])])];
  await client.putNote(options.dataset, { key, text, tags, metadata: { ...note?.metadata, imported } });
}

function listed(heading: string, names: string[]): string[] {
  if (names.length === 0) return [];
  const more = names.length > KEYS_SHOWN ? `, and ${(names.length - KEYS_SHOWN).toLocaleString("en")} more` : "";
  return [`${heading}: ${names.slice(0, KEYS_SHOWN).join(", ")}${more}`];
}

function report(steps: Step[], gone: Note[], { dataset, dryRun, prune }: DocumentOptions): string[] {
  const keysOf = (...actions: Action[]): string[] =>
    steps.filter(({ action }) => actions.includes(action)).map(({ key }) => key);
  const [added, updated] = [keysOf("add"), keysOf("update", "replace edit")];
  const counts = `${counted(added.length, "note")} added, ${updated.length} updated and ${keysOf("unchanged", "keep edit").length} unchanged`;
  return [
    dryRun
      ? `Nothing was stored. An import into ${dataset} would leave ${counts}.`
      : `Imported into ${dataset}: ${counts}.`,
    ...listed("New", added),
    ...listed("Changed", updated),
    ...listed("Also edited in Soda, where that edit stays as an earlier version", keysOf("replace edit")),
    ...listed(
      "Edited in Soda and kept so, since the file has not changed (--overwrite replaces them)",
      keysOf("keep edit"),
    ),
    ...listed(
      prune
        ? `${dryRun ? "To delete" : "Deleted"}, since the file is gone`
        : "Still recalled, though the file is gone (--prune deletes them)",
      gone.map(({ key }) => key),
    ),
    ...listed("Left out as empty", keysOf("empty")),
  ];
}

/** Stores Markdown and text files as notes, each under its path, and gives the lines that say what happened. */
export async function importDocuments(
  named: string[],
  options: DocumentOptions,
  client: MemorySoda,
): Promise<string[]> {
  const { root, paths, others } = await findAll(named, options);
  if (paths.length === 0) {
    throw new SodaError(
      "invalid",
      `${named.join(", ")} holds no Markdown or text document. To import a chat, name its file.`,
    );
  }
  const isOneFolder = named.length === 1 && paths[0] !== (await realpath(named.join()));
  if (options.prune && !isOneFolder)
    throw new SodaError("invalid", "--prune needs one folder, to see which files are gone.");
  const nameOf = (path: string): string => relative(root, path).split(sep).join("/").normalize();

  const notes = await notesIn(client, options);
  const byKey = new Map(notes.map((note) => [note.key, note]));
  const byFile = new Map(notes.map((note) => [stampOf(note)?.file, note]));
  const documents = paths.map((path): Document => {
    const key = (options.prefix ?? "") + nameOf(path);
    const note = byFile.get(hashOf(path)) ?? byKey.get(key);
    return { path, key: note?.key ?? key, note };
  });

  const [steps, problems] = [[] as Step[], [] as Problem[]];
  const keys = new Set<string>();
  for (const document of documents) {
    try {
      if (keys.has(document.key)) {
        throw new SodaError(
          "conflict",
          `Another file has the key ${document.key}. Delete that note, and import again.`,
        );
      }
      keys.add(document.key);
      steps.push({ ...document, action: await actionFor(document, options, client) });
    } catch (error) {
      if (!(error instanceof SodaError)) throw error;
      problems.push({ kind: "problem", place: nameOf(document.path), cause: error.message });
    }
  }
  const unreadable = listProblems({ problems: problems.slice(0, KEYS_SHOWN), problemCount: problems.length });
  if (problems.length > 0 && (!options.skipUnreadable || steps.length === 0)) {
    const cure = steps.length > 0 ? " Mend these, or leave them out with --skip-unreadable." : "";
    throw new SodaError("invalid", `${unreadable}\nNothing was imported.${cure}`);
  }

  const stillThere = new Set(others.map(hashOf));
  const gone = notes.filter((note) => {
    const last = stampOf(note);
    return isOneFolder && last?.folder === hashOf(root) && !keys.has(note.key) && !stillThere.has(last.file);
  });
  if (!options.dryRun) {
    const writes = steps.filter(({ action }) => ["add", "update", "replace edit"].includes(action));
    const progress = options.progressOf?.("Importing", writes.length);
    try {
      for (const [index, step] of writes.entries()) {
        await send(step, root, options, client);
        progress?.show(index + 1);
      }
      for (const { noteId } of options.prune ? gone : []) await client.deleteNote(options.dataset, noteId);
    } catch (error) {
      options.onStopped?.();
      throw error;
    } finally {
      progress?.clear();
    }
  }
  return [
    ...report(steps, gone, options),
    ...listed("Left out as chats, links or other kinds of file", others.map(nameOf)),
    ...(problems.length > 0 ? [`Left out:\n${unreadable}`] : []),
  ];
}
