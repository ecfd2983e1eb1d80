import { z } from "zod";
import { datasetName, fraction, id } from "./fields";

export const ARCHIVE_FORMAT = "soda-archive";
export const ARCHIVE_VERSION = 2;

export const archiveHeader = z.object({
  kind: z.literal("header"),
  format: z.literal(ARCHIVE_FORMAT),
  version: z.int(),
  archiveId: id,
  dataset: z.string(),
  exportedAt: z.iso.datetime(),
  timelineConfidence: fraction.nullable(),
});
export type ArchiveHeader = z.output<typeof archiveHeader>;

/** An archive without this last line is not whole. */
export const archiveEnd = z.object({
  kind: z.literal("end"),
  records: z.int(),
  sha256: z.string().describe("Of every line before it, as compact JSON with a line feed."),
});

export const archiveRecord = z
  .looseObject({ kind: z.string() })
  .describe("One line of an archive: its header, a row of one kind, or its end.");
export type ArchiveRecord = z.output<typeof archiveRecord>;

export const archiveInput = z.object({
  dataset: datasetName,
  asText: z
    .boolean()
    .default(false)
    .describe("Streams the archive's text in long strings, in place of its records. Over tRPC that is much quicker."),
});
export type ArchiveInput = z.output<typeof archiveInput>;

export const restoreInput = z.object({
  dataset: datasetName.describe("The dataset to restore into, which must be new or empty."),
  text: z.string().describe("The archive's next characters. A piece may end anywhere but in the first line."),
  offset: z.int().min(0).default(0).describe("How many UTF-16 code units of the archive come before `text`."),
  archiveId: id.optional().describe("What the first piece was answered with. Every later piece needs it."),
  last: z.boolean().default(true).describe("Whether the archive ends here. It is then checked and restored."),
});
export type RestoreInput = z.output<typeof restoreInput>;

export const restoreState = z.object({
  dataset: z.string(),
  archiveId: id,
  status: z
    .enum(["receiving", "restored", "already_restored"])
    .describe("Until it is restored, the dataset reads as empty."),
  received: z.int().describe("The `offset` of the next piece. It is further on if an earlier try got that far."),
  keptIds: z.boolean().nullable().describe("Once restored, false if ids were changed because they are in use here."),
  records: z.record(z.string(), z.int()).nullable().describe("Once restored, how many there were of each kind."),
});
export type RestoreState = z.output<typeof restoreState>;
