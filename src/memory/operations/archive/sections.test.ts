import { readdirSync } from "node:fs";
import { getTableColumns, getTableName, is } from "drizzle-orm";
import { getTableConfig, PgTable } from "drizzle-orm/pg-core";
import { expect, it } from "vitest";
import { datasets } from "@/db/schema/datasets";
import { archivedColumns, columnNames } from "./section-columns";
import { DERIVED_TABLES, LOCAL_COLUMNS, sections } from "./sections";

const files = readdirSync(new URL("../../../db/schema", import.meta.url)).filter((file) => !file.includes(".test."));
const modules = await Promise.all(files.map((file) => import(`../../../db/schema/${file.replace(/\.ts$/, "")}.ts`)));
const tables = modules.flatMap((module) => Object.values(module).filter((value) => is(value, PgTable)));

function hangsOnDataset(table: PgTable): boolean {
  const parents = getTableConfig(table).foreignKeys.map((key) => key.reference().foreignTable);
  return "datasetId" in getTableColumns(table) || parents.some((parent) => parent !== table && hangsOnDataset(parent));
}

it("archives every table that a dataset owns, or declares it derived", () => {
  const named = [...sections.map(({ table }) => table), ...DERIVED_TABLES];
  expect(named.map(getTableName).sort()).toEqual(tables.filter(hangsOnDataset).map(getTableName).sort());
});

it.each(sections)("archives every column of a $kind, or declares it derived", (section) => {
  const { table, plain, links = {}, shapes = {}, added = {}, derived } = section;
  const named = [
    ...columnNames(plain),
    ...Object.keys(links),
    ...Object.keys({ ...shapes, ...added }),
    ...columnNames(derived),
  ];
  const columns = Object.keys(getTableColumns(table)).filter((key) => !LOCAL_COLUMNS.includes(key));
  expect(named.sort()).toEqual(columns.sort());
});

it.each(sections)("checks every id that a $kind holds of another row", (section) => {
  const ids = Object.entries(archivedColumns(section)).filter(
    ([key, column]) => column.columnType === "PgUUID" && key !== "id",
  );
  expect(Object.keys(section.links ?? {}).sort()).toEqual(ids.map(([key]) => key).sort());
});

it("knows what to do with each column of the dataset's own row", () => {
  const inHeader = ["name", "changedAt", "timelineConfidence", "staleTimeline"];
  const local = [
    "id",
    "projectId",
    "version",
    "factsVersion",
    "erasedVersion",
    "prunedVersion",
    "unmasked",
    "createdAt",
  ];
  expect(Object.keys(getTableColumns(datasets)).sort()).toEqual([...inHeader, ...local].sort());
});
