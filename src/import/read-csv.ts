import { Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { SodaError } from "@/contract/errors";
import type { Item, Problem } from "./entries";
import { fieldsAmong } from "./fields";
import { FENCE, readText, type Source } from "./read-text";
import { usualRoles } from "./to-message";

const DELIMITERS = [",", ";", "\t", "|"];
const LINE_ENDS = ["\r\n", "\n", "\r"];
/** Spreadsheets put a title and notes above the header. */
const LINES_SEARCHED = 30;

export interface Header {
  line: number;
  delimiter: string;
  names: string[];
  /** Whether a space follows each delimiter, as when a file is typed. */
  ltrim: boolean;
}

/** The first line that names a role column and a text column, under whichever delimiter makes it do so. */
export function findHeader(head: string): Header | null {
  const lines = head.split(/\r\n|\n|\r/, LINES_SEARCHED);
  for (const [index, line] of lines.entries()) {
    for (const delimiter of DELIMITERS) {
      const ltrim = delimiter !== "\t" && line.includes(`${delimiter} `);
      const [cells = []] = parseAll(line, { delimiter, ltrim, relax_quotes: true, skip_records_with_error: true });
      const names = cells.map((name) => name.trim());
      const { role, text } = fieldsAmong(names);
      if (role && text) return { line: index + 1, delimiter, names, ltrim };
    }
  }
  return null;
}

/**
 * A stray quote in one row and another further down make one cell of all the rows between, which is still valid CSV.
 * Gives how many lines into the record such a row is: one that has a cell for each column, and a role in its place.
 */
function swallowedRow(cells: string[], { names, delimiter }: Header, roles: Set<string>): number {
  const column = names.indexOf(fieldsAmong(names).role ?? "");
  const lines = cells.join(delimiter).split(/\r\n|\n|\r/);
  return lines.findIndex((line, index) => {
    const parts = line.split(delimiter).map((part) => part.replaceAll('"', "").trim().toLowerCase());
    const atColumn = [parts[column], parts.at(column - names.length)];
    return index > 0 && parts.length >= names.length && atColumn.some((part) => part && roles.has(part));
  });
}

function toItem(cells: string[], line: number, header: Header, roles: Set<string>): Item | Problem | null {
  const { names, delimiter } = header;
  if (cells.every((cell) => cell.trim() === "")) return null;
  if (cells.length === 1 && FENCE.test(cells.join())) return null;
  const isHeaderAgain = names.every((name, index) => name === cells[index]?.trim());
  if (isHeaderAgain) return null;
  const swallowed = cells.some((cell) => /[\r\n]/.test(cell)) ? swallowedRow(cells, header, roles) : -1;
  if (swallowed > 0) {
    const cause = `a double quote opens here and takes in line ${line + swallowed}, which looks like a row of its own. Put the text in double quotes, and write each one inside it twice. If that line is part of the text, import it as JSON.`;
    return { kind: "problem", place: `Line ${line}`, cause };
  }
  if (cells.slice(names.length).some((cell) => cell.trim() !== "")) {
    const cause = `it has ${cells.length} cells, and the header ${names.length}. Put text that holds ${JSON.stringify(delimiter)} in double quotes.`;
    return { kind: "problem", place: `Line ${line}`, cause };
  }
  const { role, text, time, date, thread, name, user } = fieldsAmong(names);
  const read = new Set([role, text, time, date, thread, name, user]);
  const value: Record<string, unknown> = {};
  const others: [string, string][] = [];
  for (const [index, column] of names.entries()) {
    const cell = cells[index] ?? "";
    if (!read.has(column) || column in value) {
      if (cell !== "") others.push([column || `column ${index + 1}`, cell]);
    } else if (column === text) value[column] = cell.replace(/\r\n?/g, "\n");
    else value[column] = cell.trim() || null;
  }
  if (role && typeof value[role] === "string") roles.add(value[role].toLowerCase());
  if (others.length > 0) value.metadata = Object.fromEntries(others);
  return { line, value };
}

/** Each row as a message. Columns that mean nothing to Soda become its metadata. */
export async function* readCsv(source: Source, header: Header): AsyncGenerator<Item | Problem> {
  const text = Readable.from(readText(source));
  const parser = parse({
    delimiter: header.delimiter,
    ltrim: header.ltrim,
    record_delimiter: LINE_ENDS,
    from_line: header.line + 1,
    relax_column_count: true,
    relax_quotes: true,
  });
  text.on("error", (error) => parser.destroy(error)).pipe(parser);
  const roles = new Set(usualRoles.keys());
  let line = header.line + 1;
  try {
    for await (const cells of parser as AsyncIterable<string[]>) {
      const item = toItem(cells, line, header, roles);
      if (item) yield item;
      line += cells.join().split(/\r\n|\n|\r/).length;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause = error.code === "CSV_QUOTE_NOT_CLOSED" ? "a double quote is opened and never closed" : error.code;
    throw new SodaError("invalid", `Line ${line}: ${cause}.`);
  } finally {
    text.destroy();
  }
}
