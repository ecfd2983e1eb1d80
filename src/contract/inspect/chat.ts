import { z } from "zod";
import { datasetRef } from "../fields";
import { limits } from "../limits";

export const chatInput = datasetRef.extend({
  context: z.string().describe("The recall block."),
  messages: z
    .array(z.object({ role: z.string().max(20), text: z.string() }))
    .min(1)
    .max(limits.batchItems)
    .describe("The conversation. The model answers the last."),
});
export type ChatInput = z.output<typeof chatInput>;
