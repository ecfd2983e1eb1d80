import { DAY_MS } from "@/contract/time";
import { overlaps, type Stretch } from "@/memory/core/text/sentences";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { IndexedFact, IndexedPassage, Telling } from "@/memory/index/items";
import { type Citation, readCited } from "./citations";
import type { Period, RecallFilter } from "./recall-filter";
import { type Visibility, visibilityOf, wasEnded } from "./visibility";

/** A cache of `readCited`. The index makes a new telling whenever its fact changes, so an entry is never stale. */
const readings = new WeakMap<Telling, WeakMap<IndexedPassage, ReturnType<typeof readCited>>>();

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
        const cited = { start: start - passage.start, end: end - passage.start };
        if (!overlaps(cited, { start: 0, end: passage.text.length })) continue;
        const byPassage = readings.get(telling) ?? new WeakMap();
        const read = byPassage.get(passage) ?? readCited(passage.text, cited, fact, telling.quote !== null);
        readings.set(telling, byPassage.set(passage, read));
        const misleading = this.misleads(fact, telling) ? read.telling : [];
        // The words that end a fact often say why, and its line does not.
        citations.push({
          ...read.whole,
          fact,
          telling,
          isStated: read.isStated && !(telling.ofThePast && fact.tellings.length > 1),
          misleading,
        });
      }
    }
    return citations;
  }

  private misleads(fact: IndexedFact, telling: Telling): boolean {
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
