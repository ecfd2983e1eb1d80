import { CUES } from "@/memory/core/text/cues";
import { listPlaceIn } from "@/memory/core/text/languages";
import { mayReplace } from "@/memory/core/text/search-columns";
import { rareTermsOf } from "@/memory/core/text/word-rank";
import type { IndexedMessage, IndexedPassage, IndexedThread } from "@/memory/index/items";
import { compareMessages, comparePassages } from "@/memory/index/passage-store";
import { LEADING_PASSAGES, SHORT_TOKENS } from "@/memory/index/sample/choose-passages";
import { isAtPlace } from "../query/read-query";
import { candidateOf } from "../ranking/candidate";
import { S } from "../ranking/signals";
import { messageHiddenReason } from "../view/recall-filter";
import { type Match, Matches } from "./matches";
import { CUE, coverageOf, cuesOf, setNamedSignals, setOwnSignals, traitsOfPassage } from "./own-signals";
import { type QuoteCandidate, QuoteSection } from "./quote-section";
import { recentPassages } from "./recent-passages";
import { admit, isInPeriod, type Search, type Source } from "./source";

/** How many messages on each side of a match may be candidates, and how many lend it their own match. */
const NEIGHBOURS = 2;
const NEARBY = 4;
/** The shares of the depth that go to the assistant's passages, and to the matches whose neighbours are candidates. */
const REPLY_SHARE = 0.2;
const SEED_SHARE = 0.3;
/** How many of the best matches make a candidate of the assistant's reply, or of the list that it holds. */
const REPLIED_TO = 6;
/** A thread of up to this many messages mostly has one subject. */
const SHORT_THREAD = 8;
/** How far back a named speaker's latest words are looked for, in messages. */
const MAX_SCANNED = 5000;
/** A statement of up to this many tokens says one thing, which a word in under this share of the texts can name. */
const SHORT_STATEMENT_TOKENS = 20;
const RARE_SHARE = 0.012;
/** An answer of up to this many tokens, or `SHORT_TOKENS` if it opens with "yes", needs its question. */
const SHORT_ANSWER_TOKENS = 8;

/** What was said, word for word. */
export const quotes: Source = {
  kind: "quote",
  limit: ({ maxTokens }, { quotesInContext }) => (maxTokens === undefined ? (quotesInContext ?? Infinity) : Infinity),
  find: (search) => (search.query.isPleasantry ? [] : new QuoteFinder(search).find()),
  newest(search) {
    const { index, filter } = search.view;
    const found: QuoteCandidate[] = [];
    // One reply would fill the block, so the assistant is quoted only if nobody else can be.
    const hasPeople = index.passages.all.size > 0;
    for (const message of index.passages.timeline.newestFirst(filter.since, filter.until)) {
      if (found.length >= 2 * search.depth) break;
      if (messageHiddenReason(filter, message) || (message.isAssistant && hasPeople)) continue;
      for (const passage of message.passages.slice(0, 2 * search.depth)) found.push(quoteOf(search, passage));
    }
    return found.map((quote) => Object.assign(quote, { reason: "newest" }));
  },
  section: (block, limit) => new QuoteSection(block, limit),
};

function quoteOf({ view, query }: Search, passage: IndexedPassage): QuoteCandidate {
  const { id, text, tokens, message } = passage;
  const traits = traitsOfPassage(passage);
  const description = {
    kind: "quote" as const,
    id,
    text,
    tokens,
    speaker: message.speaker.name,
    saidAt: message.saidAt,
    traits,
  };
  return Object.assign(candidateOf(description, query), {
    passage,
    citations: view.citations(passage),
    isStandby: false,
    question: null,
    replacement: null,
    traitsBefore: 0,
    likenesses: [],
  });
}

/** How a message matches, by the passages of it that were among the best. */
interface MessageMatch {
  strength: number;
  termMask: number;
}

const NO_MATCH: MessageMatch = { strength: 0, termMask: 0 };

class QuoteFinder {
  private readonly said: Matches<IndexedPassage>;
  private readonly replies: Matches<IndexedPassage>;
  private readonly found = new Map<IndexedPassage, QuoteCandidate>();
  private readonly messages = new Map<IndexedMessage | undefined, MessageMatch>();
  /** The strength of each thread's best message, and the sum of the cubes of all. */
  private readonly threads = new Map<IndexedThread, { best: number; cubes: number }>();

  constructor(private readonly search: Search) {
    const { passages } = search.view.index;
    this.said = new Matches(passages.all, search.query);
    this.replies = new Matches(passages.replies, search.query);
  }

  find(): QuoteCandidate[] {
    const { query, depth, view } = this.search;
    const wanted = {
      allows: ({ message }: IndexedPassage) =>
        admit(this.search, "quote", message.id, messageHiddenReason(view.filter, message)),
      focus:
        query.speakers.size + query.periods.length > 0 ? ({ message }: IndexedPassage) => this.isNamed(message) : null,
      compare: comparePassages,
    };
    const said = this.said.best({ ...wanted, depth });
    const replies = this.replies.best({ ...wanted, depth: Math.ceil(depth * REPLY_SHARE) });
    for (const passage of [...said, ...replies]) this.addMatch(passage);
    for (const [message, { strength }] of this.messages) this.addToThread(message as IndexedMessage, strength);

    for (const { message } of said.slice(0, depth * SEED_SHARE)) this.addNeighbours(message, NEIGHBOURS);
    for (const { message } of replies.slice(0, REPLIED_TO)) this.addNeighbours(message, 1);
    for (const { message } of said.slice(0, REPLIED_TO)) this.addReply(this.at(message, 1));
    // What was asked for may have come only after a question or two from the assistant.
    const looksForReply = query.asks.assistant || query.place !== null;
    for (const { message } of said.slice(0, looksForReply ? 2 : 0)) {
      for (const step of [3, 5]) this.addReply(this.at(message, step));
    }
    for (const { message } of replies.slice(0, REPLIED_TO)) this.addReply(message);
    for (const passage of [...said.slice(0, REPLIED_TO), ...replies.slice(0, 2)]) {
      for (const beside of besideOf(passage)) if (beside) this.add(beside);
    }
    for (const passage of said[0]?.message.passages.slice(0, 3 * LEADING_PASSAGES) ?? []) this.add(passage);
    this.addNamed();
    for (const passage of recentPassages(this.search)) this.add(passage).isRecent = true;

    for (const quote of this.found.values()) this.setSignals(quote);
    for (const statement of said.slice(0, 2)) this.addReplacement(statement);
    return [...this.found.values()].filter(({ passage }) => this.hasContext(passage));
  }

  /**
   * False for a reply or a short answer if the sample lacks the messages before it. Those might show it to be private.
   */
  private hasContext({ message, tokens }: IndexedPassage): boolean {
    if (!this.search.view.index.isSample || (!message.isAssistant && tokens > SHORT_TOKENS)) return true;
    const last = message.thread.messages.get(message.sequence - 1);
    const [asked] = message.isAssistant || last?.isAssistant ? this.around(message, -1, 1) : [];
    return asked?.passages.length !== 0 && (message.isAssistant || last?.passages.length !== 0);
  }

  private matchOf(passage: IndexedPassage): Match {
    return (passage.message.isAssistant ? this.replies : this.said).of(passage);
  }

  private add(passage: IndexedPassage): QuoteCandidate {
    const quote = this.found.get(passage) ?? quoteOf(this.search, passage);
    this.found.set(passage, quote);
    return quote;
  }

  private addMatch(passage: IndexedPassage): void {
    this.add(passage);
    const { strength, termMask } = this.matchOf(passage);
    const known = this.matchOfMessage(passage.message);
    this.messages.set(passage.message, {
      strength: Math.max(known.strength, strength),
      termMask: known.termMask | termMask,
    });
  }

  private addToThread({ thread, isAssistant }: IndexedMessage, strength: number): void {
    const { best = 0, cubes = 0 } = this.threads.get(thread) ?? {};
    // Cubes let a few good matches outweigh many poor ones.
    this.threads.set(thread, { best: isAssistant ? best : Math.max(best, strength), cubes: cubes + strength ** 3 });
  }

  private matchOfMessage(message: IndexedMessage | undefined): MessageMatch {
    return this.messages.get(message) ?? NO_MATCH;
  }

  /** The message this many places on in the thread, if the request may see it. */
  private at({ thread, sequence }: IndexedMessage, step: number): IndexedMessage | undefined {
    const message = thread.messages.get(sequence + step);
    return message && messageHiddenReason(this.search.view.filter, message) === null ? message : undefined;
  }

  /** The nearest messages from people, going one way. The assistant's and tools' lie between them. */
  private around({ thread, sequence }: IndexedMessage, direction: 1 | -1, count: number): IndexedMessage[] {
    const messages: IndexedMessage[] = [];
    for (let step = 1; step <= 2 * NEARBY && messages.length < count; step++) {
      const message = thread.messages.get(sequence + direction * step);
      if (message && !message.isAssistant) messages.push(message);
    }
    return messages;
  }

  private addLeading(message: IndexedMessage): void {
    if (messageHiddenReason(this.search.view.filter, message)) return;
    for (const passage of message.passages.slice(0, LEADING_PASSAGES)) this.add(passage);
  }

  private addNeighbours(message: IndexedMessage, count: number): void {
    for (const neighbour of [...this.around(message, -1, count), ...this.around(message, 1, count)]) {
      this.addLeading(neighbour);
    }
  }

  private addReply(message: IndexedMessage | undefined): void {
    if (!message?.isAssistant) return;
    this.addLeading(message);
    const named = message.passages.filter((passage) => isAtPlace(passage, this.search.query));
    for (const passage of named.slice(0, LEADING_PASSAGES)) this.add(passage);
  }

  private isNamed(message: IndexedMessage): boolean {
    const { query } = this.search;
    if (query.speakers.size > 0 && !query.speakers.has(message.speaker.name)) return false;
    return query.periods.length === 0 || isInPeriod(query, message.saidAt);
  }

  /** "What did Ana say yesterday?" shares no word with its answer. */
  private addNamed(): void {
    const { query, view, depth } = this.search;
    const wantsMore = query.speakers.size > 0 && this.found.size < depth;
    const periods = query.periods.length === 0 && wantsMore ? [{ from: -Infinity, until: Infinity }] : query.periods;
    for (const { from, until } of periods) {
      let [room, scans] = [Math.ceil(depth / 2), MAX_SCANNED];
      for (const message of view.index.passages.timeline.newestFirst(from, until)) {
        if (room === 0 || scans-- === 0) break;
        if (message.isAssistant || !this.isNamed(message) || messageHiddenReason(view.filter, message)) continue;
        this.addLeading(message);
        room--;
      }
    }
  }

  /**
   * "Sold the Honda" ends "I drive a Honda Civic", and shares no word with "What do I drive?". It is found by the rare
   * words of the statement. That is another search, so it comes after all that reads the query's own.
   */
  private addReplacement(statement: IndexedPassage): void {
    const { passages } = this.search.view.index;
    if (statement.tokens > SHORT_STATEMENT_TOKENS) return;
    const terms = rareTermsOf(statement.text)
      .filter((term) => passages.all.keywords.shareWith(term, null) < RARE_SHARE)
      .map((term) => ({ term, stem: null, weight: 1 }));
    const [latest] = passages.all.keywords
      .search(terms.slice(0, 32))
      .docIds.map((docId) => passages.all.items[docId] as IndexedPassage)
      .filter(
        ({ message, tokens, text }) =>
          message.speaker === statement.message.speaker &&
          compareMessages(message, statement.message) > 0 &&
          mayReplace({ text, tokens }) &&
          !messageHiddenReason(this.search.view.filter, message),
      )
      .sort((a, b) => comparePassages(b, a));
    if (latest) this.add(statement).replacement = this.found.get(latest) ?? quoteOf(this.search, latest);
  }

  private setSignals(quote: QuoteCandidate): void {
    const { passage, signals, query } = quote;
    const { message } = passage;
    const match = this.matchOf(passage);
    setOwnSignals(quote, passage, match);
    setNamedSignals(quote, isInPeriod(query, message.saidAt));

    const [before, after] = [this.around(message, -1, NEARBY), this.around(message, 1, NEARBY)];
    const [last, following] = [this.at(message, -1), this.at(message, 1)];
    const strengthOf = (other: IndexedMessage | undefined): number => this.matchOfMessage(other).strength;
    const whole = this.matchOfMessage(message);
    const thread = this.threads.get(message.thread);
    const termMask = match.termMask | whole.termMask;
    const asked = last?.passages.at(-1);
    const isAnswer = asked !== undefined && (cuesOf(asked, asked.text) & CUE.question) !== 0;

    signals[S.messageCoverage] = coverageOf(query, termMask);
    signals[S.exchangeCoverage] = coverageOf(
      query,
      termMask | this.matchOfMessage(last).termMask | this.matchOfMessage(following).termMask,
    );
    signals[S.bestOfMessage] = +(match.strength >= whole.strength);
    signals[S.bestOfThread] = +(match.strength > 0 && match.strength >= (thread?.best ?? 0));
    signals[S.message] = Math.max(match.strength, whole.strength);
    const [above, below] = besideOf(passage);
    signals[S.passageBefore] = above ? this.matchOf(above).strength : 0;
    signals[S.passageAfter] = below ? this.matchOf(below).strength : 0;
    signals[S.previous] = strengthOf(before[0]);
    signals[S.next] = strengthOf(after[0]);
    signals[S.secondPrevious] = strengthOf(before[1]);
    signals[S.secondNext] = strengthOf(after[1]);
    signals[S.nearby] = Math.max(
      strengthOf(before[2]),
      strengthOf(before[3]),
      strengthOf(after[2]),
      strengthOf(after[3]),
    );
    signals[S.questionBefore] = isAnswer ? strengthOf(last) : 0;
    signals[S.assistantBefore] = last?.isAssistant ? strengthOf(last) : 0;
    signals[S.assistantAfter] = following?.isAssistant ? strengthOf(following) : 0;
    signals[S.thread] = Math.cbrt(thread?.cubes ?? 0);
    signals[S.shortThread] = (signals[S.thread] as number) * Math.min(1, SHORT_THREAD / message.thread.messages.size);
    signals[S.likeBest] = message.isAssistant ? 0 : 2 * this.said.likeBest(passage);
    signals[S.opening] = 1 / (before.length + 1) - 1 / (NEARBY + 1);
    signals[S.laterPassage] = +(passage !== message.passages[0]);
    signals[S.assistant] = +message.isAssistant;
    signals[S.assistantAsked] = +(message.isAssistant && query.asks.assistant);
    signals[S.namedSpeaker] = +(
      !message.isAssistant &&
      last !== undefined &&
      !last.isAssistant &&
      last.speaker !== message.speaker
    );
    for (const name of query.speakers) if (passage.text.includes(name)) signals[S.namesSpeaker] = 1;

    if (message.isAssistant) this.borrowFromQuestion(quote, before[0]);
    else {
      const needed =
        chosenItem(passage, last) ?? (isAnswer && last?.speaker !== message.speaker && needsQuestion(passage) && asked);
      if (needed) quote.question = this.found.get(needed) ?? quoteOf(this.search, needed);
    }
    const followsOn = message.isAssistant || (isAnswer && last?.isAssistant && passage.tokens <= SHORT_TOKENS);
    if (!message.isAssistant) quote.likenesses.push(this.said.likenessOf(passage));
    for (const each of (followsOn && before[0]?.passages.slice(0, LEADING_PASSAGES)) || []) {
      quote.traitsBefore |= traitsOfPassage(each);
      quote.likenesses.push(this.said.likenessOf(each));
    }
  }

  /** The assistant's passages have no vectors, but they are about what it was asked. */
  private borrowFromQuestion(quote: QuoteCandidate, asked: IndexedMessage | undefined): void {
    const first = asked?.passages[0];
    const nearness = first ? this.said.of(first).nearness : null;
    if (quote.hasVector || nearness === null) return;
    quote.hasVector = true;
    quote.signals[S.vector] = 2 * Math.max(0, nearness);
  }
}

/** The passages before and after it in its message, which may have thousands. */
function besideOf({ message: { passages }, start }: IndexedPassage): (IndexedPassage | undefined)[] {
  let [low, high] = [0, passages.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((passages[middle] as IndexedPassage).start < start) low = middle + 1;
    else high = middle;
  }
  return [low > 0 ? passages[low - 1] : undefined, passages[low + 1]];
}

/** The item that "Let's go with the second one" picks from the list before it. */
function chosenItem({ text }: IndexedPassage, before: IndexedMessage | undefined): IndexedPassage | undefined {
  const [choice] = (before?.isAssistant && CUES.choice.exec(text)) || [];
  if (!choice) return undefined;
  const place = listPlaceIn(choice) ?? before?.passages.findLast(({ item }) => item !== null)?.item;
  return before?.passages.find(({ item }) => item !== null && item === place);
}

function needsQuestion({ message, tokens, text }: IndexedPassage): boolean {
  if (message.passages.length > 1 || CUES.question.test(text)) return false;
  return tokens <= SHORT_ANSWER_TOKENS || (tokens <= SHORT_TOKENS && CUES.answer.test(text));
}
