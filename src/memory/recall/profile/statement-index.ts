import { setImmediate as nextTurn } from "node:timers/promises";
import { USER } from "@/contract/facts";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import { compareFacts } from "@/memory/index/fact-store";
import type { IndexedFact, IndexedMessage, IndexedPassage, IndexedThread } from "@/memory/index/items";
import { compareMessages, type SpeakerTally } from "@/memory/index/passage-store";
import { statementOf } from "./fact-statements";
import { mayHoldStatement, statementsIn } from "./said-statements";
import type { FactStatement, SaidStatement, Statement } from "./statements";

type Steps = Generator<undefined, void>;

/** Each goes when its index does. */
const statementIndexes = new WeakMap<DatasetIndex, StatementIndex>();

/** How many items are read before other requests may get a turn. */
const ITEMS_PER_STEP = 20;
/** How long statements are read before they do. */
const TURN_MS = 10;

function statementIndexOf(index: DatasetIndex): StatementIndex {
  const statements = statementIndexes.get(index) ?? new StatementIndex();
  statementIndexes.set(index, statements);
  return statements;
}

/**
 * A dataset's statements, newest first, whatever a request may see of them.
 * It is the same array until one of them, or any fact, changes.
 */
export function statementsOf(index: DatasetIndex): readonly Statement[] {
  const statements = statementIndexOf(index);
  for (const _step of statements.stepsTo(index));
  return statements.newestFirst;
}

/** Reads new statements for one turn of the event loop, and says whether that was all of them. */
export function readSomeStatements(index: DatasetIndex): boolean {
  const steps = statementIndexOf(index).stepsTo(index);
  const until = performance.now() + TURN_MS;
  while (!steps.next().done) if (performance.now() > until) return false;
  return true;
}

/** Reads the statements of an index that has just loaded, between other requests. */
export async function prepareStatements(index: DatasetIndex): Promise<void> {
  while (!readSomeStatements(index)) await nextTurn();
}

/** Calls `changed` for each place where `items` differs from `seen`, and makes them equal. */
function* catchUp<T>(seen: (T | undefined)[], items: (T | undefined)[], changed: (was?: T, is?: T) => void): Steps {
  let count = 0;
  for (let docId = nextChange(seen, items, 0); docId < items.length; docId = nextChange(seen, items, docId + 1)) {
    changed(seen[docId], items[docId]);
    seen[docId] = items[docId];
    if (++count % ITEMS_PER_STEP === 0) yield;
  }
}

function nextChange<T>(seen: T[], items: T[], from: number): number {
  let docId = from;
  while (docId < items.length && seen[docId] === items[docId]) docId++;
  return docId;
}

/**
 * The name that the app gives its user, if it gives one: that of the only person who has threads to themselves, and
 * no fewer than they share. In a chat between several people, none of them is the user.
 */
function userNameIn(tallies: SpeakerTally[]): string | null {
  const [only, another] = tallies.filter(({ name, alone }) => name !== USER && alone > 0);
  return only && !another && only.alone >= only.shared ? only.name : null;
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
  private steps: Steps | undefined;
  newestFirst: Statement[] = [];
  /** What `newestFirst` was made from. A thread can be moved to another scope. */
  private said: SaidStatement[] = [];
  private scopes: string[] = [];
  private readonly seenPassages: (IndexedPassage | undefined)[] = [];
  private readonly seenFacts: (IndexedFact | undefined)[] = [];
  private readonly byMessage = new Map<IndexedMessage, SaidStatement[]>();
  private readonly byFact = new Map<IndexedFact, FactStatement>();
  /** How many passages each person has in each thread. */
  private readonly speakers = new Map<IndexedThread, Map<string, number>>();

  /** What was noticed and is not yet dealt with. It is kept here, because a new version ends the steps before it. */
  private readonly unread = new Set<IndexedMessage>();
  private factsChanged = false;

  /** What is left to do for the index's version. Whoever needs the result first finishes it. */
  stepsTo(index: DatasetIndex): Steps {
    if (!this.steps || index.version !== this.version) this.steps = this.read(index);
    this.version = index.version;
    return this.steps;
  }

  private *read(index: DatasetIndex): Steps {
    yield* this.readPassages(index);
    yield* catchUp(this.seenFacts, index.facts.all.items, (was, is) => {
      this.factsChanged = true;
      if (was) this.byFact.delete(was);
      const statement = is && statementOf(is);
      if (statement) this.byFact.set(is, statement);
    });
    const name = this.byMessage.size > 0 ? userNameIn(index.passages.tallies ?? this.tallies()) : null;
    const said: SaidStatement[] = [];
    const scopes: string[] = [];
    for (const [{ speaker, thread }, statements] of this.byMessage) {
      if (speaker.name !== USER && speaker.name !== name) continue;
      said.push(...statements);
      scopes.push(thread.scope);
    }
    if (this.factsChanged || !isSame(said, this.said) || !isSame(scopes, this.scopes)) {
      this.newestFirst = [...said, ...this.byFact.values()].sort(compareStatements).reverse();
      [this.said, this.scopes, this.factsChanged] = [said, scopes, false];
    }
  }

  private *readPassages(index: DatasetIndex): Steps {
    // A sample never changes, so what others said can never turn out to be the user's.
    const users = index.passages.tallies && [USER, userNameIn(index.passages.tallies)];
    const { unread } = this;
    yield* catchUp(this.seenPassages, index.passages.all.items, (was, is) => {
      if (was) this.countSpeaker(was.message, -1);
      if (is) this.countSpeaker(is.message, 1);
      if (was && this.byMessage.delete(was.message)) unread.add(was.message);
      if (is && (users?.includes(is.message.speaker.name) ?? true) && mayHoldStatement(is)) unread.add(is.message);
    });
    // An answer means something only while its question is remembered.
    for (const [message, [first]] of this.byMessage) {
      if (first?.asked && statementsIn(message)[0]?.asked !== first.asked && this.byMessage.delete(message))
        unread.add(message);
    }
    for (const message of unread) {
      unread.delete(message);
      const statements = statementsIn(message);
      if (statements.length > 0) this.byMessage.set(message, statements);
      yield;
    }
  }

  private countSpeaker({ thread, speaker: { name } }: IndexedMessage, change: number): void {
    const counts = this.speakers.get(thread) ?? new Map<string, number>();
    counts.set(name, (counts.get(name) ?? 0) + change);
    if (counts.get(name) === 0) counts.delete(name);
    if (counts.size > 0) this.speakers.set(thread, counts);
    else this.speakers.delete(thread);
  }

  private tallies(): SpeakerTally[] {
    const tallies = new Map<string, SpeakerTally>();
    for (const counts of this.speakers.values()) {
      for (const name of counts.keys()) {
        const tally = tallies.get(name) ?? { name, alone: 0, shared: 0 };
        tally[counts.size === 1 ? "alone" : "shared"]++;
        tallies.set(name, tally);
      }
    }
    return [...tallies.values()];
  }
}
