import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type DatasetOptions, withClient } from "./with-client";

/** The file gets its name only once it is whole, so a failed export leaves an earlier one as it was. */
export function exportArchive(file: string | undefined, options: DatasetOptions): Promise<void> {
  return withClient(options, async (connect) => {
    const text = connect().archiveDataset(options.dataset);
    if (file === undefined) return pipeline(text, process.stdout, { end: false });
    const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
    try {
      await pipeline(text, createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true }));
      await rename(partial, file);
    } finally {
      await rm(partial, { force: true });
    }
    console.error(`Wrote ${file}.`);
  });
}
