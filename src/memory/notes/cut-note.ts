import type { NoteContent, NoteData } from "@/contract/notes";
import { oneLine, safeCut, storableText, truncate } from "@/contract/text";
import { type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { blocksOf, type MarkdownBlock } from "@/memory/core/text/split-markdown";

// A piece of a note must be true by itself, so it carries all that it stands under:
//
//   # Refunds
//   ## Digital goods                 heading "Refunds > Digital goods"
//   We do not refund:                passage 1, with as many items as fit
//   - gift cards
//   - ...
//   - downloads                      passage 2, under "Refunds > Digital goods > We do not refund:"
//
// In the same way, later rows of a table get its header again, and later lines of YAML get the keys above them.

export interface NotePassage {
  heading: string;
  text: string;
}

/** The most that a passage holds, in English characters. */
const PASSAGE_SIZE = 600;
/** Half a sentence can say the opposite of the whole, so one is cut only if it is longer than this. */
const SENTENCE_SIZE = 1200;
/** A paragraph shorter than this joins its neighbour. Longer ones stay apart, so an edit to one changes no other. */
const SMALL_SIZE = 150;
const HEADING_CHARS = 160;
/** How many keys or items above a line are named. */
const MOST_PARENTS = 6;
/** A note of more sections or lines than this is not read as Markdown, which bounds its rows and the parser's memory. */
const MOST_LINES = 200_000;
const MOST_PASSAGES = 30_000;

const CODE_FILE = /\.(ya?ml|toml|ini|env|conf|json[cl]?|xml|sh|sql|py|rb|go|rs|java|[cm]?[jt]sx?|css)$/i;
const FRONT_MATTER = /^---\n[\w"'-]+:[\s\S]{0,4000}?\n---(?=\n|$)/;
const FRONT_TITLE = /^title: +(["']?)([^|>\s].*)\1$/m;
/** A fenced block, or a comment that opens a line. Either may be left open, so that no text is scanned twice. */
const FENCE_OR_COMMENT = /^ {0,3}(`{3,}|~{3,})[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|^<!--[\s\S]*?(?:(-->)|(?![\s\S]))/gm;
const TABLE_HEADER = /^.{1,400}\n[ |:-]{1,400}\n/;
const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

/** A Chinese, Japanese or Korean character says about as much as three English ones. */
function sizeOf(text: string): number {
  return text.length + 2 * (text.match(DENSE)?.length ?? 0);
}

function shortened(text: string): string {
  const line = oneLine(truncate(text, 4 * HEADING_CHARS));
  return line.length <= HEADING_CHARS ? line : `${truncate(line, HEADING_CHARS)}…`;
}

function passage(path: string[], text: string): NotePassage {
  return { heading: path.join(" > "), text: text.replace(/^\n+/, "").trimEnd() };
}

function linesIn(text: string): Stretch[] {
  return Array.from(text.matchAll(/[^\n]+/g), ({ 0: line, index }) => ({ start: index, end: index + line.length }));
}

/** Cuts a line into sentences if it is too long, and such a sentence at spaces if it has any. */
function* withinSize(text: string, unit: Stretch): Generator<Stretch> {
  const whole = text.slice(unit.start, unit.end);
  if (sizeOf(whole) <= PASSAGE_SIZE) return yield unit;
  for (const sentence of sentencesOf(whole)) {
    let { start } = sentence;
    const isWhole = sizeOf(whole.slice(start, sentence.end)) <= SENTENCE_SIZE;
    while (start < sentence.end) {
      let end = Math.min(sentence.end, start + PASSAGE_SIZE);
      if (sizeOf(whole.slice(start, end)) > PASSAGE_SIZE) end = Math.min(end, start + PASSAGE_SIZE / 3);
      const space = end < sentence.end ? whole.slice(start, end).lastIndexOf(" ") : -1;
      if (isWhole) end = sentence.end;
      else end = space > SMALL_SIZE ? start + space + 1 : safeCut(whole, end);
      yield { start: unit.start + start, end: unit.start + end };
      start = end;
    }
  }
}

/** Gathers units into runs of about equal size. */
function runsOf(text: string, units: Stretch[]): Stretch[] {
  const total = sizeOf(text);
  const even = total / Math.ceil(total / PASSAGE_SIZE);
  const runs: (Stretch & { size: number })[] = [];
  for (const unit of units) {
    for (const { start, end } of withinSize(text, unit)) {
      const last = runs.at(-1);
      const size = sizeOf(text.slice(start, end)) + start - (last?.end ?? start);
      if (last && last.size + size / 2 <= even && last.size + size <= PASSAGE_SIZE + SMALL_SIZE) {
        Object.assign(last, { end, size: last.size + size });
      } else runs.push({ start, end, size });
    }
  }
  return runs;
}

/** Cuts code or a nested list between lines. Each piece stands under the lines above it that are indented less. */
function cutLines(path: string[], text: string): NotePassage[] {
  const lines = linesIn(text);
  const parents: { indent: number; line: Stretch }[] = [];
  let next = 0;
  return runsOf(text, lines).map(({ start, end }) => {
    for (let line = lines[next]; line && line.start <= start; line = lines[++next]) {
      const indent = text.slice(line.start, line.end).search(/\S/);
      if (indent < 0) continue;
      while ((parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
      parents.push({ indent, line });
    }
    const above = parents.slice(-MOST_PARENTS).filter(({ line }) => line.start < start);
    const names = above.map(({ line }) => shortened(text.slice(line.start, line.end)));
    return passage([...path, ...names], text.slice(start, end));
  });
}

function cutBlock(path: string[], text: string, type: MarkdownBlock["type"]): NotePassage[] {
  if (type === "paragraph_open" && !/\n\s/.test(text)) {
    const sentences = sentencesOf(text.replace(/(?<![.!?。！？])\n/g, " "));
    return runsOf(text, sentences).map(({ start, end }) => passage(path, text.slice(start, end)));
  }
  const header = (type === "table_open" && TABLE_HEADER.exec(text)?.[0]) || "";
  const pieces = cutLines(path, text.slice(header.length));
  return header && pieces.length === 0
    ? [passage(path, text)]
    : pieces.map((piece) => ({ ...piece, text: header + piece.text }));
}

/** Cuts the blocks under one heading. */
function cutSection(path: string[], text: string, blocks: MarkdownBlock[]): NotePassage[] {
  const parts: (Stretch & { size: number; path: string[]; type: MarkdownBlock["type"] })[] = [];
  let introduction: string[] = [];
  for (const [index, block] of blocks.entries()) {
    const before = blocks[index - 1];
    const isInList = block.kind === "item" && before?.kind === "item";
    if (!isInList) {
      const words = before?.type === "paragraph_open" ? text.slice(before.start, before.end) : "";
      const introduces = block.kind === "item" || /[:：][*_]*$/.test(words.slice(-4));
      const last = introduces ? sentencesOf(words.replaceAll("\n", " ")).at(-1) : undefined;
      introduction = last ? [shortened(words.slice(last.start))] : [];
    }
    const size = sizeOf(text.slice(block.start, block.end));
    const open = parts.at(-1);
    const belongs = isInList || introduction.length > 0 || Math.min(size, open?.size ?? 0) < SMALL_SIZE;
    if (open && belongs && open.size + size + block.start - open.end <= PASSAGE_SIZE) {
      Object.assign(open, { end: block.end, size: open.size + size + block.start - open.end });
    } else {
      // From the start of its line, which keeps the indentation.
      const start = text.lastIndexOf("\n", block.start) + 1;
      parts.push({ start, end: block.end, size, path: [...path, ...introduction], type: block.type });
    }
  }
  return parts.flatMap((part) => {
    const whole = text.slice(part.start, part.end);
    return part.size <= PASSAGE_SIZE ? [passage(part.path, whole)] : cutBlock(part.path, whole, part.type);
  });
}

function cutMarkdown(source: string): NotePassage[] {
  // No reader sees a comment, and it often holds a rule that was withdrawn.
  const text = source.replace(FENCE_OR_COMMENT, (whole, _fence, commentEnd) => (commentEnd ? "" : whole));
  const root = { depth: 0, path: [] as string[], blocks: [] as MarkdownBlock[] };
  const sections = [root];
  const above = [root];
  for (const block of blocksOf(text)) {
    const line = text.slice(block.start, block.end);
    const name = line.replace(/^#+\s*|\s#+$|\n[=-]+$|\*\*|^__|__:?$/g, "").trim();
    // What is too long for a heading is kept as text, so that none of it is lost.
    if (block.kind !== "heading" || name.length > HEADING_CHARS || name.includes("\n")) {
      sections.at(-1)?.blocks.push(block);
      continue;
    }
    while ((above.at(-1) ?? root).depth >= block.depth) above.pop();
    const section = { depth: block.depth, path: [...(above.at(-1) ?? root).path, oneLine(name)], blocks: [] };
    above.push(section);
    sections.push(section);
  }
  return sections.flatMap(({ depth, path, blocks }, index) => {
    const isBareHeading = blocks.length === 0 && (sections[index + 1]?.depth ?? 0) <= depth;
    return isBareHeading ? [passage(path.slice(0, -1), path.at(-1) ?? "")] : cutSection(path, text, blocks);
  });
}

function cutText(raw: string, key: string): NotePassage[] {
  const text = storableText(raw)
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n");
  if (CODE_FILE.test(key) || text.split("\n", MOST_LINES).length === MOST_LINES) return cutLines([], text);
  const front = FRONT_MATTER.exec(text)?.[0] ?? "";
  // A documentation site names a page in its front matter, often with no heading to say so again.
  const title = shortened(FRONT_TITLE.exec(front)?.[2] ?? "");
  const body = cutMarkdown(text.slice(front.length)).map(({ heading, text }) =>
    heading.startsWith(title) ? { heading, text } : passage(heading ? [title, heading] : [title], text),
  );
  const passages = [...cutLines([], front.slice(4, -4)), ...body];
  return passages.length > MOST_PASSAGES ? cutLines([], text) : passages;
}

/** A value on one line, as in `{plan: pro, seats: [3, 5]}`. Null if that is longer than `room`. */
function inline(value: unknown, room: number): string | null {
  if (typeof value !== "object" || value === null) return String(value).length <= room ? String(value) : null;
  let line = "";
  for (const [name, field] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    line += `${line && ", "}${typeof name === "string" ? `${name}: ` : ""}`;
    const shown = line.length < room ? inline(field, room - line.length - 2) : null;
    if (shown === null) return null;
    line += shown;
  }
  return Array.isArray(value) ? `[${line}]` : `{${line}}`;
}

const NAMING_FIELDS = ["name", "title", "id", "key", "sku"];

/** A record as lines of `field: value`. What is too long for a line is cut in turn, under the name of its field. */
function cutRecord(path: string[], record: NoteData): NotePassage[] {
  const passages: NotePassage[][] = [];
  const nested: NotePassage[][] = [];
  const isList = Array.isArray(record);
  const own = isList ? undefined : NAMING_FIELDS.map((field) => record[field]).find((name) => typeof name === "string");
  // Only a record that is cut in several needs its name above each piece.
  const named = own && inline(record, PASSAGE_SIZE) === null ? [...path, shortened(own)] : path;
  const above = named.slice(-MOST_PARENTS);
  let lines = "";
  function close(): void {
    if (lines) passages.push(sizeOf(lines) <= PASSAGE_SIZE ? [passage(above, lines)] : cutLines(above, lines));
    lines = "";
  }
  for (const [name, field] of isList ? record.entries() : Object.entries(record)) {
    const shown = inline(field, PASSAGE_SIZE);
    if (shown === null) {
      const under = [...above, isList ? `item ${Number(name) + 1}` : shortened(String(name))];
      if (typeof field !== "string") nested.push(cutRecord(under, field as NoteData));
      else nested.push(cutBlock(under, field, "paragraph_open"));
      continue;
    }
    const line = `${isList ? "-" : `${name}:`} ${shown.replaceAll("\n", "\n  ")}\n`;
    if (lines.length + line.length > PASSAGE_SIZE) close();
    lines += line;
  }
  close();
  return passages.concat(nested).flat();
}

/** Cuts a note into the passages that recall searches and shows. A key such as `ci.yml` says that the text is code. */
export function cutNote(content: NoteContent, key: string): NotePassage[] {
  return (typeof content === "string" ? cutText(content, key) : cutRecord([], content))
    .map(({ heading, text }) => ({ heading: storableText(heading), text: storableText(text) }))
    .filter(({ text }) => text !== "");
}
