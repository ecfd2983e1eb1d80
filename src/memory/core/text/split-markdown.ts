import MarkdownIt from "markdown-it";
import { type Stretch, sentencesOf, trimmed } from "./sentences";
import { splitPassages } from "./split-passages";

// An assistant answers in Markdown, and a piece of such an answer means little without what it stands under:
//
//   Two places near you:               passage 1
//   1. **Wilsons**: a tasting menu.    passage 2, item 1, under "Two places near you:"
//   2. **Marmo**: pasta and wine.      passage 3, item 2, under "Two places near you:"
//
// An item that is too long for one passage is cut, and its later pieces stand under its own first line.

export interface MarkdownPassage extends Stretch {
  /** The heading, the words that introduce its list, or the first line of its item. */
  heading: Stretch | null;
  /** Its place in a list, from 1. */
  item: number | null;
}

/** A list item, or a run of blocks under one heading, is one passage up to this length. */
const WHOLE_CHARS = 500;
const HEADING_CHARS = 120;
/** A line in bold, which writers use as a heading. */
const BOLD_LINE = /^(\*\*|__)[^\n]{1,120}\1:?$/;
const NUMBERED = /^[#*_\s]*(\d{1,3})[.)]\s/;

// Only the blocks are needed, and parsing what is inside them takes most of the time.
const parser = new MarkdownIt().disable(["inline", "linkify", "replacements", "smartquotes", "text_join"]);

export interface MarkdownBlock extends Stretch {
  kind: "heading" | "item" | "text";
  /** markdown-it's name for it, such as "fence" or "table_open". */
  type: string;
  /** A heading's level. A line in bold comes below them all. */
  depth: number;
  item: number | null;
}

/** The headings, list items, paragraphs, tables and code blocks of a text, in order. */
export function blocksOf(text: string): MarkdownBlock[] {
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: end, index }) => index + end.length)];
  const starts: Omit<MarkdownBlock, "end">[] = [];
  let place = 0;
  for (const { type, tag, level, map, info } of parser.parse(text, {})) {
    if (!map) continue;
    const block = {
      start: lineStarts[map[0]] ?? text.length,
      type,
      depth: type === "heading_open" ? Number(tag[1]) : 7,
    };
    if (level === 0 && type.endsWith("list_open")) place = 0;
    else if (level === 1 && type === "list_item_open") starts.push({ ...block, kind: "item", item: +info || ++place });
    else if (level === 0) starts.push({ ...block, kind: type === "heading_open" ? "heading" : "text", item: null });
  }
  // Each block runs up to the next, so that no text is left out, whatever the parser skips.
  if (starts[0]?.start !== 0) starts.unshift({ start: 0, kind: "text", type: "", depth: 7, item: null });
  return starts
    .map((block, index) => ({ ...block, ...trimmed(text, { ...block, end: starts[index + 1]?.start ?? text.length }) }))
    .filter(({ start, end }) => /[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(text.slice(start, end)))
    .map((block) => {
      const line = text.slice(block.start, Math.min(block.end, block.start + 2 * HEADING_CHARS));
      if (block.kind === "item" || (block.kind === "text" && !BOLD_LINE.test(line))) return block;
      return { ...block, kind: "heading", item: Number(NUMBERED.exec(line)?.[1]) || null };
    });
}

/** The first or last sentence of a stretch, if it is short enough to stand ahead of other passages. */
function shortSentence(text: string, { start, end }: Stretch, which: 0 | -1): Stretch | null {
  const sentence = sentencesOf(text.slice(start, end)).at(which);
  if (!sentence) return null;
  const from = start + sentence.start;
  const words = text.slice(from, start + sentence.end);
  const length = words.length <= HEADING_CHARS ? words.length : words.lastIndexOf(" ", HEADING_CHARS);
  return length > 0 ? { start: from, end: from + length } : null;
}

function nameOf(text: string, block: Stretch): Stretch | null {
  // "**1." would otherwise count as the first sentence.
  const skipped = NUMBERED.exec(text.slice(block.start, block.start + 20))?.[0].length ?? 0;
  const name = shortSentence(text, { start: block.start + skipped, end: block.end }, 0);
  return name && { start: block.start, end: name.end };
}

/** Cuts Markdown along its headings, list items and code blocks. */
export function splitMarkdown(text: string): MarkdownPassage[] {
  const passages: MarkdownPassage[] = [];
  const blocks = blocksOf(text);
  /** The heading in force, and the words that introduced the list that is under way. */
  let section: Omit<MarkdownPassage, keyof Stretch> = { heading: null, item: null };
  let introduction: Stretch | null = null;
  /** The passage that the next block may join. */
  let open: MarkdownPassage | undefined;

  for (const [index, block] of blocks.entries()) {
    const before = blocks[index - 1];
    const introduces = before?.kind === "text" && block.item !== null && /[:：]$/.test(text.charAt(before.end - 1));
    if (introduces) introduction = shortSentence(text, before, -1);
    else if (block.kind === "heading" && block.item === null) introduction = null;

    const isInNumberedSection = block.kind !== "heading" && section.item !== null;
    const startsItem = block.item !== null && !isInNumberedSection;
    const followsHeading = before?.kind === "heading" && before.item === null && block.kind !== "heading";
    const joins = followsHeading ? !startsItem : !startsItem && block.kind !== "heading" && !endsList(text, before);
    if (block.kind === "heading") section = { heading: nameOf(text, block), item: block.item };

    if (open && joins && block.end - open.start <= WHOLE_CHARS) {
      open.end = block.end;
      continue;
    }
    const above = block.kind === "heading" ? null : section.heading;
    const item = startsItem ? block.item : section.item;
    const heading = startsItem ? (introduction ?? above) : above;
    const rest = startsItem ? nameOf(text, block) : section.heading;
    const pieces =
      block.end - block.start <= WHOLE_CHARS
        ? [{ start: 0, end: block.end - block.start }]
        : splitPassages(text.slice(block.start, block.end));
    for (const [position, { start, end }] of pieces.entries()) {
      open = { start: block.start + start, end: block.start + end, heading: position === 0 ? heading : rest, item };
      passages.push(open);
    }
  }
  return passages;
}

/** A paragraph after a list is about the list, unless the last item is a bare name that it goes on to describe. */
function endsList(text: string, before: MarkdownBlock | undefined): boolean {
  return before?.kind === "item" && !/^\d+[.)] [^\n.:：]{1,60}:?\**$/.test(text.slice(before.start, before.end));
}
