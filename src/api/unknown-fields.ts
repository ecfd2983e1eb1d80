import { z } from "zod";
import type { Issue } from "@/contract/errors";
import { isRecord } from "@/contract/messages/pieces";
import { invalidInput } from "./errors";

type Path = Issue["path"];

/** A request can hold millions, and the error shows fewer than this. */
const MOST_FOUND = 21;

function unknownField(path: Path, known: string[]): Issue {
  const cure = known.length > 0 ? `The known ones are ${known.join(", ")}.` : "There are none here.";
  return { path, message: `Soda knows no such parameter. ${cure}` };
}

function* findUnknown(schema: z.core.$ZodType, value: unknown, path: Path): Generator<Issue> {
  if (typeof value !== "object" || value === null) return;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) yield* findUnknown(def.innerType, value, path);
  else if (def.type === "lazy") yield* findUnknown(def.getter(), value, path);
  else if (def.type === "pipe") yield* findUnknown(def.in instanceof z.ZodTransform ? def.out : def.in, value, path);
  else if (def.type === "array" && Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* findUnknown(def.element, item, [...path, index]);
  } else if (def.type === "record" && isRecord(value) && !(def.valueType instanceof z.ZodUnknown)) {
    for (const [key, item] of Object.entries(value)) yield* findUnknown(def.valueType, item, [...path, key]);
  } else if (def.type === "union") {
    // The option that zod will take. If none fits, zod refuses the value.
    const taken = def.options.find((option) => z.safeParse(option, value).success);
    if (taken) yield* findUnknown(taken, value, path);
  } else if (def.type === "object" && isRecord(value)) {
    const isLoose = def.catchall !== undefined && !(def.catchall instanceof z.ZodNever);
    for (const [key, item] of Object.entries(value)) {
      const field = Object.hasOwn(def.shape, key) ? def.shape[key] : undefined;
      if (field) yield* findUnknown(field, item, [...path, key]);
      else if (!isLoose && item !== undefined) yield unknownField([...path, key], Object.keys(def.shape));
    }
  }
}

/**
 * The fields, at any depth, that `schema` would drop in silence: a misspelt filter on a deletion would delete it all.
 * Only a `z.looseObject` or a record takes fields of the caller's choosing.
 */
export function unknownFields(schema: z.core.$ZodType, value: unknown): Issue[] {
  const found: Issue[] = [];
  for (const issue of findUnknown(schema, value, [])) if (found.push(issue) === MOST_FOUND) break;
  return found;
}

export function refuseUnknownQuery(query: URLSearchParams, known: string[]): void {
  const name = [...query.keys()].find((key) => !known.includes(key));
  if (name !== undefined) throw invalidInput([unknownField([name], known)]);
}

/** A shape as JSON Schema. An input's says that unknown fields are refused. */
export function jsonSchemaOf(shape: z.ZodType, io: "input" | "output"): z.core.JSONSchema.JSONSchema {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(shape, {
    io,
    unrepresentable: "any",
    override({ jsonSchema }) {
      if (jsonSchema.type === "object" && jsonSchema.properties) jsonSchema.additionalProperties ??= false;
    },
  });
  return schema;
}
