import { keywordsOf } from "@/memory/core/text/keywords";
import { grown } from "./grown";
import { NumberLists } from "./number-lists";
import { NO_TERM, SHARED_START, Vocabulary } from "./vocabulary";

/** BM25's saturation and length normalisation. */
const K1 = 1.2;
const B = 0.75;
/** A posting is a document id, shifted by this many bits, plus the term's count in that text. */
const COUNT_BITS = 4;
const MAX_COUNT = 2 ** COUNT_BITS - 1;
const SHORTEST_RELATIVE = 4;
const LONGEST_ENDING = 4;
/** What a word that starts as a term does counts for, such as "photography" for "photo". */
const RELATIVE_SHARE = 0.5;
/** Fewer texts say little about how common a word is, and count as this many. */
const FEW_TEXTS = 500;
const DIGIT = /\d/;

/** What one query scored. It is valid until the index is next searched or changed. */
export interface KeywordScores {
  /** The documents that hold any of the terms. */
  docIds: number[];
  /** By document id. */
  scores: Float32Array;
  /** By document id: a bit for each of the query's terms that the text holds. */
  termMask: Int32Array;
}

/** All the texts that an index holds a sample of. */
export interface Corpus {
  texts: number;
  /** Of a text's terms, each between spaces. */
  meanBytes: number;
  /** How many texts hold each of the query's terms, in any form. */
  frequencies: Map<string, number>;
}

/** BM25 over the texts of one dataset, weighted as the query says. */
export class KeywordIndex {
  private readonly vocabulary = new Vocabulary();
  /** By term, its postings by rising document id. Those of removed texts stay, and are skipped. */
  private readonly postings = new NumberLists();
  /** By term, how many texts hold it now. */
  private frequencies = new Int32Array(0);
  /** Terms in each document's text, or 0 once it is removed. */
  private lengths = new Uint16Array(0);
  private texts = 0;
  private totalLength = 0;
  private sampled: Corpus["frequencies"] | undefined;
  private last: KeywordScores = { docIds: [], scores: new Float32Array(0), termMask: new Int32Array(0) };

  get bytes(): number {
    const arrays = [this.frequencies, this.lengths, this.last.scores, this.last.termMask];
    return arrays.reduce((sum, { byteLength }) => sum + byteLength, this.vocabulary.bytes + this.postings.bytes);
  }

  /** Document ids must rise, and none is used twice. */
  add(docId: number, text: string, terms = termsOf(text)): void {
    this.lengths = grown(this.lengths, docId + 1);
    this.lengths[docId] = terms.length;
    this.texts++;
    this.totalLength += terms.length;
    for (const term of terms) this.post(this.vocabulary.add(term), docId);
  }

  private post(termId: number, docId: number): void {
    const { postings } = this;
    const last = postings.endOf(termId) - 1;
    const latest = postings.numbers[last] as number;
    if (last >= postings.startOf(termId) && latest >> COUNT_BITS === docId) {
      if ((latest & MAX_COUNT) < MAX_COUNT) postings.numbers[last] = latest + 1;
      return;
    }
    postings.push(termId, (docId << COUNT_BITS) + 1);
    this.frequencies = grown(this.frequencies, termId + 1);
    this.frequencies[termId] = (this.frequencies[termId] as number) + 1;
  }

  remove(docId: number, text: string): void {
    this.texts--;
    this.totalLength -= this.lengths[docId] as number;
    this.lengths[docId] = 0;
    for (const term of new Set(termsOf(text))) {
      const termId = this.vocabulary.idOf(term);
      if (termId !== NO_TERM) this.frequencies[termId] = (this.frequencies[termId] as number) - 1;
    }
  }

  /** From now on it scores its texts as an index of the whole corpus would. It must not be changed again. */
  standFor({ texts, meanBytes, frequencies }: Corpus): void {
    let bytes = 0;
    const { vocabulary, postings } = this;
    for (let termId = 0; termId < vocabulary.size; termId++) {
      const size = Buffer.byteLength(vocabulary.termAt(termId)) + 1;
      for (let at = postings.startOf(termId); at < postings.endOf(termId); at++)
        bytes += size * ((postings.numbers[at] as number) & MAX_COUNT);
    }
    this.texts = texts;
    this.totalLength = (texts * (meanBytes - 1) * this.totalLength) / Math.max(1, bytes);
    this.sampled = frequencies;
  }

  /** The share of the texts that hold the term in any form. */
  shareWith(term: string, stem: string | null): number {
    const texts =
      this.sampled?.get(term) ?? this.formsOf(term, stem).reduce((sum, form) => sum + this.frequency(form), 0);
    return Math.min(1, texts / Math.max(this.texts, FEW_TEXTS));
  }

  private frequency(term: string): number {
    const termId = this.vocabulary.idOf(term);
    return termId === NO_TERM ? 0 : (this.frequencies[termId] as number);
  }

  /** A term's forms that any text holds: itself, and in a language that the index does not stem, those of its stem. */
  private formsOf(term: string, stem?: string | null): string[] {
    if (!stem) return this.frequency(term) > 0 ? [term] : [];
    const others = this.wordsStarting(stem).filter(
      (other) => other !== term && other.length <= stem.length + LONGEST_ENDING,
    );
    return [...this.formsOf(term), ...others];
  }

  /** The terms that any text holds and that start so, in order. A number or a code has no forms or relatives. */
  private wordsStarting(prefix: string): string[] {
    if (prefix.length < SHARED_START) return [];
    const terms = this.vocabulary.startingWith(prefix);
    return terms.filter((term) => this.frequency(term) > 0 && !DIGIT.test(term)).sort();
  }

  /** Takes up to 32 terms, each with its inverse document frequency, and costs as much as they have postings. */
  search(terms: { term: string; stem: string | null; weight: number }[]): KeywordScores {
    const scores = grown(this.last.scores, this.lengths.length);
    const termMask = grown(this.last.termMask, this.lengths.length);
    for (const docId of this.last.docIds) scores[docId] = termMask[docId] = 0;
    this.last = { docIds: [], scores, termMask };
    for (const [position, { term, stem, weight }] of terms.entries()) {
      const forms = this.formsOf(term, stem);
      for (const form of forms) this.score(form, weight, 1 << position);
      for (const relative of this.relativesOf(term)) {
        if (forms.includes(relative)) continue;
        // A rare term's common relative counts for no more than its own rarity.
        const rarity = Math.log(Math.max(this.texts, FEW_TEXTS) / this.frequency(relative));
        this.score(relative, RELATIVE_SHARE * Math.min(weight, rarity), 1 << position);
      }
    }
    return this.last;
  }

  private relativesOf(term: string): string[] {
    if (term.length < SHORTEST_RELATIVE || DIGIT.test(term)) return [];
    const others = this.wordsStarting(term.slice(0, SHORTEST_RELATIVE));
    return others.filter((other) => other !== term && areRelated(term, other));
  }

  private score(term: string, weight: number, bit: number): void {
    const { lengths } = this;
    const { docIds, scores, termMask } = this.last;
    const perTerm = (K1 * B * this.texts) / this.totalLength;
    const termId = this.vocabulary.idOf(term);
    const { numbers } = this.postings;
    for (let at = this.postings.startOf(termId), end = this.postings.endOf(termId); at < end; at++) {
      const entry = numbers[at] as number;
      const docId = entry >> COUNT_BITS;
      const length = lengths[docId] as number;
      if (length === 0) continue;
      const count = entry & MAX_COUNT;
      if (termMask[docId] === 0) docIds.push(docId);
      termMask[docId] = (termMask[docId] as number) | bit;
      scores[docId] =
        (scores[docId] as number) + (weight * count * (K1 + 1)) / (count + K1 * (1 - B) + perTerm * length);
    }
  }
}

function termsOf(text: string): string[] {
  return keywordsOf(text).slice(0, 0xffff);
}

/** One starts with the other, or they differ only in the last letter of the shorter: a compound, or another ending. */
function areRelated(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  const shared = shorter > SHORTEST_RELATIVE + 1 ? shorter - 1 : shorter;
  return shorter >= SHORTEST_RELATIVE && a.startsWith(b.slice(0, shared));
}
