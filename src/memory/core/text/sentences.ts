/** A stretch of a text, from `start` up to but not including `end`. */
export interface Stretch {
  start: number;
  end: number;
}

// A full stop needs a space after it, so that "3.5" and "example.com" stay whole. Chinese and Japanese stops need none.
const SENTENCE_END = /(?<![.!?…؟।])[.!?…؟।]+["'”’)\]]*(?=\s)|[。！？]+[」』”’）]*|\n/gu;
const ABBREVIATION = /(?:^|[\s(])(?:\p{Lu}|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|e\.g|i\.e|[ap]\.m|U\.S)$/u;
const LIST_NUMBER = /^\s*\d{1,2}$/;
const LONGEST_ABBREVIATION = 5;

/** The sentences of `text` in order, without the space between them. It takes linear time, unlike `Intl.Segmenter`. */
export function sentencesOf(text: string): Stretch[] {
  const sentences: Stretch[] = [];
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(SENTENCE_END)) {
    if (mark === "." && isAbbreviated(text, start, index)) continue;
    sentences.push(trimmed(text, { start, end: index + mark.length }));
    start = index + mark.length;
  }
  sentences.push(trimmed(text, { start, end: text.length }));
  return sentences.filter((sentence) => sentence.start < sentence.end);
}

function isAbbreviated(text: string, sentenceStart: number, stop: number): boolean {
  const from = Math.max(sentenceStart, stop - LONGEST_ABBREVIATION);
  const before = text.slice(from, stop);
  return ABBREVIATION.test(before) || (from === sentenceStart && LIST_NUMBER.test(before));
}

export function trimmed(text: string, { start, end }: Stretch): Stretch {
  const part = text.slice(start, end);
  const from = end - part.trimStart().length;
  return { start: from, end: from + part.trim().length };
}

/** What is left of a stretch on each side of those that are hidden. */
export function outside(stretch: Stretch, hidden: Stretch[]): Stretch[] {
  const left: Stretch[] = [];
  let { start } = stretch;
  for (const gap of hidden.toSorted((a, b) => a.start - b.start)) {
    if (gap.start >= stretch.end) break;
    if (gap.start > start) left.push({ start, end: gap.start });
    start = Math.max(start, gap.end);
  }
  return start < stretch.end ? [...left, { start, end: stretch.end }] : left;
}

export function overlaps(a: Stretch, b: Stretch): boolean {
  return a.start < b.end && b.start < a.end;
}

/**
 * A conjunction before a subject, or a semicolon, or "with my". "Salt and pepper" is no two clauses. A run of spaces is
 * tried only from its start, which keeps the search linear.
 */
const CLAUSE_BREAK =
  /;\s+|(?:,|(?<!\s))\s+(?:and|but|though|although|while|plus|because|so|und|aber|weil|et|mais|y|pero|porque|e|mas|и|но|а)\s+(?=(?:also |now )?(?:i|i['’]\w+|we|we['’]\w+|my|our|he|she|they|am|have|work|live|ich|wir|mein\p{L}*|bin|habe|je|j['’]\p{L}+|mon|ma|nous|yo|mi|soy|tengo|eu|sou|tenho|я|мы|у)\s)|(?:,|(?<!\s))\s+and\s+(?=(?:keep|own|like|love|hate|take|play|drive|speak|teach|study|need|can['’]t|don['’]t)\s)|(?<!\s)\s+(?=with (?:my|our)\s)|,\s+(?=(?:i|i['’]\w+|my)\s)|[，；]/giu;

export interface Clause extends Stretch {
  /** Where the joint to the next clause begins. */
  wordsEnd: number;
}

/** The parts of a sentence that each say something by themselves. Each ends with its joint to the next. */
export function clausesIn(text: string, sentence: Stretch): Clause[] {
  const clauses: Clause[] = [];
  let { start } = sentence;
  for (const { 0: joint, index } of text.slice(sentence.start, sentence.end).matchAll(CLAUSE_BREAK)) {
    const wordsEnd = sentence.start + index;
    clauses.push({ start, wordsEnd, end: wordsEnd + joint.length });
    start = wordsEnd + joint.length;
  }
  return [...clauses, { start, wordsEnd: sentence.end, end: sentence.end }];
}
