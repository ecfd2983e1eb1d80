import type { LanguageModelMiddleware } from "ai";
import { toJson } from "../agent-memory-journal";
import { MemorySodaError, NetworkError } from "../errors";
import { MemorySoda } from "../memory-soda";
import type { Inputs } from "../types";
import { thinkingTagger, withBlock } from "./block";
import { conversationIn, lastThatFit, replyMessage, type StoredMessage } from "./history";
import type { Prompt, Reply, StreamPart } from "./sdk-types";
import { watchReply } from "./watch-reply";

type Turn = Inputs["turn"];

export interface MemoryMiddlewareOptions {
  /** Whose memory it is: usually your own id for the user. */
  dataset: string;
  /** Your own id for the conversation. Two conversations under one key would read as edits of each other. */
  threadKey: string;
  scope?: string;
  /** What goes into the block. */
  recall?: Pick<Turn, "maxTokens" | "limit" | "minConfidence" | "threadTags" | "embedQuery">;
  /** Says that you never trim the history, so that an edit of the first message replaces the old conversation too. */
  wholeHistory?: boolean;
  /** The longest that the model call waits for Soda, before it and again after it. 2,000 by default. */
  timeoutMs?: number;
  /** Keeps a serverless function alive, such as Next.js's `after`. With it, a reply does not wait to be stored. */
  waitUntil?(work: Promise<unknown>): void;
  /** Hears of each failure, none of which reaches the model call. By default, a warning on the console. */
  onError?(error: unknown): void;
  /** By default `new MemorySoda()`. */
  client?: MemorySoda;
}

/** The most messages that `turn` can be told are in the prompt already, and so need no quoting. */
const MOST_IN_PROMPT = 100;

const STORE_ONLY = { messageLimit: 1, maxTokens: 0, query: "", embedQuery: false };

function warn(error: unknown): void {
  console.warn(`Soda's memory was skipped. ${error instanceof Error ? error.message : error}`);
}

/** The work goes on after the time is up. */
function within<T>(ms: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new NetworkError(`Soda did not answer within ${ms} ms.`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** For `wrapLanguageModel`: recalls before each call, and stores the conversation after it. */
export function memoryMiddleware(options: MemoryMiddlewareOptions): LanguageModelMiddleware {
  const { dataset, threadKey, scope, timeoutMs = 2000, waitUntil, onError = warn, client = new MemorySoda() } = options;
  if (!dataset || !threadKey) {
    throw new MemorySodaError("Give memoryMiddleware a `dataset` (the user's id) and a `threadKey` (the chat's id).");
  }
  const memory = JSON.stringify([dataset, scope]);
  let sent: Promise<unknown> = Promise.resolve();
  let recalled: { question: string; block: string; failed: boolean } | undefined;

  function report(error: unknown): void {
    // A handler that throws or rejects must not end the call either.
    Promise.resolve(error).then(onError).catch(warn);
  }

  function keepAlive(work: Promise<unknown>): void {
    try {
      waitUntil?.(work);
    } catch (error) {
      report(error);
    }
  }

  /** In order, since an older history that arrived late would read as an edit of a newer one. */
  function send(conversation: StoredMessage[], request: Partial<Turn>): Promise<string> {
    const sending = sent.then(async () => {
      const messages = lastThatFit(conversation);
      const history = options.wholeHistory && messages.length === conversation.length ? "whole" : true;
      return (await client.turn({ ...request, dataset, key: threadKey, scope, messages, history })).recalled.context;
    });
    sent = sending.catch(() => {});
    keepAlive(sent);
    return sending;
  }

  async function blockFor(conversation: StoredMessage[]): Promise<string> {
    const asked = conversation.findLastIndex((message) => message.role === "user");
    if (asked === -1) return "";
    const question = toJson([asked, conversation[asked]]);
    // Every step of a tool loop gets the same block, so that each prompt extends the one before.
    if (asked < conversation.length - 1 && recalled?.question === question) return recalled.block;
    const messageLimit = Math.min(conversation.length, MOST_IN_PROMPT);
    const recalling = send(conversation, { ...options.recall, messageLimit, regenerate: true });
    const block = await within(timeoutMs, recalling).catch(report);
    recalled = { question, block: block ?? "", failed: block === undefined };
    return recalled.block;
  }

  async function store(prompt: Prompt, reply: Reply, model: string): Promise<void> {
    const message = reply.finishReason.unified === "error" ? null : replyMessage(reply, model);
    if (!message) return;
    const storing = send([...conversationIn(prompt), message], STORE_ONLY).catch(report);
    // With nothing to keep the process alive, only waiting makes sure of the write. A Soda that is down is not waited for.
    if (!waitUntil && !recalled?.failed) await within(timeoutMs, storing).catch(report);
  }

  return {
    specificationVersion: "v3",

    async transformParams({ params }) {
      return { ...params, prompt: withBlock(params.prompt, await blockFor(conversationIn(params.prompt)), memory) };
    },

    async wrapGenerate({ doGenerate, params, model }) {
      const result = await doGenerate();
      await store(params.prompt, result, model.modelId);
      return { ...result, content: result.content.map(thinkingTagger(params.prompt, memory)) };
    },

    async wrapStream({ doStream, params, model }) {
      const result = await doStream();
      const watching = watchReply((reply) => store(params.prompt, reply, model.modelId));
      const tag = thinkingTagger(params.prompt, memory);
      const tagging = new TransformStream<StreamPart, StreamPart>({ transform: (part, out) => out.enqueue(tag(part)) });
      return { ...result, stream: result.stream.pipeThrough(watching).pipeThrough(tagging) };
    },
  };
}
