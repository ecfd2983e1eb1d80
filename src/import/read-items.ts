import { ARCHIVE_FORMAT } from "@/contract/archive";
import { SodaError } from "@/contract/errors";
import { withSessionsJoined } from "./chat-exports";
import { type Item, type Problem, UNKNOWN_FORMAT } from "./entries";
import { findHeader, readCsv } from "./read-csv";
import { readJson, readJsonLines } from "./read-json";
import { FENCE, type Source } from "./read-text";

export function isArchive(head: string): boolean {
  return head.trimStart().startsWith('{"kind":"header"') && head.includes(ARCHIVE_FORMAT);
}

/** Two lines that each start a value at the margin, the first of which ends it too. */
function isJsonLines(path: string, head: string): boolean {
  const [first = "", second = ""] = head.split("\n").filter((line) => line.trim() !== "");
  if (/^\s*[{[].*[}\]]\s*$/s.test(first)) return /^\s*[{[]/.test(second) && !/^\s*\[\s*\{.*\}\s*$/s.test(first);
  return /\.(jsonl|ndjson)$/i.test(path) && !/^\s*[{[]\s*$/.test(first);
}

const STARTS_JSON = /^\s*(\{|\[\s*([[{\]]|$))/;

/** A file's records. Its content decides the format, since names often mislead. */
export function readItems(source: Source, head: string): AsyncIterable<Item | Problem> {
  if (head.trim() === "") throw new SodaError("invalid", "The file is empty.");
  if (STARTS_JSON.test(head)) {
    return withSessionsJoined(isJsonLines(source.path, head) ? readJsonLines(source) : readJson(source, head));
  }
  const header = findHeader(head);
  if (header) return readCsv(source, header);
  const [, fenced = ""] = head.split(new RegExp(`${FENCE.source}.*`, "m"));
  if (STARTS_JSON.test(fenced)) return readItems({ ...source, isFenced: true }, fenced);
  throw new SodaError("invalid", `${UNKNOWN_FORMAT}\nLine 1: it is neither JSON nor a header with those columns.`);
}
