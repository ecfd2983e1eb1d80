import { z } from "zod";
import { jsonSchemaOf } from "@/api/unknown-fields";
import { episode } from "@/contract/episodes";
import { errorStatus } from "@/contract/errors";
import { newFact } from "@/contract/fact-writes";
import { entity, fact } from "@/contract/facts";
import { message, newMessage } from "@/contract/messages/message";
import { recalled } from "@/contract/recall";
import { thread } from "@/contract/threads";
import { prepared } from "@/contract/working-memory";

export type Schema = z.core.JSONSchema.JSONSchema;

const errorBody = z.object({
  error: z.string().describe("A sentence that names the cause."),
  code: z.enum(Object.keys(errorStatus)),
  issues: z.array(z.object({ path: z.array(z.union([z.string(), z.int()])), message: z.string() })).optional(),
  retryAfterMs: z.number().optional(),
  requestId: z.string().describe("Finds the request in the server's log."),
});

/** The shapes that have a name, so that a generated client has one type for each. */
const NAMED: Record<string, Schema> = {
  Entity: jsonSchemaOf(entity, "output"),
  Episode: jsonSchemaOf(episode, "output"),
  Error: jsonSchemaOf(errorBody, "output"),
  Fact: jsonSchemaOf(fact, "output"),
  Message: jsonSchemaOf(message, "output"),
  NewFact: jsonSchemaOf(newFact, "input"),
  NewMessage: jsonSchemaOf(newMessage, "input"),
  Prepared: jsonSchemaOf(prepared, "output"),
  Recall: jsonSchemaOf(recalled, "output"),
  Thread: jsonSchemaOf(thread, "output"),
};

function fingerprint({ properties, required }: Schema): string {
  return JSON.stringify([properties, required]);
}

const names = new Map(Object.entries(NAMED).map(([name, schema]) => [fingerprint(schema), name]));

export function referenceTo(name: string): Schema {
  return { $ref: `#/components/schemas/${name}` };
}

/** A copy in which each named shape, other than `self`, is a reference. */
export function withReferences(schema: Schema, self?: string): Schema {
  const json = JSON.stringify(schema, (_key, value) => {
    const name = value?.type === "object" && names.get(fingerprint(value));
    return name && name !== self ? { ...referenceTo(name), description: value.description } : value;
  });
  return JSON.parse(json);
}

export function namedSchemas(): Record<string, Schema> {
  return Object.fromEntries(Object.entries(NAMED).map(([name, schema]) => [name, withReferences(schema, name)]));
}
