import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { type Corpus, type Evidence, type Question, turnsById } from "./corpus";

export type Score = {
  /** The share of the evidence that reached the block. It is 1 for a question that needs none. */
  recall: number;
  /** The same, with no credit for a passage. It shows how much rests on where turns are cut. */
  wholeRecall: number;
  /** Whether the block holds a value that has changed, without the change. */
  outdated: boolean;
  /** The share of the question's unwanted texts that the block holds. */
  unwanted: number;
  tokens: number;
};

/** A turn up to this long counts only when quoted whole. */
const LONG_TURN_CHARS = 200;
/** About 80 characters with their spaces. A shorter scrap is no passage: cutting finer must not raise a score. */
const PASSAGE_CHARS = 66;

type FoldedTurn = { role: string; text: string; isLong: boolean; facts: string[] };

export function tokensIn(text: string): number {
  return countTokens(text, { disallowedSpecial: new Set() });
}

/** Scores any system's block by its text alone. */
export class Scorer {
  private readonly turns = new Map<string, FoldedTurn>();

  constructor(corpus: Corpus) {
    for (const { id, role, text } of turnsById(corpus).values()) {
      this.turns.set(id, { role, text: fold(text), isLong: text.length > LONG_TURN_CHARS, facts: [] });
    }
    for (const { text, sourceIds } of corpus.conversations.flatMap((conversation) => conversation.observations)) {
      this.turn(String(sourceIds[0])).facts.push(fold(text.replace(/\.$/, "")));
    }
  }

  score({ evidence, update, unwanted = [] }: Question, context: string): Score {
    const block = fold(context);
    const stretches = new Set(stretchesOf(block));
    const holdsWhole = ({ turnIds, text }: Evidence): boolean =>
      text ? block.includes(fold(text)) : turnIds.some((id) => this.isWholeIn(block, id, turnIds));
    const holds = (each: Evidence): boolean =>
      holdsWhole(each) || (!each.text && each.turnIds.some((id) => this.hasPassageIn(stretches, id, each.turnIds)));
    const share = (test: (each: Evidence) => boolean): number =>
      evidence.length === 0 ? 1 : evidence.filter(test).length / evidence.length;
    const holdsAny = (ids: string[]): boolean => ids.some((id) => holds({ turnIds: [id] }));
    return {
      recall: share(holds),
      wholeRecall: share(holdsWhole),
      outdated: update !== undefined && holdsAny(update.oldIds) && !holdsAny(update.newIds),
      unwanted: unwanted.filter((text) => block.includes(fold(text))).length / (unwanted.length || 1),
      tokens: tokensIn(context),
    };
  }

  /** A fact stands for its first source. Among many turns, a "Thanks!" that was also said elsewhere proves nothing. */
  private isWholeIn(block: string, id: string, evidenceIds: string[]): boolean {
    const { text, facts } = this.turn(id);
    if (facts.some((fact) => block.includes(fact))) return true;
    return block.includes(text) && (evidenceIds.length === 1 || !this.isSaidElsewhere(text, id, evidenceIds));
  }

  /** Long turns share boilerplate, such as pasted code, so the passage must be this turn's own. */
  private hasPassageIn(stretches: Set<string>, id: string, evidenceIds: string[]): boolean {
    const { text, isLong } = this.turn(id);
    const isOwnPassage = (part: string): boolean => stretches.has(part) && !this.isSaidElsewhere(part, id, evidenceIds);
    return isLong && stretchesOf(text).some(isOwnPassage);
  }

  private isSaidElsewhere(part: string, id: string, evidenceIds: string[]): boolean {
    const { role } = this.turn(id);
    return [...this.turns].some(
      ([otherId, other]) => other.role === role && other.text.includes(part) && !evidenceIds.includes(otherId),
    );
  }

  private turn(id: string): FoldedTurn {
    const turn = this.turns.get(id);
    if (!turn) throw new Error(`The evidence ${id} names no turn.`);
    return turn;
  }
}

function stretchesOf(text: string): string[] {
  const count = Math.max(0, text.length - PASSAGE_CHARS + 1);
  return Array.from({ length: count }, (_, start) => text.slice(start, start + PASSAGE_CHARS));
}

/** A block may reflow or escape stored text, or drop its Markdown emphasis, which loses none of its words. */
function fold(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[\s\\"*]/g, "");
}
