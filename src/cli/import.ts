import { SodaError } from "@/contract/errors";
import { isForNotes } from "@/import/find-documents";
import { type DocumentOptions, importDocuments } from "@/import/import-documents";
import { importFile, type Progress } from "@/import/import-file";
import { type DatasetOptions, withClient } from "./with-client";

const TERMINAL_MS = 100;
/** A log gets a line only now and then. */
const LOG_MS = 5000;

/** Shows on standard error how far through a file a stage is. */
function progressOf(stage: string, bytes: number): Progress {
  const { stderr } = process;
  let shownAt = performance.now();
  return {
    show(bytesRead) {
      if (performance.now() - shownAt < (stderr.isTTY ? TERMINAL_MS : LOG_MS)) return;
      shownAt = performance.now();
      const line = `${stage}: ${Math.floor((100 * bytesRead) / bytes)}%`;
      stderr.write(stderr.isTTY ? `\r${line}` : `${line}\n`);
    },
    clear() {
      if (stderr.isTTY) stderr.write("\r\u001b[K");
    },
  };
}

function onStopped(): void {
  console.error("The import stopped. What was sent is kept, and the same command goes on from there.");
}

export function importPaths(paths: string[], given: DatasetOptions & DocumentOptions): Promise<void> {
  const options = { ...given, progressOf, onStopped };
  return withClient(options, async (connect) => {
    const [documents, histories] = [[] as string[], [] as string[]];
    for (const path of paths) ((await isForNotes(path, options)) ? documents : histories).push(path);
    if (documents.length === 0 && (options.prefix || options.prune || options.overwrite)) {
      throw new SodaError(
        "invalid",
        "--prefix, --prune and --overwrite are for notes. Add --as notes to store this as one.",
      );
    }
    if (documents.length > 0) console.log((await importDocuments(documents, options, connect())).join("\n"));
    for (const path of histories) {
      if (paths.length > 1) console.log(`${path}:`);
      console.log((await importFile(path, options, connect)).join("\n"));
    }
  });
}
