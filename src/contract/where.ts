import { z } from "zod";
import type { Issue } from "./errors";
import { isRecord } from "./messages/pieces";

type Scalar = string | number | boolean | null;
export type Metadata = Record<string, unknown> | null;
type Test = (metadata: Metadata) => boolean;

const MOST_CONDITIONS = 100;
const MOST_VALUES = 1000;

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const ONE = { shape: scalar, name: "a string, a number, true, false or null" };
const MANY = { shape: z.array(scalar).max(MOST_VALUES), name: `a list of up to ${MOST_VALUES} plain values` };
const ORDERED = { shape: z.union([z.string(), z.number()]), name: "a number or a string" };
const TEXT = { shape: z.string(), name: "a string" };

interface Operator {
  takes: { shape: z.ZodType; name: string };
  holds(field: unknown, operand: never): boolean;
}

/** A list equals each of its items, and a field that is absent equals null. */
function equals(field: unknown, value: Scalar): boolean {
  return Array.isArray(field) ? field.includes(value) : (field ?? null) === value;
}

function ordered(holds: (field: string | number, bound: string | number) => boolean): Operator {
  return { takes: ORDERED, holds: (field, bound) => typeof field === typeof bound && holds(field as string, bound) };
}

function containing(fold: (text: string) => string): Operator {
  const holds = (field: unknown, part: string): boolean =>
    [field].flat().some((text) => typeof text === "string" && fold(text).includes(fold(part)));
  return { takes: TEXT, holds };
}

const OPERATORS: Record<string, Operator> = {
  eq: { takes: ONE, holds: equals },
  ne: { takes: ONE, holds: (field, value) => !equals(field, value) },
  in: { takes: MANY, holds: (field, values: Scalar[]) => values.some((value) => equals(field, value)) },
  nin: { takes: MANY, holds: (field, values: Scalar[]) => !values.some((value) => equals(field, value)) },
  lt: ordered((field, bound) => field < bound),
  lte: ordered((field, bound) => field <= bound),
  gt: ordered((field, bound) => field > bound),
  gte: ordered((field, bound) => field >= bound),
  contains: containing((text) => text),
  icontains: containing((text) => text.toLowerCase()),
  exists: { takes: { shape: z.boolean(), name: "true or false" }, holds: (field, is) => (field != null) === is },
};

function own(record: unknown, name: string): unknown {
  return isRecord(record) && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** Makes the test of a filter, and lists what is wrong with it. */
function compile(filter: unknown): { test: Test; issues: Issue[]; fields: ((metadata: Metadata) => unknown)[] } {
  const issues: Issue[] = [];
  const fields: ((metadata: Metadata) => unknown)[] = [];
  let conditions = 0;

  function refuse(path: Issue["path"], message: string): Test {
    if (issues.length === 0) issues.push({ path, message });
    return () => false;
  }

  function fieldTest(name: string, condition: unknown, path: Issue["path"]): Test {
    if (Array.isArray(condition)) return refuse(path, "To allow any of several values, write {in: [...]}.");
    const steps = name.split(".");
    const read = (metadata: Metadata): unknown => own(metadata, name) ?? steps.reduce(own, metadata);
    fields.push(read);
    const operations = Object.entries(isRecord(condition) ? condition : { eq: condition });
    if (operations.length === 0) return refuse(path, "Give a value, or an operator such as {lt: 5}.");
    const tests = operations.map(([word, operand]): Test => {
      const operator = own(OPERATORS, word) as Operator | undefined;
      const known = `The known ones are ${Object.keys(OPERATORS).join(", ")}. Name a nested field as "a.b".`;
      if (!operator) return refuse([...path, word], `Soda knows no such operator. ${known}`);
      if (!operator.takes.shape.safeParse(operand).success)
        return refuse([...path, word], `Must be ${operator.takes.name}.`);
      return (metadata) => operator.holds(read(metadata), operand as never);
    });
    return (metadata) => tests.every((test) => test(metadata));
  }

  function testOf(part: unknown, path: Issue["path"]): Test {
    if (!isRecord(part)) return refuse(path, 'Must be an object such as {region: "south"}.');
    const tests = Object.entries(part).map(([name, value]): Test => {
      const at = [...path, name];
      conditions += Array.isArray(value) ? value.length : 1;
      if (conditions > MOST_CONDITIONS) return refuse([], `A filter may hold ${MOST_CONDITIONS} conditions at most.`);
      if (name === "not") {
        const test = testOf(value, at);
        return (metadata) => !test(metadata);
      }
      if (name !== "and" && name !== "or") return fieldTest(name, value, at);
      if (!Array.isArray(value)) return refuse(at, "Must be a list of filters.");
      const parts = value.map((each, index) => testOf(each, [...at, index]));
      return (metadata) => parts[name === "and" ? "every" : "some"]((test) => test(metadata));
    });
    return (metadata) => tests.every((test) => test(metadata));
  }

  return { test: testOf(filter, []), issues, fields };
}

export const where = z
  .record(z.string(), z.unknown())
  .superRefine((filter, ctx) => {
    for (const issue of compile(filter).issues) ctx.addIssue({ code: "custom", ...issue });
  })
  .describe(
    'Only what has such metadata: {region: "south"}, or {price: {lt: 5}}. The operators are ' +
      `${Object.keys(OPERATORS).join(", ")}. \`and\` and \`or\` take lists of filters, and \`not\` takes one.`,
  );
export type Where = z.output<typeof where>;

/** Tells whether metadata passes a filter that `where` has accepted. */
export function whereMatcher(filter: Where): Test {
  return compile(filter).test;
}

/** Like `whereMatcher`, but metadata that has none of the filter's fields passes too. */
export function lenientWhereMatcher(filter: Where): Test {
  const { test, fields } = compile(filter);
  return (metadata) => fields.every((read) => read(metadata) == null) || test(metadata);
}
