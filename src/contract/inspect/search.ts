import { z } from "zod";
import { datasetRef, id, plainText } from "../fields";
import { pageFields, pageOptions } from "../paging";

export const SEARCH_KINDS = ["facts", "messages", "episodes", "checkpoints"] as const;
export type SearchKind = (typeof SEARCH_KINDS)[number];

export const searchInput = datasetRef.extend({
  ...pageOptions,
  kind: z.enum(SEARCH_KINDS),
  q: plainText.trim().min(1).max(200).describe("Words that a hit must all have, in any case."),
});
export type SearchInput = z.output<typeof searchInput>;

export const searchHit = z.object({
  id,
  text: z.string().describe("The first match, with the text around it."),
  label: z.string().describe("Who said it, or what it covers."),
  at: z.string(),
  threadId: id.nullable(),
  sequenceNumber: z.int().nullable(),
});
export type SearchHit = z.output<typeof searchHit>;

export const searchPage = z.object({ hits: z.array(searchHit), nextCursor: pageFields.nextCursor });
export type SearchPage = z.output<typeof searchPage>;
