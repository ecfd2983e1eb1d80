import type { z } from "zod";
import { groupBy } from "@/contract/group-by";
import type { ListedProcedure } from "../procedure-list";
import { parseJson } from "./read-body";

type Schema = z.core.JSONSchema.JSONSchema;

const BOOLEANS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

const schemas = new Map<ListedProcedure, Schema>();

export function inputSchemaOf(procedure: ListedProcedure): Schema {
  const schema = schemas.get(procedure) ?? procedure.inputSchema();
  schemas.set(procedure, schema);
  return schema;
}

function alternatives(schema: unknown): Schema[] {
  if (typeof schema !== "object" || schema === null) return [];
  return (schema as Schema).anyOf?.flatMap(alternatives) ?? [schema as Schema];
}

// What does not convert stays text, for the procedure to refuse by name.
function convert(texts: string[], schema: unknown): unknown {
  const options = alternatives(schema);
  const list = options.find(({ type }) => type === "array");
  if (list) return texts.map((text) => convert([text], list.items));
  const [text] = texts;
  if (text === undefined || texts.length > 1) return texts;
  const types = options.map(({ type }) => type);
  if (types.includes("object") && text.startsWith("{")) return parseJson(text);
  if ((types.includes("integer") || types.includes("number")) && /^-?\d*\.?\d+(e[+-]?\d+)?$/i.test(text))
    return Number(text);
  return types.includes("boolean") ? (BOOLEANS.get(text) ?? text) : text;
}

/** The fields of a path or a query string, as the numbers, booleans, lists and objects that the procedure takes. */
export function typedFields(procedure: ListedProcedure, fields: Iterable<[string, string]>): Record<string, unknown> {
  const schema = inputSchemaOf(procedure);
  const typed = [...groupBy([...fields], ([name]) => name)].map(([name, named]) => {
    const texts = named.map(([, text]) => text);
    return [name, convert(texts, schema.properties?.[name])];
  });
  return Object.fromEntries(typed);
}
