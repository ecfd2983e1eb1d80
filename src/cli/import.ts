import { SodaError } from "@/contract/errors";
import { isForNotes } from "@/import/find-documents";
import { type DocumentOptions, importDocuments } from "@/import/import-documents";
import { importFile } from "@/import/import-file";
import { progressOf } from "./progress";
import { type DatasetOptions, withClient } from "./with-client";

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
