import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { Question, Turn } from "./corpus";

/** Something a system says it put in its block. The scorer checks that it did. */
export type Citation = {
  kind: "quote" | "fact";
  /** The turn quoted, or the fact's first source. */
  turnId: string;
  text: string;
};

export type Block = { context: string; citations: Citation[] };

export type Score = {
  /** The share of the evidence turns that reached the block. */
  recall: number;
  /** The same, with no credit for a passage. It shows how much rests on where turns are cut. */
  wholeRecall: number;
  tokens: number;
};

/** A turn up to this long counts only when quoted whole. */
const LONG_TURN_CHARS = 200;
/** A shorter scrap of a long turn is no passage: cutting finer must not raise a score. */
const MIN_PASSAGE_CHARS = 80;

export function tokensIn(text: string): number {
  return countTokens(text, { disallowedSpecial: new Set() });
}

/** A block over its budget scores nothing. */
export function evidenceRecall(options: {
  question: Question;
  turns: Map<string, Turn>;
  block: Block;
  maxTokens: number;
}): Score {
  const { question, turns, block, maxTokens } = options;
  const tokens = tokensIn(block.context);
  if (tokens > maxTokens) return { recall: 0, wholeRecall: 0, tokens };

  const context = fold(block.context);
  const shown = block.citations.filter((citation) => contains(context, citation.text));
  let whole = 0;
  let byPassage = 0;
  for (const id of question.evidenceIds) {
    const turn = turns.get(id);
    if (!turn) throw new Error(`The evidence ${id} names no turn.`);
    const cited = shown.filter((citation) => citation.turnId === id);
    if (contains(context, turn.text) || cited.some(({ kind }) => kind === "fact")) whole += 1;
    else if (cited.some(({ text }) => isPassageOf(turn, text))) byPassage += 1;
  }
  const total = question.evidenceIds.length;
  return { recall: (whole + byPassage) / total, wholeRecall: whole / total, tokens };
}

function isPassageOf(turn: Turn, text: string): boolean {
  const isLong = turn.text.length > LONG_TURN_CHARS;
  return isLong && text.length >= MIN_PASSAGE_CHARS && contains(fold(turn.text), text);
}

function contains(folded: string, text: string): boolean {
  const part = fold(text);
  return part !== "" && folded.includes(part);
}

/** A block may reflow or escape stored text, which loses none of its words. */
function fold(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[\s\\"]/g, "");
}
