import { DAY_MS } from "@/contract/time";
import { overlaps, type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { termsOf } from "@/memory/facts/claims/terms";
import { countedTellings } from "@/memory/facts/visibility";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { IndexedFact, IndexedPassage, Telling } from "@/memory/index/items";
import type { Period, RecallFilter } from "./recall-filter";
import { type Visibility, visibilityOf, wasEnded } from "./visibility";

/** A telling is replaced when its fact's row changes, so its answer is worked out once. */
const answers = new WeakMap<Telling, boolean>();

/**
 * Whether a fact's line makes its cited words needless. A source that has none of the fact's words is cited whole,
 * and its sentences may tell of anything else besides.
 */
function standsForQuote(fact: IndexedFact, telling: Telling): boolean {
  const answer = answers.get(telling) ?? isStatedIn(fact, telling.quote);
  answers.set(telling, answer);
  return answer;
}

function isStatedIn({ subject, predicate, object }: IndexedFact, quote: string | null): boolean {
  if (quote === null) return false;
  if (sentencesOf(quote).length === 1) return true;
  const quoted = new Set(termsOf(quote));
  return termsOf(`${subject} ${predicate} ${object}`).some((term) => quoted.has(term));
}

/** Marks where sentences were left out of a quote. */
const GAP = " … ";
const MAX_SOURCES = 5;

/** The stretch of a passage's text that a fact rests on. */
export interface Citation extends Stretch {
  fact: IndexedFact;
  telling: Telling;
}

/** What one request may see of a dataset. */
export class View {
  private readonly visibilities = new Map<IndexedFact, Visibility>();
  private readonly periods: Period[];

  constructor(
    readonly index: DatasetIndex,
    readonly filter: RecallFilter,
    named: Period[],
  ) {
    this.periods = named.filter((period) => !isToday(period, filter.now));
  }

  visibility(fact: IndexedFact): Visibility {
    const visibility = this.visibilities.get(fact) ?? visibilityOf(this.index.facts, fact, this.filter, this.periods);
    this.visibilities.set(fact, visibility);
    return visibility;
  }

  citations(passage: IndexedPassage): Citation[] {
    const citations: Citation[] = [];
    for (const fact of this.index.facts.byMessage.get(passage.message.id)) {
      for (const telling of fact.tellings) {
        if (telling.messageId !== passage.message.id || telling.recordedAt > this.filter.asOf) continue;
        const { start, end } = citedStretch(telling);
        const citation = { fact, telling, start: start - passage.start, end: end - passage.start };
        if (overlaps(citation, { start: 0, end: passage.text.length })) citations.push(citation);
      }
    }
    return citations;
  }

  /** The passages that a fact's latest tellings rest on. */
  sources(fact: IndexedFact): IndexedPassage[] {
    return countedTellings(fact, this.filter)
      .slice(-MAX_SOURCES)
      .flatMap((telling) => {
        const passages = this.index.passages.messages.get(telling.messageId ?? "")?.passages ?? [];
        const cited = citedStretch(telling);
        return passages.filter(({ start, text }) => overlaps(cited, { start, end: start + text.length }));
      });
  }

  /** A passage less its outdated sentences, and less those that the `stated` facts stand for. */
  quotable(passage: IndexedPassage, stated?: ReadonlySet<IndexedFact>): string {
    const isStated = ({ fact, telling }: Citation): boolean =>
      stated?.has(fact) === true && standsForQuote(fact, telling);
    const omitted = this.citations(passage).filter((citation) => isStated(citation) || this.misleads(citation));
    return omitted.length === 0 ? passage.text : withoutSentences(passage.text, omitted);
  }

  private misleads({ fact, telling }: Citation): boolean {
    if (telling.withdrawnAt !== null && telling.withdrawnAt <= this.filter.asOf) {
      return telling.withdrawal !== "merged" && telling.withdrawal !== "undone";
    }
    return !telling.ofThePast && (this.visibility(fact).outdated || wasEnded(fact, telling, this.filter));
  }
}

/** "Today", "tonight" and "now" ask how things stand, and not for what was superseded this morning. */
function isToday({ from, until }: Period, now: number): boolean {
  return from <= now && now < until && until - from <= DAY_MS;
}

/** A telling with no quote rests on its whole message. */
function citedStretch({ quote, quoteStart }: Telling): Stretch {
  if (quote === null || quoteStart === null) return { start: 0, end: Infinity };
  return { start: quoteStart, end: quoteStart + quote.length };
}

function withoutSentences(text: string, omitted: Stretch[]): string {
  const runs: Stretch[] = [];
  let run: Stretch | null = null;
  for (const sentence of sentencesOf(text)) {
    if (omitted.some((stretch) => overlaps(stretch, sentence))) run = null;
    else if (run) run.end = sentence.end;
    else {
      run = sentence;
      runs.push(run);
    }
  }
  return runs.map(({ start, end }) => text.slice(start, end)).join(GAP);
}
