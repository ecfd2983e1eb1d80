import { ARCHIVE_FORMAT } from "@/contract/archive";
import { SodaError } from "@/contract/errors";
import type { Item, Problem } from "./entries";
import { findHeader, readCsv } from "./read-csv";
import { readJson, readJsonLines } from "./read-json";
import type { Source } from "./read-text";

export function isArchive(head: string): boolean {
  return head.trimStart().startsWith('{"kind":"header"') && head.includes(ARCHIVE_FORMAT);
}

/** Two lines that each start a value at the margin, the first of which ends it too. */
function isJsonLines(path: string, head: string): boolean {
  const [first = "", second = ""] = head.split("\n").filter((line) => line.trim() !== "");
  if (/^\s*[{[].*[}\]]\s*$/s.test(first)) return /^\s*[{[]/.test(second) && !/^\s*\[\s*\{.*\}\s*$/s.test(first);
  return /\.(jsonl|ndjson)$/i.test(path) && !/^\s*[{[]\s*$/.test(first);
}

/** A file's records. Its content decides the format, since names often mislead. */
export function readItems(source: Source, head: string): AsyncIterable<Item | Problem> {
  if (head.trim() === "") throw new SodaError("invalid", "The file is empty.");
  if (/^\s*(\{|\[\s*([[{\]]|$))/.test(head)) {
    return isJsonLines(source.path, head) ? readJsonLines(source) : readJson(source, head);
  }
  const header = findHeader(head);
  if (header) return readCsv(source, header);
  throw new SodaError(
    "invalid",
    "Line 1: this is neither JSON nor CSV whose header names a role and a text column, as in role,text,time.",
  );
}
