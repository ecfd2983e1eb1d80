import { type ImportOptions, importFile } from "@/import/import-file";
import { progressOf } from "./progress";
import { type DatasetOptions, withClient } from "./with-client";

function onStopped(): void {
  console.error("The import stopped. What was sent is kept, and the same command goes on from there.");
}

export function importHistory(path: string, options: DatasetOptions & ImportOptions): Promise<void> {
  return withClient(options, async (connect) => {
    const lines = await importFile(path, { ...options, progressOf, onStopped }, connect);
    console.log(lines.join("\n"));
  });
}
