import { z } from "zod";
import { factFilter, factHistory } from "../fact-reads";
import { datasetRef, id } from "../fields";
import { pageFields, pageOptions } from "../paging";

export const timelineInput = datasetRef.extend({ q: factFilter.shape.q, ...pageOptions });
export type TimelineInput = z.output<typeof timelineInput>;

export const belief = factHistory.shape.beliefs.element.extend({ factId: id, object: z.string() });
export type Belief = z.output<typeof belief>;

export const lane = z.object({
  key: z.string(),
  subject: z.string(),
  predicate: z.string(),
  scope: z.string().nullable(),
  beliefs: z.array(belief).describe("Each stretch in which a value was ever believed to hold."),
});
export type Lane = z.output<typeof lane>;

export const timeline = z.object({ lanes: z.array(lane), now: z.string(), nextCursor: pageFields.nextCursor });
export type Timeline = z.output<typeof timeline>;
