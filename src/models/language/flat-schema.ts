import { type ZodType, z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const UNSENT_KEYWORDS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "format",
  "pattern",
  "default",
];

/**
 * A reply's shape as every provider takes it. Gemini can refuse bounds and formats and leaves optional arrays empty,
 * and OpenAI wants every field required. So bounds are checked on the reply, and a field that may be absent is nullable.
 */
export function flatSchema(schema: ZodType): JsonSchema {
  const { $schema: _, ...flat } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    override({ jsonSchema }) {
      for (const keyword of UNSENT_KEYWORDS) delete jsonSchema[keyword];
      if (!jsonSchema.properties) return;
      jsonSchema.required = Object.keys(jsonSchema.properties);
      jsonSchema.additionalProperties = false;
    },
  });
  return flat;
}
