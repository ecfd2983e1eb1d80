import { z } from "zod";
import { fraction, plainText } from "@/contract/fields";
import { limits } from "@/contract/limits";
import { newMessages } from "@/contract/messages/message";
import { isRecord } from "@/contract/messages/pieces";
import { semanticSettings } from "@/contract/settings/semantic";
import { metadata } from "@/contract/threads";
import { ENTITY_TYPES, entityId } from "./entities";

/** What Mem0 offers and Soda does not. A request that has one is refused with its reason. */
export const UNSUPPORTED: Record<string, string> = {
  categories: "Soda gives memories no categories. Put yours in metadata, and filter by that.",
  custom_categories: "Soda gives memories no categories. Put yours in metadata.",
  expiration_date: "Soda's memories have no expiration date. A project's retention settings delete by age.",
  agent_custom_instructions: "Soda takes one set of instructions. Send custom_instructions.",
  structured_data_schema: "Soda extracts facts in its own shape.",
  reference_date: "Soda reads a query's dates against the present.",
  delete_linked: "Soda deletes only the memory that is named.",
};

/** The clients send these, and they ask for nothing that Soda does not already do. */
const clientFields = {
  source: z.string().optional(),
  output_format: z.literal("v1.1").optional(),
  version: z.string().optional(),
  async_mode: z.boolean().optional(),
};

const entityFields = {
  user_id: entityId.optional(),
  agent_id: entityId.optional(),
  app_id: entityId.optional(),
  run_id: entityId.optional(),
};

/** One text or one message is a list of one. */
function asMessages(sent: unknown): unknown {
  return typeof sent === "string" ? [{ role: "user", content: sent }] : isRecord(sent) ? [sent] : sent;
}

/** The year 9000, in seconds. Any time since 1977 that is given in milliseconds lies beyond it. */
const LATEST_TIMESTAMP = 221_845_392_000;

export const addRequest = z.object({
  messages: z.preprocess(asMessages, newMessages.min(1)),
  ...entityFields,
  filters: z.object(entityFields).optional(),
  metadata: metadata.optional(),
  infer: z.boolean().default(true),
  timestamp: z.number().min(0).max(LATEST_TIMESTAMP, "Must be in seconds since 1970.").optional(),
  custom_instructions: semanticSettings.extractionInstructions.unwrap().optional(),
  ...clientFields,
});

const readFields = {
  filters: z.record(z.string(), z.unknown()).default({}),
  fields: z.array(z.string()).max(100).optional(),
  // Nothing expires, and nothing that was superseded is given.
  show_expired: z.boolean().optional(),
  latest_only: z.boolean().optional(),
  ...clientFields,
};

export const searchRequest = z.object({
  query: z.string().trim().min(1),
  top_k: z.int().min(1).max(1000).default(10),
  threshold: fraction.optional(),
  metadata: metadata.optional(),
  // Soda always uses keywords, and always ranks with its own model.
  rerank: z.boolean().optional(),
  keyword_search: z.boolean().optional(),
  ...readFields,
});

function pageFields(size: number) {
  return {
    page: z.coerce.number().int().min(1).max(1_000_000).default(1),
    page_size: z.coerce.number().int().min(1).max(1000).default(size),
  };
}

export const listRequest = z.object({
  ...pageFields(100),
  start_date: z.string().optional(),
  end_date: z.string().optional(),
  ...readFields,
});

/** Python's client cannot ask for a second page. */
export const listEntitiesRequest = z.object(pageFields(1000));

export const entityRequest = z.object({ type: z.enum(ENTITY_TYPES), name: entityId });

export const memoryRef = z.object({ memory_id: z.string().toLowerCase() });

export const updateRequest = memoryRef
  .extend({ text: plainText.regex(/\S/, "Must not be blank.").optional(), metadata: metadata.optional() })
  .refine(({ text, metadata }) => text !== undefined || metadata !== undefined, "Give text or metadata.");

export const batchUpdateRequest = z.object({ memories: z.array(updateRequest).max(limits.batchItems) });
export const batchDeleteRequest = z.object({ memories: z.array(memoryRef).max(limits.batchItems) });

/** Python's client writes a dict into a query string as Python prints it. Anything but plain strings stays refused. */
function asJson(text: unknown): unknown {
  try {
    return JSON.parse(/["\\]/.test(String(text)) ? String(text) : String(text).replaceAll("'", '"'));
  } catch {
    return text;
  }
}

const equalTo = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
const deletionFilter = z.object({ ...entityFields, metadata: z.preprocess(asJson, equalTo).optional() });

export const deleteAllRequest = deletionFilter.extend({
  filters: z.preprocess(asJson, deletionFilter.strict()).optional(),
  source: clientFields.source,
});
