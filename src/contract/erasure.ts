import { z } from "zod";
import { id } from "./fields";

/** A report lists this many things of each kind, each with this much of its text. */
export const REPORT_LIMITS = { items: 100, chars: 300 };

export const dryRunOption = {
  dryRun: z.boolean().default(false).describe("Reports what would go, and changes nothing."),
};

export const wasDeleted = z.boolean().describe("False in a dry run.");

const excerpt = z.object({
  threadId: id,
  messageId: id,
  role: z.string(),
  text: z.string().describe(`Its first ${REPORT_LIMITS.chars} characters.`),
});
export type ErasedExcerpt = z.output<typeof excerpt>;

export const erased = z
  .object({
    dryRun: z.boolean(),
    counts: z.object({
      threads: z.int(),
      episodes: z.int(),
      facts: z.int(),
      notes: z.int(),
      messages: z.int(),
      sentences: z.int(),
    }),
    facts: z.array(z.object({ factId: id, subject: z.string(), predicate: z.string(), object: z.string() })),
    notes: z.array(z.object({ noteId: id, key: z.string(), versions: z.int() })),
    messages: z.array(excerpt),
    sentences: z
      .array(excerpt)
      .describe("Withheld from long-term memory, while the transcript keeps them. A whole reply counts as one."),
  })
  .describe(`What went, or would go. Each list holds the first ${REPORT_LIMITS.items}.`);
export type Erased = z.output<typeof erased>;
