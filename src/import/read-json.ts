import { TokenParser, TokenType } from "@streamparser/json";
import { SodaError } from "@/contract/errors";
import { linesOf } from "@/contract/lines-of";
import type { Item, Problem } from "./entries";
import { ExactTokenizer, parseExactly } from "./exact-json";
import { readText, type Source } from "./read-text";

/** The lists of records in a document that is one object. Memory Soda's export has three of them. */
const LISTS = [
  "messages",
  "conversations",
  "threads",
  "facts",
  "entities",
  "results",
  "memories",
  "data",
  "chats.list",
];

/** One chat is read whole, since its messages do not say whose they are without its type and id. */
function isTelegramChat(head: string): boolean {
  const isWholeAccount = /"(chats|personal_information)":/.test(head);
  return !isWholeAccount && /"(from_id|actor_id|date_unixtime)":|"type":\s*"(personal|bot)_chat"/.test(head);
}

export async function* readJsonLines(source: Source): AsyncGenerator<Item | Problem> {
  let line = 0;
  for await (const text of linesOf(readText(source))) {
    line++;
    if (text.trim() === "") continue;
    try {
      yield { line, value: parseExactly(text.trim()) };
    } catch (error) {
      const position = /position (\d+)/.exec(String(error))?.[1];
      const cause = position
        ? `it is not JSON from character ${Number(position) + 1} on.`
        : "it is not one whole JSON value.";
      yield { kind: "problem", place: `Line ${line}`, cause };
    }
  }
}

/** The values at some paths, with one of them in memory at a time. */
async function* readPaths(source: Source, paths: string[]): AsyncGenerator<Item> {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({ paths, keepStack: false, separator: "" });
  const items: Item[] = [];
  /** The lines on which the objects and arrays that are still open began. */
  const openedOn: number[] = [];
  let line = 1;
  let startedOn = 1;
  let documents = 0;
  tokenizer.onToken = (read) => {
    const { token } = read;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) openedOn.push(line);
    startedOn = token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET ? (openedOn.pop() ?? line) : line;
    if (token === TokenType.LEFT_BRACE && openedOn.length === 1) documents++;
    parser.write(read);
  };
  parser.onValue = ({ value }) => items.push({ line: startedOn, value });

  for await (const text of readText(source)) {
    for (const part of text.split(/(?<=\n)/)) {
      try {
        tokenizer.write(part);
      } catch (error) {
        const [found] = /^Unexpected ("[^\p{Cc}]"|[A-Z_]+)/u.exec((error as Error).message) ?? [
          "An unexpected character",
        ];
        throw new SodaError("invalid", `Line ${line}: this is not valid JSON. ${found}.`);
      }
      if (part.endsWith("\n")) line++;
    }
    if (documents > 1 && items.length > 0 && paths[0] !== "$") {
      throw new SodaError("invalid", "The file holds several JSON objects. Put each on one line, in a .jsonl file.");
    }
    yield* items.splice(0);
  }
  if (openedOn.length > 0) {
    throw new SodaError(
      "invalid",
      `Line ${line}: the file is cut off. What begins on line ${openedOn.at(-1)} never ends.`,
    );
  }
}

/** The records of a JSON document: its array, else the lists in its object, else the object itself. */
export async function* readJson(source: Source, head: string): AsyncGenerator<Item> {
  const isArray = head.trimStart().startsWith("[");
  let found = isArray;
  if (!isArray && isTelegramChat(head)) return yield* readPaths(source, ["$"]);
  for await (const item of readPaths(source, isArray ? ["$.*"] : LISTS.map((list) => `$.${list}.*`))) {
    found = true;
    yield item;
  }
  if (!found) yield* readPaths(source, ["$"]);
}
