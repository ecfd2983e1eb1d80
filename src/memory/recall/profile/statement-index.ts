import { USER } from "@/contract/facts";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import { compareFacts } from "@/memory/index/fact-store";
import type { IndexedFact, IndexedMessage, IndexedPassage, IndexedThread } from "@/memory/index/items";
import { compareMessages } from "@/memory/index/passage-store";
import { statementOf } from "./fact-statements";
import { mayHoldStatement, statementsIn } from "./said-statements";
import type { FactStatement, SaidStatement, Statement } from "./statements";

/** Each goes when its index does. */
const statementIndexes = new WeakMap<DatasetIndex, StatementIndex>();

/**
 * A dataset's statements, newest first, whatever a request may see of them.
 * It is the same array until one of them, or any fact, changes.
 */
export function statementsOf(index: DatasetIndex): readonly Statement[] {
  const statements = statementIndexes.get(index) ?? new StatementIndex();
  statementIndexes.set(index, statements);
  return statements.at(index);
}

/** Calls `changed` for each place where `items` differs from `seen`, and makes them equal. */
function catchUp<T>(seen: (T | undefined)[], items: (T | undefined)[], changed: (was?: T, is?: T) => void): void {
  for (let docId = 0; docId < items.length; docId++) {
    if (seen[docId] !== items[docId]) changed(seen[docId], items[docId]);
    seen[docId] = items[docId];
  }
}

function isSame<T>(a: T[], b: T[]): boolean {
  return a.length === b.length && a.every((each, position) => each === b[position]);
}

/** A fact comes after the words that it was taken from. */
function compareStatements(a: Statement, b: Statement): number {
  if ("fact" in a) return "fact" in b ? compareFacts(a.fact, b.fact) : a.saidAt - b.saidAt || 1;
  if ("fact" in b) return a.saidAt - b.saidAt || -1;
  return compareMessages(a.message, b.message) || a.start - b.start;
}

/** Only new and changed items are read, so a turn pays for its own message and no more. */
class StatementIndex {
  private version = NaN;
  private newestFirst: Statement[] = [];
  /** What `newestFirst` was made from. A thread can be moved to another scope. */
  private said: SaidStatement[] = [];
  private scopes: string[] = [];
  private readonly seenPassages: (IndexedPassage | undefined)[] = [];
  private readonly seenFacts: (IndexedFact | undefined)[] = [];
  private readonly byMessage = new Map<IndexedMessage, SaidStatement[]>();
  private readonly byFact = new Map<IndexedFact, FactStatement>();
  /** How many passages each person has in each thread. */
  private readonly speakers = new Map<IndexedThread, Map<string, number>>();

  at(index: DatasetIndex): Statement[] {
    if (index.version === this.version) return this.newestFirst;
    this.version = index.version;
    this.readPassages(index);
    let factsChanged = false;
    catchUp(this.seenFacts, index.facts.all.items, (was, is) => {
      factsChanged = true;
      if (was) this.byFact.delete(was);
      const statement = is && statementOf(is);
      if (statement) this.byFact.set(is, statement);
    });
    const name = this.byMessage.size > 0 ? this.userName() : null;
    const said: SaidStatement[] = [];
    const scopes: string[] = [];
    for (const [{ speaker, thread }, statements] of this.byMessage) {
      if (speaker.name !== USER && speaker.name !== name) continue;
      said.push(...statements);
      scopes.push(thread.scope);
    }
    if (factsChanged || !isSame(said, this.said) || !isSame(scopes, this.scopes)) {
      this.newestFirst = [...said, ...this.byFact.values()].sort(compareStatements).reverse();
      [this.said, this.scopes] = [said, scopes];
    }
    return this.newestFirst;
  }

  private readPassages(index: DatasetIndex): void {
    const messages = new Set<IndexedMessage>();
    catchUp(this.seenPassages, index.passages.all.items, (was, is) => {
      if (was) this.countSpeaker(was.message, -1);
      if (is) this.countSpeaker(is.message, 1);
      if (was && this.byMessage.delete(was.message)) messages.add(was.message);
      if (is && mayHoldStatement(is)) messages.add(is.message);
    });
    // An answer means something only while its question is remembered.
    for (const [message, [first]] of this.byMessage) {
      if (first?.asked && statementsIn(message)[0]?.asked !== first.asked && this.byMessage.delete(message))
        messages.add(message);
    }
    for (const message of messages) {
      const statements = statementsIn(message);
      if (statements.length > 0) this.byMessage.set(message, statements);
    }
  }

  private countSpeaker({ thread, speaker: { name } }: IndexedMessage, change: number): void {
    const counts = this.speakers.get(thread) ?? new Map<string, number>();
    counts.set(name, (counts.get(name) ?? 0) + change);
    if (counts.get(name) === 0) counts.delete(name);
    if (counts.size > 0) this.speakers.set(thread, counts);
    else this.speakers.delete(thread);
  }

  /**
   * The name that the app gives its user, if it gives one: that of the only person who has threads to themselves, and
   * no fewer than they share. In a chat between several people, none of them is the user.
   */
  private userName(): string | null {
    const alone = new Set<string>();
    const lead = new Map<string, number>();
    for (const counts of this.speakers.values()) {
      for (const name of counts.keys()) {
        if (name === USER) continue;
        if (counts.size === 1) alone.add(name);
        lead.set(name, (lead.get(name) ?? 0) + (counts.size === 1 ? 1 : -1));
      }
    }
    const [name] = alone;
    return name !== undefined && alone.size === 1 && (lead.get(name) as number) >= 0 ? name : null;
  }
}
