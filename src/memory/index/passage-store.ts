import { wordsOf } from "@/memory/core/text/keywords";
import { speakerLabel } from "@/memory/passages/quote-line";
import { countTokens } from "@/models/tokens";
import { Collection, ITEM_BYTES, type RowVector } from "./collection";
import { Groups } from "./groups";
import type { IndexedMessage, IndexedPassage, IndexedThread, Speaker } from "./items";
import { TimeOrder } from "./time-order";

export interface PassageRecord {
  id: string;
  messageId: string;
  threadId: string;
  sequence: number;
  start: number;
  text: string;
  tokens: number;
  heading: string | null;
  item: number | null;
  role: "user" | "assistant";
  speaker: string;
  scope: string;
  tags: string[];
  saidAt: number;
  utcOffset: number;
  recordedAt: number;
  /** Both are null until its search columns are filled. */
  words?: string | null;
  traits?: number | null;
}

/** How many threads a person has to themselves, and how many they share with other people. */
export interface SpeakerTally {
  name: string;
  alone: number;
  shared: number;
}

/** The messages of a thread that one speaker wrote. */
export interface Voice {
  threadId: string;
  speaker: string;
  isAssistant: boolean;
  sequences: number[];
}

/** Oldest first, and in the order of their thread where times are equal. */
export function compareMessages(a: IndexedMessage, b: IndexedMessage): number {
  if (a.saidAt !== b.saidAt) return a.saidAt - b.saidAt;
  if (a.thread === b.thread) return a.sequence - b.sequence;
  return a.thread.id < b.thread.id ? -1 : 1;
}

export function comparePassages(a: IndexedPassage, b: IndexedPassage): number {
  return compareMessages(a.message, b.message) || a.start - b.start;
}

/** A dataset's passages, with the messages, threads and speakers that they belong to. */
export class PassageStore {
  /** All that people said. */
  readonly all = new Collection<IndexedPassage>(ITEM_BYTES.passage, (passage) => passage.text);
  /** What the assistant said. It is ten times as much, so it is searched apart, lest it crowd out the rest. */
  readonly replies = new Collection<IndexedPassage>(
    ITEM_BYTES.passage,
    ({ heading, text }) => `${heading ?? ""} ${text}`,
  );
  readonly messages = new Map<string, IndexedMessage>();
  readonly timeline = new TimeOrder<IndexedMessage>((message) => message.saidAt, compareMessages);
  readonly speakersByWord = new Groups<Speaker>();
  /** Those of the whole dataset, if this is a sample. */
  tallies: SpeakerTally[] | null = null;
  private readonly speakers = new Map<string, Speaker>();
  private readonly threads = new Map<string, IndexedThread>();

  put(record: PassageRecord, vector: RowVector): void {
    const { id, start, text, tokens, heading, item, words, traits = null } = record;
    const collection = record.role === "assistant" ? this.replies : this.all;
    const known = collection.get(id);
    if (known?.text === text && known.start === start && known.heading === heading) {
      Object.assign(known.message.thread, { scope: record.scope, tags: record.tags });
      collection.setVector(known, vector);
      return;
    }
    this.remove(id);
    const message = this.messages.get(record.messageId) ?? this.addMessage(record);
    const terms = words?.split(" ").filter(Boolean);
    const passage = collection.put({ id, message, start, text, tokens, heading, item, traits }, vector, terms);
    const { passages } = message;
    if (passages.length === 0) message.passages = [passage];
    else passages.splice(passages.findLastIndex((other) => other.start < start) + 1, 0, passage);
  }

  remove(id: string): void {
    const passage = this.all.remove(id) ?? this.replies.remove(id);
    if (!passage) return;
    const { passages } = passage.message;
    passages.splice(passages.indexOf(passage), 1);
    if (passages.length === 0) this.removeMessage(passage.message);
  }

  /** Completes a sample's threads with messages that have no passages and no times, so that each keeps its shape. */
  addOutline(tallies: SpeakerTally[], voices: Voice[]): void {
    this.tallies = tallies;
    for (const { name } of tallies) this.speakerNamed(name);
    for (const { threadId, speaker: name, isAssistant, sequences } of voices) {
      const thread = this.threads.get(threadId) as IndexedThread;
      const speaker = this.speakerNamed(name);
      for (const sequence of sequences) {
        if (thread.messages.has(sequence)) continue;
        thread.messages.set(sequence, {
          id: "",
          thread,
          sequence,
          speaker,
          isAssistant,
          saidAt: NaN,
          utcOffset: 0,
          recordedAt: NaN,
          passages: [],
        });
      }
    }
  }

  private addMessage(record: PassageRecord): IndexedMessage {
    const { messageId: id, threadId, scope, tags, sequence, saidAt, utcOffset, recordedAt } = record;
    const thread = this.threads.get(threadId) ?? { id: threadId, scope, tags, messages: new Map() };
    this.threads.set(threadId, thread);
    const speaker = this.speakerNamed(record.speaker);
    speaker.messageCount++;
    const message: IndexedMessage = {
      id,
      thread,
      sequence,
      speaker,
      isAssistant: record.role === "assistant",
      saidAt,
      utcOffset,
      recordedAt,
      passages: [],
    };
    thread.messages.set(sequence, message);
    this.messages.set(id, message);
    this.timeline.add(message);
    return message;
  }

  private speakerNamed(name: string): Speaker {
    const known = this.speakers.get(name);
    if (known) return known;
    const speaker = { name, words: wordsOf(name), tokens: countTokens(speakerLabel(name)), messageCount: 0 };
    this.speakers.set(name, speaker);
    for (const word of speaker.words) this.speakersByWord.add(word, speaker);
    return speaker;
  }

  private removeMessage(message: IndexedMessage): void {
    const { thread, speaker } = message;
    this.messages.delete(message.id);
    this.timeline.remove(message);
    thread.messages.delete(message.sequence);
    if (thread.messages.size === 0) this.threads.delete(thread.id);
    if (--speaker.messageCount > 0) return;
    this.speakers.delete(speaker.name);
    for (const word of speaker.words) this.speakersByWord.delete(word, speaker);
  }
}
