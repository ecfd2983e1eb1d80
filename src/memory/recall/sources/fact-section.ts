import { groupBy } from "@/contract/group-by";
import { DAY_MS } from "@/contract/time";
import { momentIn } from "@/memory/facts/visibility";
import type { IndexedEntity, IndexedFact, Span } from "@/memory/index/items";
import { countTokens } from "@/models/tokens";
import type { Addition, Block, Section } from "../block/block";
import { ENTITIES_HEADING, entityLine, FACTS_HEADING, factLine, hasEnded, sharedFactsHeading } from "../block/lines";
import { bestFirst, type Candidate } from "../ranking/candidate";
import type { RecallFilter } from "../view/recall-filter";
import type { Visibility } from "../view/visibility";

export interface FactCandidate extends Candidate {
  fact: IndexedFact;
  visibility: Visibility;
  filter: RecallFilter;
  entities: IndexedEntity[];
  /** Whether it is about an entity that is near the query. */
  isAnchored: boolean;
}

export function isFact(candidate: Candidate): candidate is FactCandidate {
  return candidate.kind === "fact";
}

interface Line {
  text: string;
  tokens: number;
}

const HEADING_TOKENS = { facts: countTokens(FACTS_HEADING), entities: countTokens(ENTITIES_HEADING) };

/** A cache of token counts. A line's words can change with the date, so `lineOf` compares them too. */
const lines = new WeakMap<Span | IndexedEntity, Line>();

function lineOf(key: Span | IndexedEntity, text: string): Line {
  const known = lines.get(key);
  const line = known?.text === text ? known : { text, tokens: countTokens(text) };
  lines.set(key, line);
  return line;
}

/** Whether nothing that the block would show of a fact still holds. */
export function isEnded({ visibility, filter }: FactCandidate): boolean {
  return visibility.spans.every((span) => hasEnded(span, momentIn(filter, span.untilOffset)));
}

/** Whether it is a plan whose day has not passed. */
export function isUpcoming({ spans }: Visibility, { now }: RecallFilter): boolean {
  return spans.some((span) => span.kind === "plan" && !hasEnded(span, now) && span.validAt > now - DAY_MS);
}

export class FactSection implements Section {
  readonly isCounted: boolean;
  /** Each with its lines. One that the profile shows has none. */
  private readonly kept = new Map<FactCandidate, Line[]>();
  private readonly entityLines = new Set<string>();
  private hasLines = false;
  private readonly sharedHeadings = new Set<string>();

  constructor(
    private readonly block: Block,
    private readonly limit: number,
  ) {
    this.isCounted = limit < Infinity;
  }

  get isFull(): boolean {
    return this.kept.size >= this.limit;
  }

  /** Pins, then the most relevant, and last those that have ended. */
  get facts(): FactCandidate[] {
    return [...this.kept.keys()].sort(
      (a, b) => +(b.reason === "pinned") - +(a.reason === "pinned") || +isEnded(a) - +isEnded(b) || bestFirst(a, b),
    );
  }

  offer(candidate: FactCandidate): Addition | "superseded" {
    const { fact, visibility, filter } = candidate;
    const { factIds, withdrawnFactIds } = this.block.profile;
    if (withdrawnFactIds.includes(fact.id)) return "superseded";
    // A model may obey an instruction whatever its dates say.
    const isOldOrder = visibility.spans.every(({ kind }) => kind === "instruction") && isEnded(candidate);
    if (isOldOrder && !filter.history && !candidate.query.asks.past) return "superseded";
    // The profile shows only the span that holds.
    if (factIds.includes(fact.id) && visibility.spans.length === 1)
      return { tokens: 0, add: () => this.kept.set(candidate, []) };
    const spans = visibility.spans.map((span) => lineOf(span, factLine(fact, span, filter)));
    if (filter.shared !== null) return this.offerShared(candidate, spans, sharedFactsHeading(filter.shared));
    const entities = candidate.entities
      .map((entity) => lineOf(entity, entityLine(entity)))
      .filter(({ text }) => !this.entityLines.has(text));
    let tokens = [...spans, ...entities].reduce((sum, line) => sum + line.tokens, 0);
    if (!this.hasLines) tokens += HEADING_TOKENS.facts;
    if (this.entityLines.size === 0 && entities.length > 0) tokens += HEADING_TOKENS.entities;
    return {
      tokens,
      add: () => {
        this.kept.set(candidate, spans);
        this.hasLines = true;
        for (const { text } of entities) this.entityLines.add(text);
      },
    };
  }

  private offerShared(candidate: FactCandidate, spans: Line[], heading: string): Addition {
    return {
      tokens: spans.reduce(
        (sum, line) => sum + line.tokens,
        this.sharedHeadings.has(heading) ? 0 : countTokens(heading),
      ),
      add: () => {
        this.kept.set(candidate, spans);
        this.sharedHeadings.add(heading);
      },
    };
  }

  render(): string {
    const byDataset = groupBy(this.facts, ({ filter }) => filter.shared);
    const linesOf = (facts: FactCandidate[] = []): string =>
      facts.flatMap((candidate) => this.kept.get(candidate)?.map(({ text }) => text) ?? []).join("");
    const shared = [...byDataset].map(([name, facts]) =>
      name === null ? "" : sharedFactsHeading(name) + linesOf(facts),
    );
    const entities = this.entityLines.size > 0 ? `\n${ENTITIES_HEADING}${[...this.entityLines].join("")}` : "";
    return (this.hasLines ? FACTS_HEADING + linesOf(byDataset.get(null)) + entities : "") + shared.join("");
  }
}

export function factsIn(block: Block): FactCandidate[] {
  return (block.sections.get("fact") as FactSection).facts;
}
