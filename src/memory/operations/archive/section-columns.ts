import { getTableColumns } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import { id, plainText, time } from "@/contract/fields";
import type { Section } from "./sections";

export type Row = Record<string, unknown>;

const SHAPE_OF_TYPE: Record<string, z.ZodType> = {
  PgUUID: id.transform((uuid) => uuid.toLowerCase()),
  PgText: plainText,
  PgInteger: z.int32(),
  PgSmallInt: z.int().min(-32_768).max(32_767),
  PgDoublePrecision: z.number(),
  PgBoolean: z.boolean(),
  PgTimestamp: time.transform((iso) => new Date(iso)),
};

export function columnNames(list = ""): string[] {
  return list.match(/\w+/g) ?? [];
}

/** The columns that an archive holds of a section, in the table's order. */
export function archivedColumns({
  table,
  plain,
  links = {},
  shapes = {},
  added = {},
}: Section): Record<string, PgColumn> {
  const archived = new Set([...columnNames(plain), ...Object.keys({ ...links, ...shapes, ...added })]);
  return Object.fromEntries(Object.entries(getTableColumns(table)).filter(([key]) => archived.has(key)));
}

/** Checks a line of a section, and gives its row. Any other field is dropped, so none can name a dataset. */
export function rowShape(section: Section): z.ZodType<Row> {
  const fields = Object.entries(archivedColumns(section)).map(([key, column]) => {
    const choices = column.enumValues && z.enum(column.enumValues);
    const shape = section.shapes?.[key] ?? choices ?? SHAPE_OF_TYPE[column.columnType];
    if (!shape) throw new Error(`The archive has no shape for ${section.kind}.${key}.`);
    const field = column.notNull ? shape : shape.nullable();
    return [key, columnNames(section.optional).includes(key) ? field.optional() : field];
  });
  return z.object(Object.fromEntries(fields));
}
