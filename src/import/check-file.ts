import { SodaError } from "@/contract/errors";
import { limits } from "@/contract/limits";
import { type Entry, type Problem, quoted, UNKNOWN_FORMAT } from "./entries";
import type { FileReader } from "./file-reader";

const PROBLEMS_SHOWN = 10;

export interface Contents {
  messages: number;
  facts: number;
  leftOut: Map<string, number>;
  /** The first few, and how many there are. */
  problems: Problem[];
  problemCount: number;
}

/** What a request has room for, beside its envelope. */
export const LARGEST_ENTRY_BYTES = limits.requestBytes - 4096;

export function bytesOf(entry: Entry): number {
  return Buffer.byteLength(JSON.stringify(entry));
}

/** An entry that no request could carry is a problem like any other. */
export function withinLimit(entry: Entry, bytes: number): Entry {
  if (bytes <= LARGEST_ENTRY_BYTES || !("place" in entry)) return entry;
  return { kind: "problem", place: entry.place, cause: "it is larger than the 4 MB that a message may be." };
}

export function listProblems({ problems, problemCount }: Pick<Contents, "problems" | "problemCount">): string {
  const lines = problems.map(({ place, cause }) => `${place}: ${cause}`);
  if (problemCount > problems.length) lines.push(`And ${problemCount - problems.length} more.`);
  return lines.join("\n");
}

function refuseDoubt({ times, doubtfulPlace }: FileReader): void {
  if (times.settled || !times.doubt) return;
  const choices = times.doubt.orders.map((order) => `--date-order ${order}`).join(" or ");
  const cause = `${quoted(times.doubt.written)} is ambiguous, and no other date in the file shows which part is the day`;
  throw new SodaError("invalid", `${doubtfulPlace}: ${cause}. Give ${choices}. Nothing was imported.`);
}

/** The first reading, which stores nothing: a file is never left half imported over something that could be foreseen. */
export async function checkFile(entries: AsyncIterable<Entry>, reader: FileReader, skip: boolean): Promise<Contents> {
  const contents: Contents = { messages: 0, facts: 0, leftOut: new Map(), problems: [], problemCount: 0 };
  for await (const read of entries) {
    const entry = withinLimit(read, bytesOf(read));
    if (entry.kind === "message") contents.messages++;
    else if (entry.kind === "fact") contents.facts++;
    else if (entry.kind === "left out") contents.leftOut.set(entry.what, (contents.leftOut.get(entry.what) ?? 0) + 1);
    else if (++contents.problemCount <= PROBLEMS_SHOWN) contents.problems.push(entry);
  }
  const isEmpty = contents.messages + contents.facts === 0;
  if (isEmpty && contents.problemCount > 0 && contents.problems.every(({ isUnknown }) => isUnknown)) {
    const [{ place, cause }] = contents.problems as [Problem];
    throw new SodaError("invalid", `${UNKNOWN_FORMAT}\n${place}: ${cause}\nNothing was imported.`);
  }
  if (contents.problemCount > 0 && (!skip || isEmpty)) {
    const cure = isEmpty ? "" : " Mend these, or leave them out with --skip-unreadable.";
    throw new SodaError("invalid", `${listProblems(contents)}\nNothing was imported.${cure}`);
  }
  if (isEmpty) {
    const only = contents.leftOut.size > 0 ? `, only ${[...contents.leftOut.keys()].join(" and ")}` : "";
    throw new SodaError("invalid", `The file holds no message and no memory to import${only}.`);
  }
  refuseDoubt(reader);
  return contents;
}
