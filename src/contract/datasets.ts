import { z } from "zod";
import { episode } from "./episodes";
import { dryRunOption, erased } from "./erasure";
import { entity, fact } from "./facts";
import { datasetRef, id, plainText } from "./fields";
import { limits } from "./limits";
import { message } from "./messages/message";
import { note } from "./notes";
import { pageFields, pageOptions } from "./paging";

export const listDatasetsInput = z.object({
  q: plainText.max(limits.nameChars).optional().describe("Part of the dataset's name, in any case."),
  ...pageOptions,
});
export type ListDatasetsInput = z.output<typeof listDatasetsInput>;

export const datasetPage = z.object({
  datasets: z.array(
    z.object({
      dataset: z.string(),
      createdAt: z.string(),
      changedAt: z.string(),
      threadCount: z.int(),
      factCount: z.int().describe("The facts that hold now."),
      noteCount: z.int(),
    }),
  ),
  ...pageFields,
});
export type DatasetPage = z.output<typeof datasetPage>;

export const datasetExport = z.object({
  dataset: z.string(),
  exportedAt: z.string(),
  threads: z.array(
    z.object({
      threadId: id,
      tags: z.array(z.string()),
      scope: z.string().nullable(),
      createdAt: z.string(),
      messages: z.array(message),
    }),
  ),
  episodes: z.array(episode),
  facts: z.array(fact).describe("Superseded, finished and planned ones too."),
  entities: z.array(entity),
  notes: z.array(note.extend({ earlierVersions: z.array(note) })),
  recalls: z
    .array(z.object({ recallId: id, threadId: id.nullable(), query: z.string().nullable(), createdAt: z.string() }))
    .describe("The queries in the recall log, oldest first. One that a deletion has erased is null."),
});
export type DatasetExport = z.output<typeof datasetExport>;

export const forgetDatasetInput = datasetRef.extend(dryRunOption);
export type ForgetDatasetInput = z.output<typeof forgetDatasetInput>;

export const forgottenDataset = z.object({
  dataset: z.string(),
  deleted: z
    .object({ threads: z.int(), episodes: z.int(), facts: z.int(), entities: z.int() })
    .describe("All 0 in a dry run."),
  erased,
});
export type ForgottenDataset = z.output<typeof forgottenDataset>;
