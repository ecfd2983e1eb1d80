import { z } from "zod";
import { id } from "./fields";
import { metadata } from "./threads";

/** The subject of what a dataset's own user says of themselves. It has no entity. */
export const USER = "user";

export const ENTITY_TYPES = [
  "PERSON",
  "ORG",
  "PLACE",
  "PRODUCT",
  "SKILL",
  "TOPIC",
  "EVENT",
  "FOOD",
  "ROLE",
  "CONCEPT",
  "THING",
  "DATE",
] as const;
export const entityType = z.enum(ENTITY_TYPES);
export type EntityType = z.output<typeof entityType>;

export const FACT_KINDS = ["state", "event", "plan", "instruction"] as const;
export const factKind = z
  .enum(FACT_KINDS)
  .describe(
    "A state holds until something ends it, an event happened, a plan takes effect on its day, and an instruction is for the assistant.",
  );
export type FactKind = z.output<typeof factKind>;

export const DATE_PRECISIONS = ["day", "month", "year", "unknown"] as const;
export const datePrecision = z.enum(DATE_PRECISIONS);
export type DatePrecision = z.output<typeof datePrecision>;

/** Why a fact never held: a plan was cancelled, a mistake was corrected, or another fact took a plan's place. */
export const VOID_REASONS = ["cancelled", "corrected", "replaced"] as const;
export type VoidReason = (typeof VOID_REASONS)[number];

export const SUPERSESSION_REASONS = ["one_value", "ending", "same_object", ...VOID_REASONS] as const;
export const supersessionReason = z.enum(SUPERSESSION_REASONS);
export type SupersessionReason = z.output<typeof supersessionReason>;

export const WITHDRAWAL_REASONS = ["retracted", "edited", "merged", "rewound", "undone"] as const;
export const withdrawalReason = z.enum(WITHDRAWAL_REASONS);
export type WithdrawalReason = z.output<typeof withdrawalReason>;

export const entity = z.object({ entityId: id, name: z.string(), type: entityType });
export type Entity = z.output<typeof entity>;

export const factSource = z.object({ messageId: id, quote: z.string().nullable() });
export type FactSource = z.output<typeof factSource>;

export const fact = z.object({
  factId: id,
  subject: z.string(),
  predicate: z.string(),
  object: z.string(),
  objectIsEntity: z.boolean(),
  kind: factKind,
  text: z.string().nullable().describe("The fact as one natural sentence, if it was given one."),
  confidence: z.number().describe("The highest with which it was told."),
  sourceQuote: z.string().nullable().describe("The quote of its first source."),
  validAt: z.string().describe("When it began to hold. If only its end is known, the same as `validUntil`."),
  validUntil: z.string().nullable().describe("When it stopped holding, or will."),
  validAtPrecision: datePrecision.describe("How much of `validAt` is known."),
  validUntilPrecision: datePrecision.describe("How much of `validUntil` is known. If `unknown`, it was over by then."),
  invalidAt: z.string().nullable().describe("When it was superseded."),
  episodeId: id.nullable().describe("The first episode that it was extracted from."),
  relevanceScore: z.number().optional(),
  recordedAt: z.string().describe("When Soda first learnt it."),
  supersededBy: id.nullable().describe("The fact that superseded it, unless that was deleted."),
  sources: z.array(factSource).describe("The messages that state it, oldest first."),
  pinned: z.boolean(),
  sensitive: z.boolean().nullable().describe("Whether recall needs a clearer match for it. Null if nobody said."),
  inProfile: z.boolean().nullable().describe("Whether it belongs in the profile. Null if nobody said."),
  metadata: metadata.nullable(),
  scope: z.string().nullable(),
});
export type Fact = z.output<typeof fact>;
