import { DAY_MS, formatDay, MINUTE_MS } from "@/contract/time";
import type { IndexedEntity, IndexedFact, IndexedMessage, Span } from "@/memory/index/items";
import { comparePassages } from "@/memory/index/passage-store";
import { quotedText, quotedTokens, speakerLabel } from "@/memory/passages/quote-line";
import { countTokens } from "@/models/tokens";
import type { FactCandidate, QuoteCandidate } from "../rank/candidate";
import type { View } from "../view/view";
import { dayLine, ENTITIES_HEADING, entityLine, FACTS_HEADING, factLine, planLine, QUOTES_HEADING } from "./lines";

/** How much a block may hold. */
export interface Room {
  facts: number;
  quotes: number;
  tokens: number;
}

export interface KeptQuote {
  candidate: QuoteCandidate;
  text: string;
}

interface Line {
  text: string;
  tokens: number;
}

const HEADING_TOKENS = {
  facts: countTokens(FACTS_HEADING),
  entities: countTokens(ENTITIES_HEADING),
  quotes: countTokens(QUOTES_HEADING),
  /** Digits are tokens by threes, so every date costs the same. */
  day: countTokens(dayLine("2026-08-15")),
};

/** A span or an entity is replaced when its row changes, so its line is made and counted once. */
const lines = new WeakMap<Span | IndexedEntity, Line>();

function counted(text: string): Line {
  return { text, tokens: countTokens(text) };
}

function lineOf(key: Span | IndexedEntity, write: () => string): Line {
  const line = lines.get(key) ?? counted(write());
  lines.set(key, line);
  return line;
}

/** A plan's line changes when its day comes, so it is not kept. */
function spanLine(fact: IndexedFact, span: Span, now: number): Line {
  // What starts as it is said is no plan, even if the speaker's clock runs ahead.
  const isPlan = span.validAt > now && span.validAt > fact.saidAt && span.validAt !== span.validUntil;
  return isPlan ? counted(planLine(fact, span)) : lineOf(span, () => factLine(fact, span));
}

/** The speaker's own day, counted from 1970. */
export function dayOf({ saidAt, utcOffset }: IndexedMessage): number {
  return Math.floor((saidAt + utcOffset * MINUTE_MS) / DAY_MS);
}

/** The context block as it fills. `tokens` is at all times the exact count of what `render` gives. */
export class Block {
  readonly facts: FactCandidate[] = [];
  readonly stated = new Set<IndexedFact>();
  tokens = 0;
  private readonly kept: KeptQuote[] = [];
  private readonly factLines: string[] = [];
  private readonly entityLines = new Set<string>();
  private readonly days = new Set<number>();

  constructor(
    private readonly view: View,
    private readonly room: Room,
  ) {}

  hasRoomFor(kind: "fact" | "quote", tokens: number): boolean {
    const isUnderCount = kind === "fact" ? this.facts.length < this.room.facts : this.kept.length < this.room.quotes;
    return isUnderCount && this.tokens + tokens <= this.room.tokens;
  }

  /** False, with nothing changed, if it does not fit. */
  addFact(candidate: FactCandidate): boolean {
    const { fact } = candidate;
    const spans = this.view.visibility(fact).spans.map((span) => spanLine(fact, span, this.view.filter.now));
    const entities = [...new Set([fact.subjectEntityId, fact.objectEntityId])]
      .flatMap((id) => this.view.index.entities.get(id) ?? [])
      .map((entity) => lineOf(entity, () => entityLine(entity)))
      .filter(({ text }) => !this.entityLines.has(text));
    let tokens = [...spans, ...entities].reduce((sum, line) => sum + line.tokens, 0);
    if (this.facts.length === 0) tokens += HEADING_TOKENS.facts;
    if (this.entityLines.size === 0 && entities.length > 0) tokens += HEADING_TOKENS.entities;
    if (!this.hasRoomFor("fact", tokens)) return false;

    this.tokens += tokens;
    this.facts.push(candidate);
    this.stated.add(fact);
    for (const { text } of spans) this.factLines.push(text);
    for (const { text } of entities) this.entityLines.add(text);
    return true;
  }

  /** False, with nothing changed, if it does not fit. */
  addQuote(candidate: QuoteCandidate, text: string): boolean {
    const { passage } = candidate;
    const day = dayOf(passage.message);
    let tokens = passage.message.speaker.tokens + (text === passage.text ? passage.tokens : quotedTokens(text));
    if (this.kept.length === 0) tokens += HEADING_TOKENS.quotes;
    if (!this.days.has(day)) tokens += HEADING_TOKENS.day;
    if (!this.hasRoomFor("quote", tokens)) return false;

    this.tokens += tokens;
    this.kept.push({ candidate, text });
    this.days.add(day);
    return true;
  }

  /** Oldest first. */
  get quotes(): KeptQuote[] {
    return this.kept.toSorted(
      ({ candidate: { passage: a } }, { candidate: { passage: b } }) =>
        dayOf(a.message) - dayOf(b.message) || comparePassages(a, b),
    );
  }

  render(): string {
    const sections: string[] = [];
    if (this.facts.length > 0) sections.push(FACTS_HEADING + this.factLines.join(""));
    if (this.entityLines.size > 0) sections.push(ENTITIES_HEADING + [...this.entityLines].join(""));
    if (this.kept.length > 0) sections.push(QUOTES_HEADING + this.quoteLines());
    // The blank line is free: it follows a bracket, and ")\n\n" is one token, as ")\n" is.
    return sections.join("\n");
  }

  private quoteLines(): string {
    let text = "";
    let lastDay = NaN;
    for (const { candidate, text: words } of this.quotes) {
      const { message } = candidate.passage;
      if (dayOf(message) !== lastDay) text += dayLine(formatDay(message.saidAt, message.utcOffset));
      lastDay = dayOf(message);
      text += speakerLabel(message.speaker.name) + quotedText(words);
    }
    return text;
  }
}
