import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { SodaError } from "@/contract/errors";
import { type DatasetOptions, withClient } from "./with-client";

async function* whole(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let last = "";
  for await (last of lines) yield last;
  if (!last.startsWith('{"kind":"end"')) throw new SodaError("unavailable", "The archive broke off. Export it again.");
}

/** The file gets its name only once it is whole, so a failed export leaves an earlier one as it was. */
export function exportArchive(file: string | undefined, options: DatasetOptions): Promise<void> {
  return withClient(options, async (connect) => {
    const lines = whole(connect().archiveDataset(options.dataset));
    if (file === undefined) return pipeline(lines, process.stdout, { end: false });
    const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
    try {
      await pipeline(lines, createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true }));
      await rename(partial, file);
    } finally {
      await rm(partial, { force: true });
    }
    console.error(`Wrote ${file}.`);
  });
}
