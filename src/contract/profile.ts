import { z } from "zod";
import { asOf, datasetName, id, scope } from "./fields";

export const profileKind = z.enum(["constraint", "pin", "instruction", "identity"]);
export type ProfileKind = z.output<typeof profileKind>;

export const profileLine = z.object({
  text: z.string().describe("A fact, a pinned note, or the user's own words."),
  kind: profileKind,
  source: z.object({
    factId: id.nullable().describe("Null unless the line is a fact."),
    messageId: id.nullable().describe("Null for a fact that was added without a source."),
    noteId: id.optional().describe("Only for a pinned note."),
    saidAt: z.string(),
  }),
});
export type ProfileLine = z.output<typeof profileLine>;

export const getProfileInput = z.object({
  dataset: datasetName,
  scope: scope.optional(),
  asOf: asOf.optional().describe("Gives the profile as it was at this time, or at the end of this day in UTC."),
});
export type GetProfileInput = z.output<typeof getProfileInput>;

export const userProfile = z.object({
  context: z.string().describe("The profile, ready for a prompt. Empty when there is nothing."),
  lines: z.array(profileLine),
});
export type UserProfile = z.output<typeof userProfile>;
