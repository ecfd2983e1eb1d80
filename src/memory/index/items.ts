import type { DatePrecision, EntityType, FactKind, SupersessionReason, WithdrawalReason } from "@/contract/facts";
import type { EpisodeRow } from "@/memory/episodes/queue";

// What the index holds of each row. Times are milliseconds since 1970.

export interface Item {
  id: string;
  /** Its place in its collection's arrays. It depends on the order of arrival, so no result may depend on it. */
  docId: number;
  /** Bits of `CUE`, or null until `cuesOf` has read them. */
  cues: number | null;
}

/** An item as its row gives it. */
export type Stored<T extends Item> = Omit<T, "docId" | "cues">;

export interface IndexedThread {
  id: string;
  scope: string;
  tags: string[];
  /** By sequence number. */
  messages: Map<number, IndexedMessage>;
}

export interface IndexedMessage {
  id: string;
  thread: IndexedThread;
  sequence: number;
  speaker: Speaker;
  isAssistant: boolean;
  saidAt: number;
  utcOffset: number;
  recordedAt: number;
  /** In the order of the text. Empty only in a sample, for a message that was not read. */
  passages: IndexedPassage[];
}

export interface Speaker {
  name: string;
  /** The words by which a query names them. */
  words: string[];
  /** What the start of their line costs in the block. */
  tokens: number;
  messageCount: number;
}

export interface IndexedPassage extends Item {
  message: IndexedMessage;
  start: number;
  text: string;
  tokens: number;
  /** What it stands under in an assistant's message, and its place in a list. */
  heading: string | null;
  item: number | null;
  /** Null until `traitsOfPassage` has read them. */
  traits: number | null;
}

export interface Span {
  kind: FactKind;
  validAt: number;
  validUntil: number | null;
  validAtPrecision: DatePrecision;
  validUntilPrecision: DatePrecision;
  utcOffset: number;
  /** That of the clock on which `validUntil` is read. */
  untilOffset: number;
  confidence: number;
  supersededBy: string | null;
  reason: SupersessionReason | null;
  invalidAt: number | null;
  recordedAt: number;
  replacedAt: number | null;
}

export interface Telling {
  saidAt: number;
  /** Whether it told of something already over, which stays true whatever comes after. */
  ofThePast: boolean;
  messageId: string | null;
  threadId: string | null;
  /** Of the message's thread. */
  tags: string[] | null;
  episodeId: string | null;
  quote: string | null;
  quoteStart: number | null;
  text: string | null;
  recordedAt: number;
  withdrawnAt: number | null;
  withdrawal: WithdrawalReason | null;
}

export interface IndexedFact extends Item {
  scope: string;
  subject: string;
  predicate: string;
  object: string;
  subjectEntityId: string | null;
  objectEntityId: string | null;
  /** Facts that share it are values of one thing. */
  topic: string;
  objectKey: string;
  exclusive: boolean;
  pinned: boolean;
  /** Its latest sentence, for search. What a request may print is `sentenceIn` the tellings that it counts. */
  text: string | null;
  /** Both are null unless a caller or the model said. */
  sensitive: boolean | null;
  inProfile: boolean | null;
  metadata: Record<string, unknown> | null;
  recordedAt: number;
  /** When it was last told. */
  saidAt: number;
  /** Those believed now and those once believed, by when they begin. */
  spans: Span[];
  /** Oldest first. */
  tellings: Telling[];
}

export interface IndexedEntity extends Item {
  name: string;
  type: EntityType;
  mergedInto: string | null;
}

export interface IndexedEpisode extends Item {
  row: Omit<EpisodeRow, "embedding">;
  tags: string[];
}
