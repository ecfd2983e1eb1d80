import type { LanguageModelMiddleware } from "ai";
import { spokenText } from "@/contract/messages/spoken-text";
import { oneLine } from "@/contract/text";
import { ApiError, MemorySodaError, messageOf, NetworkError } from "../errors";
import { MemorySoda } from "../memory-soda";
import { toJson } from "../messages";
import { withId } from "../thread-methods";
import type { Inputs, NewMessage, Outputs, Recall } from "../types";
import { thinkingTagger, withBlock } from "./block";
import {
  catchUp,
  conversationIn,
  countReached,
  deletedIn,
  digestOf,
  inRequests,
  lastThatFit,
  NO_BLOCK,
  RECENT_MESSAGES,
  replyMessage,
  type StoredMessage,
  storable,
  type TooLarge,
} from "./history";
import type { Prompt, Reply, StreamPart } from "./sdk-types";
import { watchReply } from "./watch-reply";

type RecallOptions = Pick<
  Inputs["startTurn"],
  "maxTokens" | "limit" | "minConfidence" | "threadTags" | "embedQuery" | "minScore" | "shared" | "where"
>;

export interface MemoryMiddlewareOptions {
  /** Whose memory it is: usually your own id for the user. */
  dataset: string;
  /** Your own id for the conversation. */
  threadKey?: string;
  /** In place of `threadKey`, a thread that you made, or a function that gives one for each call. */
  threadId?: string | (() => string | undefined | Promise<string | undefined>);
  scope?: string;
  /** Other datasets, such as a handbook, whose notes and directly written facts are recalled too. */
  shared?: string[];
  /** What goes into the block. With false there is none, and the conversation is only stored. */
  recall?: RecallOptions | boolean;
  /** With false, nothing is stored, and no thread is needed. */
  write?: boolean;
  /** Adds the summaries of earlier conversations to the block. */
  includeEpisodes?: boolean;
  /** Says that you never trim the history, so that a reworded first message is an edit too. */
  wholeHistory?: boolean;
  /** The longest that the model call waits for Soda, before it and again after it. 2,000 by default. */
  timeoutMs?: number;
  /** Keeps a serverless function alive, such as Next.js's `after`. With it, a reply does not wait to be stored. */
  waitUntil?(work: Promise<unknown>): void;
  /** Is called with each failure. The model call goes on all the same. By default, a warning on the console. */
  onError?(error: unknown): void;
  /** By default `new MemorySoda()`. */
  client?: MemorySoda;
  /** Memory Soda's name for `client`. With it and no thread, nothing is stored. */
  memory?: MemorySoda;
  /** Memory Soda's name for `recall.limit`. */
  limit?: number;
  /** Memory Soda's name for `timeoutMs`. */
  recallTimeoutMs?: number;
}

/** Where the next reply goes: after the first `length` messages of the conversation, which the thread has. */
interface Place {
  threadId: string;
  position: number;
  length: number;
  deletedTexts: string[];
  deletedIndexes: number[];
}

/** A question and all the model calls that answer it. */
interface Turn {
  question: string;
  block: string;
  /** Whether Soda failed to answer in time, and so is not waited for again. */
  failed: boolean;
  /** Null once nothing more can be stored: Soda was down, or the question has been deleted or edited. */
  place: Promise<Place | null>;
}

function warn(error: unknown): void {
  console.warn(`Soda's memory was skipped. ${messageOf(error)}`);
}

/** The work goes on after the time is up. */
function within<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new NetworkError(`Soda did not answer within ${ms} ms.`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function blockOf({ context, episodes }: Recall): string {
  const summaries = episodes?.episodes.map(({ summary }) => `- ${oneLine(summary ?? "")}\n`) ?? [];
  return summaries.length === 0 ? context : `${context}# EARLIER CONVERSATIONS\n${summaries.join("")}`;
}

/**
 * For `wrapLanguageModel`: recalls before each call, and stores the conversation after it. A call that has
 * `providerOptions: { soda: { memory: false } }` is left alone.
 */
export function memoryMiddleware(options: MemoryMiddlewareOptions): LanguageModelMiddleware {
  const { dataset, threadKey, scope, wholeHistory, waitUntil, onError = warn } = options;
  const { client = options.memory ?? new MemorySoda(), timeoutMs = options.recallTimeoutMs ?? 2000 } = options;
  const { write = Boolean(threadKey || options.threadId || !options.memory) } = options;
  if (!dataset || (write && !threadKey && !options.threadId)) {
    throw new MemorySodaError("Give memoryMiddleware a `dataset` (the user's id) and a `threadKey` (the chat's id).");
  }
  const memoryId = JSON.stringify([dataset, scope]);
  const include = options.includeEpisodes ? ["episodes" as const] : undefined;
  const chosen = typeof options.recall === "object" ? options.recall : {};
  const recallOptions =
    options.recall === false ? NO_BLOCK : { limit: options.limit, shared: options.shared, include, ...chosen };
  /** By prompt, since one model may be answering several calls at once. */
  const turns = new WeakMap<Prompt, Turn>();
  const reported = new Set<string>();
  let latest: Turn | undefined;

  function report(error: unknown): void {
    // A handler that throws or rejects must not end the call either.
    Promise.resolve(error).then(onError).catch(warn);
  }

  /**
   * A message that is too large comes again with every history, and most apps make a new middleware for each. So those
   * among the first `passed` messages, which an earlier call dealt with, are not reported again.
   */
  function reportTooLarge(tooLarge: TooLarge[], passed = 0): void {
    for (const { error, follows } of tooLarge) {
      if (follows < passed || reported.has(error.message)) continue;
      reported.add(error.message);
      report(error);
    }
  }

  function keepAlive(work: Promise<unknown>): void {
    try {
      waitUntil?.(work);
    } catch (error) {
      report(error);
    }
  }

  /** Stores what is new in the conversation, and recalls. */
  async function start(conversation: StoredMessage[]): Promise<{ recalled: Recall; place: Place | null }> {
    const named = typeof options.threadId === "function" ? await options.threadId() : options.threadId;
    const request = { ...recallOptions, dataset, scope };
    if (!write || !(named || threadKey)) {
      const query = spokenText({ ...conversation.findLast(({ role }) => role === "user") });
      return { recalled: await client.recall({ query, ...request }), place: null };
    }
    const thread = named ? { threadId: named } : { key: threadKey };
    const replied = conversation.findLastIndex(({ role }) => role === "assistant") + 1;
    const digest = await digestOf(conversation.slice(0, replied));

    function send(messages: NewMessage[], partial: boolean): Promise<Outputs["startTurn"]> {
      const history = { messages: lastThatFit(messages), digest, partial, wholeHistory };
      return client.startTurn({ ...request, ...thread, ...history, messageLimit: conversation.length });
    }
    async function sendAll(): Promise<Outputs["startTurn"]> {
      const { messages: all, tooLarge } = storable(conversation);
      const fits = lastThatFit(all).length === all.length;
      if (fits && tooLarge.length === 0) return send(all, false);
      const threadId = named || (await client.createThread({ dataset, scope, key: threadKey })).threadId;
      if (tooLarge.length > 0) reportTooLarge(tooLarge, await countReached(client, threadId, all));
      if (fits) return send(all, false);
      // The ids place each request after the one before, even where the conversation repeats itself.
      const withIds = all.map(withId);
      await catchUp(client, threadId, withIds.slice(0, -1));
      return send(withIds, false);
    }
    function sendEnd(from: number): Promise<Outputs["startTurn"]> {
      reportTooLarge(storable(conversation.slice(replied)).tooLarge);
      return send(storable(conversation.slice(from)).messages, true).catch((error) =>
        error instanceof ApiError && error.status === 409 ? sendAll() : Promise.reject(error),
      );
    }
    // Usually the thread ends with the last reply, and needs only what follows. If not, Soda asks for all.
    const from = replied - RECENT_MESSAGES;
    const { threadId, position, recalled, ...started } = await (from > 0 ? sendEnd(from) : sendAll());
    const deleted = deletedIn(conversation, started);
    return {
      recalled,
      place: position === null ? null : { threadId, position, ...deleted, length: conversation.length },
    };
  }

  async function turnFor(conversation: StoredMessage[]): Promise<Turn | undefined> {
    const asked = conversation.findLastIndex((message) => message.role === "user");
    if (asked === -1) return undefined;
    const question = toJson([asked, conversation[asked]]);
    // Every step of a tool loop gets the same block, so that each prompt extends the one before.
    if (asked < conversation.length - 1 && latest?.question === question) return latest;
    const starting = start(conversation);
    const place = starting.then((started) => started.place).catch(() => null);
    keepAlive(place);
    const started = await within(timeoutMs, starting).catch(report);
    latest = { question, place, block: started ? blockOf(started.recalled) : "", failed: !started };
    return latest;
  }

  async function finish(place: Place, conversation: StoredMessage[]): Promise<Place | null> {
    const { length, ...at } = place;
    try {
      const added = storable(conversation.slice(length));
      reportTooLarge(added.tooLarge);
      const batches = inRequests(added.messages);
      for (const messages of batches) {
        const digest = messages === batches.at(-1) ? await digestOf(conversation) : undefined;
        const { position } = await client.finishTurn({ ...at, messages, digest });
        if (position === null) return null;
        at.position = position;
      }
      return { ...at, length: conversation.length };
    } catch (error) {
      // The thread was deleted meanwhile, and its reply goes with it.
      if (error instanceof ApiError && error.status === 404) return null;
      report(error);
      // The next step of a tool loop sends these messages too.
      return place;
    }
  }

  async function store(prompt: Prompt, reply: Reply, model: string): Promise<void> {
    const turn = turns.get(prompt);
    const message = reply.finishReason.unified === "error" ? null : replyMessage(reply, model);
    if (!turn || !message) return;
    const conversation = [...conversationIn(prompt), message];
    turn.place = turn.place.then((place) => place && finish(place, conversation));
    keepAlive(turn.place);
    // With nothing to keep the process alive, only waiting makes sure of the write.
    if (!waitUntil && !turn.failed) await within(timeoutMs, turn.place).catch(report);
  }

  return {
    specificationVersion: "v3",

    async transformParams({ params }) {
      const isLeftAlone = params.providerOptions?.soda?.memory === false;
      const turn = isLeftAlone ? undefined : await turnFor(conversationIn(params.prompt));
      const prompt = [...withBlock(params.prompt, turn?.block ?? "", memoryId)];
      if (turn) turns.set(prompt, turn);
      return { ...params, prompt };
    },

    async wrapGenerate({ doGenerate, params, model }) {
      const result = await doGenerate();
      await store(params.prompt, result, model.modelId);
      return { ...result, content: result.content.map(thinkingTagger(params.prompt, memoryId)) };
    },

    async wrapStream({ doStream, params, model }) {
      const result = await doStream();
      const watching = watchReply((reply) => store(params.prompt, reply, model.modelId));
      const tag = thinkingTagger(params.prompt, memoryId);
      const tagging = new TransformStream<StreamPart, StreamPart>({ transform: (part, out) => out.enqueue(tag(part)) });
      return { ...result, stream: result.stream.pipeThrough(watching).pipeThrough(tagging) };
    },
  };
}
