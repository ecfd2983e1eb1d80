import type { SodaError } from "@/contract/errors";
import { isRecord } from "@/contract/messages/pieces";
import { DAY_MS } from "@/contract/time";
import { type Where, where, whereMatcher } from "@/contract/where";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import type { Described, Selection } from "@/memory/operations/memories/memory-reader";
import { findScopes } from "@/memory/operations/memories/read-memories";
import type { DatasetState } from "@/projects/access";
import { invalidInput } from "../errors";
import { datasetOf, ENTITY_TYPES, type Entity, entitiesAt, entityId, scopePart } from "./entities";

// A filter of Mem0's says both which datasets to read, and which of their memories pass:
//
//   {"AND": [{"user_id": "ada"}, {"run_id": "*"}, {"metadata": {"topic": "food"}}]}
//
// reads the dataset ada, and becomes Soda's `where` on a record of each memory's fields:
//
//   {and: [{user_id: "ada"}, {run_id: {exists: true}}, {"metadata.topic": "food"}]}

export type Filters = Record<string, unknown>;

export interface Compiled extends Selection {
  /** Every memory that passes belongs to one of these. */
  owners: Entity[];
}

const TIME_FIELDS = { created_at: "created_at", timestamp: "created_at", updated_at: "updated_at" };
const FIELDS = [
  ...ENTITY_TYPES.map((type) => `${type}_id`),
  ...Object.keys(TIME_FIELDS),
  "metadata",
  "keywords",
  "memory_ids",
];
const MOST_OWNERS = 100;

function refusal(field: string, message: string): SodaError {
  return invalidInput([{ path: ["filters", field].filter(Boolean), message }]);
}

function operationsOf(condition: unknown): [operator: string, operand: unknown][] {
  return Object.entries(isRecord(condition) ? condition : { [Array.isArray(condition) ? "in" : "eq"]: condition });
}

function idIn(field: string, value: unknown): string {
  const id = entityId.safeParse(value).data;
  if (id === undefined) throw refusal(field, "Must be an id of 1 to 256 characters.");
  return id;
}

function entityCondition(field: string, condition: unknown): Where {
  if (condition === "*") return { [field]: { exists: true } };
  const ids = (operand: unknown): unknown =>
    Array.isArray(operand) ? operand.map((id) => idIn(field, id)) : idIn(field, operand);
  return {
    [field]: Object.fromEntries(operationsOf(condition).map(([operator, operand]) => [operator, ids(operand)])),
  };
}

/** A date stands for its whole day, and a time with no offset is in UTC. */
function periodOf(field: string, value: unknown): { gte: number; lt: number } {
  const [, day, clock, offset] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(.*))?$/.exec(String(value)) ?? [];
  const gte = typeof value === "number" ? value * 1000 : Date.parse(`${day}T${clock ?? "00:00"}${offset || "Z"}`);
  if (Number.isNaN(gte)) throw refusal(field, "Must be a date such as 2026-05-04, an ISO time, or Unix seconds.");
  return { gte, lt: gte + (day && !clock ? DAY_MS : 1) };
}

function timeCondition(field: string, condition: unknown): Where {
  const name = TIME_FIELDS[field as keyof typeof TIME_FIELDS];
  const conditions = operationsOf(condition).map(([operator, operand]): Where => {
    if (operator === "in") return { or: [operand].flat().map((value) => ({ [name]: periodOf(field, value) })) };
    const { gte, lt } = periodOf(field, operand);
    if (operator === "ne") return { not: { [name]: { gte, lt } } };
    const ranges = { eq: { gte, lt }, gte: { gte }, gt: { gte: lt }, lt: { lt: gte }, lte: { lt } };
    if (!Object.hasOwn(ranges, operator))
      throw refusal(`${field}.${operator}`, "Soda knows no such operator on a time.");
    return { [name]: ranges[operator as keyof typeof ranges] };
  });
  if (conditions.length === 0) throw refusal(field, "Give a time, or an operator such as gte.");
  return { and: conditions };
}

function partsOf(operator: string, value: unknown): Filters[] {
  const parts = [value].flat();
  if (parts.length > 0 && parts.every((part) => isRecord(part) && Object.keys(part).length > 0))
    return parts as Filters[];
  throw refusal(operator, "Must be a list of filters, none of them empty.");
}

function toWhere(filters: Filters, used: Set<string>): Where {
  const conditions = Object.entries(filters).map(([field, value]): Where => {
    used.add(field);
    const parts = (): Where[] => partsOf(field, value).map((part) => toWhere(part, used));
    if (field === "AND") return { and: parts() };
    if (field === "OR") return { or: parts() };
    if (field === "NOT") return { not: { or: parts() } };
    if (!FIELDS.includes(field)) throw refusal(field, `Soda cannot filter by this. It can by ${FIELDS.join(", ")}.`);
    if (field === "memory_ids") return { id: Object.fromEntries(operationsOf(value)) };
    if (field === "keywords") return { text: isRecord(value) ? value : { icontains: value } };
    if (field !== "metadata")
      return field.endsWith("_id") ? entityCondition(field, value) : timeCondition(field, value);
    if (!isRecord(value)) throw refusal(field, 'Must be an object such as {"topic": "food"}.');
    const pairs = Object.entries(value).map(([key, wanted]) => [
      `metadata.${key}`,
      wanted === "*" ? { exists: true } : wanted,
    ]);
    return Object.fromEntries(pairs);
  });
  return conditions.length === 1 ? (conditions[0] as Where) : { and: conditions };
}

/** Null if a memory could pass and belong to no entity that the filter names. */
function ownersOf(filters: Filters): Entity[] | null {
  const bounds = Object.entries(filters).flatMap(([field, value]): (Entity[] | null)[] => {
    if (field === "AND") return partsOf(field, value).map(ownersOf);
    if (field === "OR") {
      const parts = partsOf(field, value).map(ownersOf);
      return [parts.includes(null) ? null : parts.flatMap((owners) => owners ?? [])];
    }
    const type = ENTITY_TYPES.find((type) => field === `${type}_id`);
    const named = operationsOf(value).find(([operator]) => operator === "eq" || operator === "in");
    return type && named && value !== "*" ? [[named[1]].flat().map((id) => ({ type, name: idIn(field, id) }))] : [];
  });
  const breadth = (owners: Entity[]): number => Math.max(-1, ...owners.map(({ type }) => ENTITY_TYPES.indexOf(type)));
  return bounds.filter((owners) => owners !== null).sort((a, b) => breadth(a) - breadth(b))[0] ?? null;
}

export function compileFilters(filters: Filters): Compiled {
  const used = new Set<string>();
  const { data, error } = where.safeParse(toWhere(filters, used));
  if (error) {
    const [{ path, message } = { path: [], message: "" }] = error.issues;
    throw refusal(
      path.filter((step) => typeof step === "string" && !["and", "or", "not"].includes(step)).join("."),
      message,
    );
  }
  const owners = ownersOf(filters);
  if (!owners)
    throw refusal("", 'Name a user_id, agent_id, run_id or app_id, in each branch of an OR. "*" names none.');
  if (owners.length > MOST_OWNERS) throw refusal("", `It may name ${MOST_OWNERS} users, agents, runs or apps at most.`);
  const matches = whereMatcher(data);
  const readsMetadata = used.has("metadata");
  function accepts(memory: Described): boolean {
    const metadata = readsMetadata ? Object.entries(memory.metadata ?? {}) : [];
    return matches({
      ...entitiesAt(memory.dataset.name, memory.scope),
      ...Object.fromEntries(metadata.map(([key, value]) => [`metadata.${key}`, value])),
      metadata: memory.metadata,
      id: memory.id,
      text: used.has("keywords") ? memory.text : null,
      created_at: memory.createdAt,
      updated_at: memory.updatedAt,
    });
  }
  const readsItem = [...Object.keys(TIME_FIELDS), "keywords", "memory_ids"].some((field) => used.has(field));
  return { owners, accepts, readsMetadata, readsItem };
}

/**
 * The datasets that may hold these entities' memories. A run or an app is looked for among all users. An agent is not:
 * in Mem0 what a user told an agent is the user's, and a search of the agent's must not show it to another.
 */
export async function datasetsOf(ctx: Context, owners: Entity[]): Promise<DatasetState[]> {
  const found: DatasetState[] = [];
  for (const { type, name } of owners) {
    if (type === "user" || type === "agent") {
      const dataset = await findDataset(ctx, datasetOf({ type, name }));
      if (dataset) found.push(dataset);
      continue;
    }
    for (const { dataset, scope } of await findScopes(ctx, scopePart(name))) {
      if (entitiesAt(dataset.name, scope)[`${type}_id`] === name) found.push(dataset);
    }
  }
  return [...new Map(found.map((dataset) => [dataset.id, dataset])).values()];
}
