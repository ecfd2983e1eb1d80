import { stat } from "node:fs/promises";
import type { MemorySoda } from "@/client/memory-soda";
import { SodaError } from "@/contract/errors";
import { type Contents, checkFile, listProblems } from "./check-file";
import { counted, type ReadOptions } from "./entries";
import { FileReader } from "./file-reader";
import { isArchive, readItems } from "./read-items";
import { readHead, readText, type Source } from "./read-text";
import { sendEntries } from "./send-entries";

export interface Progress {
  show(bytesRead: number): void;
  clear(): void;
}

export interface ImportOptions extends ReadOptions {
  dataset: string;
  skipUnreadable?: boolean;
  dryRun?: boolean;
  /** Called as each reading of the file begins. */
  progressOf?(stage: string, bytes: number): Progress;
  /** Called if the import fails once it has begun to store. */
  onStopped?(): void;
}

/** Runs one reading of the file. */
type Stage = <T>(name: string, read: (source: Source) => Promise<T>) => Promise<T>;

function notesOn(contents: Contents, reader: FileReader): string[] {
  const notes = [...contents.leftOut].map(([what, count]) => `Left out ${what}: ${count.toLocaleString("en")}.`);
  if (reader.times.assumedUtc) notes.push("Times with no offset were read as UTC. --timezone names another zone.");
  if (reader.outOfOrder > 0) {
    notes.push(`Time runs backwards at ${counted(reader.outOfOrder, "message")}. Threads keep the file's order.`);
  }
  if (contents.problemCount > 0) notes.push(`Left out as unreadable:\n${listProblems(contents)}`);
  return notes;
}

async function restore(stage: Stage, client: MemorySoda, dataset: string): Promise<string[]> {
  const { records, keptIds } = await stage("Restoring", (source) => client.restoreArchive(dataset, readText(source)));
  if (!records) return [`This archive is already restored in ${dataset}.`];
  const restored = ["thread", "message", "episode"].map((kind) => counted(records[kind] ?? 0, kind)).join(", ");
  const ids = keptIds ? [] : ["Its ids are in use on this server, so the copy has new ones."];
  return [`Restored ${restored} and their facts into ${dataset}.`, ...ids];
}

/** Imports a file, and gives the lines that say what happened. */
export async function importFile(path: string, options: ImportOptions, connect: () => MemorySoda): Promise<string[]> {
  const { dataset, encoding, dryRun } = options;
  const file = await stat(path);
  if (!file.isFile()) throw new SodaError("invalid", `${path} is not a file. It is read twice, so a pipe will not do.`);
  const stage: Stage = (name, read) => {
    const progress = options.progressOf?.(name, file.size);
    return read({ path, encoding, onProgress: progress?.show }).finally(progress?.clear);
  };
  const head = await readHead({ path, encoding });
  if (isArchive(head)) {
    if (dryRun) throw new SodaError("invalid", "An archive has no dry run: it is restored whole or not at all.");
    return restore(stage, connect(), dataset);
  }

  const client = dryRun ? null : connect();
  const reader = new FileReader(options);
  const entriesIn = (source: Source) => reader.read(readItems(source, head));
  const contents = await stage("Checking", (source) =>
    checkFile(entriesIn(source), reader, options.skipUnreadable ?? false),
  );
  if (!client) {
    const held = `The file holds ${counted(contents.messages, "message")} and ${counted(contents.facts, "fact")}.`;
    return [held, ...notesOn(contents, reader)];
  }

  const target = { client, dataset, tags: options.tag };
  const { stored, threads, removed, differing, facts } = await stage("Importing", (source) =>
    sendEntries(entriesIn(source), target),
  ).catch((error) => {
    options.onStopped?.();
    throw error;
  });
  const known = contents.messages - stored - removed;
  const uncorrected =
    `It has ${counted(differing, "message")} with another time or role than this run read, and an import does not ` +
    "change those. If this run's options are the right ones, import into a new dataset, or forget the dataset first.";
  return [
    `Imported ${counted(stored, "message")} in ${counted(threads, "thread")}, and ${counted(facts, "fact")}, into ${dataset}.`,
    ...(known > 0 ? [`It already had ${counted(known, "message")} of the file.`] : []),
    ...(differing > 0 ? [uncorrected] : []),
    ...(removed > 0 ? [`Left out ${counted(removed, "message")} that you deleted or rewound earlier.`] : []),
    ...(facts < contents.facts ? [`Left out ${counted(contents.facts - facts, "fact")} imported before.`] : []),
    ...notesOn(contents, reader),
  ];
}
