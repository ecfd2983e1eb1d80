import { createHash, randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import {
  ARCHIVE_FORMAT,
  ARCHIVE_VERSION,
  type ArchiveHeader,
  type ArchiveInput,
  type ArchiveRecord,
} from "@/contract/archive";
import { SodaError } from "@/contract/errors";
import { linesOf } from "@/contract/lines-of";
import type { Transaction } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import type { Context } from "@/memory/core/context";
import { inSnapshot } from "@/memory/core/dataset-queue";
import { findDataset } from "@/memory/core/find-dataset";
import { readSection } from "./read-section";
import { sections } from "./sections";

function noDataset(): SodaError {
  return new SodaError("not_found", "No such dataset in this project, so there is nothing to archive. Check its name.");
}

async function writeArchive(tx: Transaction, datasetId: string, now: Date, file: FileHandle): Promise<void> {
  const [dataset] = await tx.select().from(datasets).where(eq(datasets.id, datasetId));
  if (!dataset) throw noDataset();
  const hash = createHash("sha256");
  let records = 0;
  async function write(batch: ArchiveRecord[]): Promise<void> {
    const text = batch.map((record) => `${JSON.stringify(record)}\n`).join("");
    hash.update(text);
    records += batch.length;
    await file.appendFile(text);
  }

  const header: ArchiveHeader = {
    kind: "header",
    format: ARCHIVE_FORMAT,
    version: ARCHIVE_VERSION,
    archiveId: randomUUID(),
    dataset: dataset.name,
    exportedAt: new Date(Math.max(now.getTime(), dataset.changedAt.getTime())).toISOString(),
    timelineConfidence: dataset.timelineConfidence,
  };
  await write([header]);
  for (const section of sections) {
    for await (const rows of readSection(tx, section, datasetId)) {
      // On a line, `kind` names the section.
      await write(rows.map(({ kind: factKind, ...row }) => ({ kind: section.kind, ...row, factKind })));
    }
  }
  await file.appendFile(`${JSON.stringify({ kind: "end", records, sha256: hash.digest("hex") })}\n`);
}

/**
 * One snapshot goes to a scratch file, and the reader is served from that. A transaction that waited for a slow reader
 * would hold a connection, and on the embedded database the only one.
 */
async function* textOf(ctx: Context, datasetId: string): AsyncGenerator<string> {
  const path = join(tmpdir(), `soda-archive-${randomUUID()}`);
  const file = await open(path, "ax+", 0o600);
  try {
    // Once unlinked, the file disappears with the process, even after a crash.
    await unlink(path);
    await inSnapshot(ctx, (tx) => writeArchive(tx, datasetId, ctx.now(), file));
    yield* file.createReadStream({ start: 0, encoding: "utf8", autoClose: false });
  } finally {
    await file.close();
  }
}

async function* recordsIn(text: AsyncIterable<string>): AsyncGenerator<ArchiveRecord> {
  for await (const line of linesOf(text)) yield JSON.parse(line);
}

/** Finds the dataset before it streams, so that a wrong name is a plain 404. */
export async function archiveDataset(
  ctx: Context,
  input: ArchiveInput,
): Promise<AsyncIterable<ArchiveRecord | string>> {
  const dataset = await findDataset(ctx, input.dataset);
  if (!dataset) throw noDataset();
  const text = textOf(ctx, dataset.id);
  return input.asText ? text : recordsIn(text);
}
