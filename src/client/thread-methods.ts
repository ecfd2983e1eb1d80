import type { TRPCClient } from "@trpc/client";
import type { AppRouter } from "@/api/router";
import { type CallOptions, Connection, type MemorySodaOptions } from "./connection";
import type { Inputs, Message, NewMessage, Options, Outputs, Prepared } from "./types";

/** An id makes a write safe to send again. */
export function withId(message: NewMessage): NewMessage {
  return { ...message, id: message.id ?? crypto.randomUUID() };
}

/** The part of `MemorySoda` that works on one thread. */
export class ThreadMethods {
  /** The typed tRPC client, for any procedure, with no retries or deadline. */
  readonly trpc: TRPCClient<AppRouter>;
  protected readonly connection: Connection;

  constructor(options: MemorySodaOptions = {}) {
    this.connection = new Connection(options);
    this.trpc = this.connection.trpc;
  }

  /** Starts a thread. With a `key`, it gets the dataset's thread that has that key, or creates it. */
  createThread(options: Inputs["createThread"] = {}, call?: CallOptions): Promise<Outputs["createThread"]> {
    return this.connection[options.key ? "retrying" : "once"](
      (via) => this.trpc.createThread.mutate(options, via),
      call,
    );
  }

  getThread(threadId: string, call?: CallOptions): Promise<Outputs["getThread"]> {
    return this.connection.retrying((via) => this.trpc.getThread.query({ threadId }, via), call);
  }

  /** Merges `metadata` into the thread's, one level deep. */
  updateThread(
    threadId: string,
    changes: Options<"updateThread", "threadId">,
    call?: CallOptions,
  ): Promise<Outputs["updateThread"]> {
    return this.connection.retrying((via) => this.trpc.updateThread.mutate({ ...changes, threadId }, via), call);
  }

  /** Extracts the thread's facts now; with `wait`, returns once that is done. The thread stays writable. */
  endThread(
    threadId: string,
    options?: Options<"endThread", "threadId">,
    call?: CallOptions,
  ): Promise<Outputs["endThread"]> {
    return this.connection.retrying((via) => this.trpc.endThread.mutate({ ...options, threadId }, via), call);
  }

  /** Extracts the whole thread again with today's model. */
  reextractThread(
    threadId: string,
    options?: Options<"reextractThread", "threadId">,
    call?: CallOptions,
  ): Promise<Outputs["reextractThread"]> {
    return this.connection.once((via) => this.trpc.reextractThread.mutate({ ...options, threadId }, via), call);
  }

  /** Appends a message in the AI SDK's, OpenAI's or Anthropic's shape. */
  addMessage(threadId: string, message: NewMessage, call?: CallOptions): Promise<Outputs["addMessage"]> {
    const input = { ...withId(message), threadId };
    return this.connection.retrying((via) => this.trpc.addMessage.mutate(input, via), call);
  }

  /** Appends all of the messages, or none. */
  async addMessages(threadId: string, messages: NewMessage[], call?: CallOptions): Promise<Outputs["addMessage"][]> {
    const input = { threadId, messages: messages.map(withId) };
    return (await this.connection.retrying((via) => this.trpc.addMessages.mutate(input, via), call)).messages;
  }

  listMessages(
    threadId: string,
    options?: Options<"listMessages", "threadId">,
    call?: CallOptions,
  ): Promise<Outputs["listMessages"]> {
    return this.connection.retrying((via) => this.trpc.listMessages.query({ ...options, threadId }, via), call);
  }

  /** The messages to send to your model next. */
  prepare(threadId: string, options?: Options<"prepare", "threadId">, call?: CallOptions): Promise<Prepared> {
    return this.connection.retrying((via) => this.trpc.prepare.query({ ...options, threadId }, via), call);
  }

  /** Summarises the thread's older messages into a checkpoint, and waits for it. */
  compact(threadId: string, call?: CallOptions): Promise<Outputs["compact"]> {
    return this.connection.once((via) => this.trpc.compact.mutate({ threadId }, via), call);
  }

  getThreadStats(threadId: string, call?: CallOptions): Promise<Outputs["getThreadStats"]> {
    return this.connection.retrying((via) => this.trpc.getThreadStats.query({ threadId }, via), call);
  }

  /** Reads back, in chunks, a message that `prepare` showed as a preview. */
  readReference(
    threadId: string,
    ref: string,
    options?: Options<"readReference", "threadId" | "ref">,
    call?: CallOptions,
  ): Promise<Outputs["readReference"]> {
    return this.connection.retrying((via) => this.trpc.readReference.query({ ...options, threadId, ref }, via), call);
  }

  searchThread(
    threadId: string,
    q: string,
    options?: Options<"searchThread", "threadId" | "q">,
    call?: CallOptions,
  ): Promise<Outputs["searchThread"]> {
    return this.connection.retrying((via) => this.trpc.searchThread.query({ ...options, threadId, q }, via), call);
  }

  /** Every message of the thread, whole, as it streams in. */
  exportThread(threadId: string, call?: CallOptions): AsyncGenerator<Message> {
    return this.connection.stream((via) => this.trpc.exportThread.query({ threadId }, via), call);
  }
}
