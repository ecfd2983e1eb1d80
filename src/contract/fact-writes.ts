import { z } from "zod";
import { dryRunOption, erased, wasDeleted } from "./erasure";
import { factFilter, factRef } from "./fact-reads";
import { entity, entityType, fact, factKind } from "./facts";
import { datasetName, fraction, id, plainText, scope, timeOrDate } from "./fields";
import { limits } from "./limits";
import { addedMessage } from "./messages/message";
import { oneLine } from "./text";
import { metadata } from "./threads";

const MOST_OBJECT_CHARS = 2000;
const MOST_SOURCES = 20;
const MOST_ALIASES = 20;

function words(mostChars: number): z.ZodString {
  return plainText.max(mostChars).refine((text) => oneLine(text) !== "", "Must not be blank.");
}

const claimFields = {
  subject: words(limits.nameChars).describe("Whom it is about: `user`, or a name."),
  subjectType: entityType.optional().describe("The subject's type. By default that of its namesake, else PERSON."),
  predicate: words(limits.nameChars).describe("Such as `lives in`."),
  object: words(MOST_OBJECT_CHARS).describe("Such as `Ghent`."),
  objectType: entityType.nullish().describe("Makes the object an entity of this type."),
  confidence: fraction.describe("Below `retrievalMinConfidence`, the fact is not recalled and supersedes nothing."),
  validAt: timeOrDate.optional().describe("When it began to hold."),
  validUntil: timeOrDate
    .nullish()
    .describe("When it stopped holding, or will. The same date as `validAt` means that whole day."),
  exclusive: z
    .boolean()
    .optional()
    .describe(
      "True if this subject has one value at a time for the predicate, in this scope. False adds one beside it.",
    ),
  text: words(MOST_OBJECT_CHARS)
    .optional()
    .describe("One natural sentence, which recall prints in place of the triple."),
  sensitive: z.boolean().optional().describe("Whether recall needs a clearer match for it than for other facts."),
  inProfile: z.boolean().optional().describe("Whether it belongs in the profile, which every recall holds."),
  metadata: metadata.optional(),
};

const timeOrPeriod = z.union(
  [timeOrDate, z.string().regex(/^[1-8]\d{3}(-(0[1-9]|1[0-2]))?$/)],
  "Must be a year, a month such as 2026-05, a date such as 2026-05-04, or an ISO time with Z or an offset.",
);

const aliases = z.array(words(limits.nameChars)).max(MOST_ALIASES).optional();

export const newFact = z
  .strictObject({
    ...claimFields,
    subject: claimFields.subject.default("user"),
    confidence: claimFields.confidence.default(1),
    kind: factKind.optional(),
    validAt: timeOrPeriod
      .optional()
      .describe("When it began to hold, happened or is planned: a time, day, month or year."),
    validUntil: timeOrPeriod.nullish().describe(claimFields.validUntil.description ?? ""),
    subjectAliases: aliases.describe("Other names for the subject, such as `Kate` for Katherine."),
    objectAliases: aliases.describe("Other names for the object, if it is an entity."),
    saidAt: timeOrDate.optional().describe("When it was said: now, unless you backfill. The later said wins."),
    ends: z.boolean().optional().describe("With `validUntil`, closes the fact even if it was told after that date."),
    pinned: z.boolean().optional().describe("Whether recall puts it first."),
    scope: scope.optional(),
    sources: z
      .array(addedMessage.partial().extend({ messageId: id }))
      .max(MOST_SOURCES)
      .optional()
      .describe("Messages of this dataset that state it: each a `messageId`, or all that `addMessage` returned."),
  })
  .refine(({ object, objectType }) => !objectType || object.length <= limits.nameChars, {
    path: ["object"],
    error: `An entity's name has at most ${limits.nameChars} characters. Leave out objectType for longer text.`,
  });
export type NewFact = z.output<typeof newFact>;

export const addFactsInput = z.object({
  dataset: datasetName,
  facts: z.array(newFact).max(limits.batchItems).describe("Stored all or none."),
});
export type AddFactsInput = z.output<typeof addFactsInput>;

export const addedFacts = z.object({
  facts: z.array(fact).describe("One for each that was sent, in order."),
  superseded: z.array(fact).describe("Every fact that the write retired."),
});
export type AddedFacts = z.output<typeof addedFacts>;

export const editFactInput = z
  .strictObject({ ...z.object(claimFields).partial().shape, text: claimFields.text.nullable(), ...factRef.shape })
  .refine(
    ({ dataset: _dataset, factId: _factId, ...edit }) => Object.values(edit).some((value) => value !== undefined),
    "Give at least one field to change.",
  );
export type EditFactInput = z.output<typeof editFactInput>;

export const pinFactInput = factRef.extend({ pinned: z.boolean().default(true).describe("False takes the pin off.") });
export type PinFactInput = z.output<typeof pinFactInput>;

export const oneFact = z.object({ fact });
export type OneFact = z.output<typeof oneFact>;

export const retractedFact = z.object({
  factId: id,
  retracted: z.literal(true),
  restored: z.array(fact).describe("The facts that it had displaced, as they now stand."),
});
export type RetractedFact = z.output<typeof retractedFact>;

export const mergeEntitiesInput = z.object({
  dataset: datasetName,
  entityId: id.describe("The entity that becomes another name for the other."),
  intoEntityId: id.describe("The entity that stays."),
});
export type MergeEntitiesInput = z.output<typeof mergeEntitiesInput>;

export const mergedEntities = z.object({ entity, movedFacts: z.int() });
export type MergedEntities = z.output<typeof mergedEntities>;

const withSources = z.boolean().default(false).describe("Also deletes the messages that stated it.");

export const deleteFactInput = factRef.extend({ withSources, ...dryRunOption });
export type DeleteFactInput = z.output<typeof deleteFactInput>;

export const deletedFact = z.object({ factId: id, deleted: wasDeleted, erased });
export type DeletedFact = z.output<typeof deletedFact>;

/** Strict, and never empty: a misspelt condition must not widen a deletion. */
const deletionFilter = z
  .strictObject({
    ...factFilter.shape,
    q: factFilter.shape.q.unwrap().trim().min(1).optional().describe("Words that the fact must all have, in any form."),
    threadTags: factFilter.shape.threadTags
      .unwrap()
      .min(1)
      .optional()
      .describe("Only what was said in threads that have all of these tags."),
    scope: scope.optional().describe("Only what was learnt in this scope or below it."),
  })
  .refine(
    (filter) => Object.values(filter).some((value) => value !== undefined),
    "Give at least one condition. To delete everything, forget the dataset.",
  );

export const deleteFactsInput = z
  .strictObject({
    dataset: datasetName,
    factIds: z.array(id).max(limits.batchItems).optional().describe("Ids that the dataset lacks are skipped."),
    filter: deletionFilter.optional().describe("Selects among all facts, superseded and retracted ones too."),
    withSources,
    ...dryRunOption,
  })
  .refine(({ factIds, filter }) => !factIds !== !filter, "Give either factIds or a filter.");
export type DeleteFactsInput = z.output<typeof deleteFactsInput>;

export const deletedFacts = z.object({ deleted: z.int().describe("How many facts went: 0 in a dry run."), erased });
export type DeletedFacts = z.output<typeof deletedFacts>;
