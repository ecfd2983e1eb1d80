import type { CallOptions } from "./connection";
import { FactMethods } from "./fact-methods";
import { type ArchiveText, sendArchive } from "./send-archive";
import { withId } from "./thread-methods";
import type { Inputs, Outputs } from "./types";

/** A whole dataset is read or written in one call, which the usual deadline is too short for. */
const WHOLE_DATASET_MS = 60 * 60_000;

/** The part of `MemorySoda` that lists, rewinds, deletes and moves conversations. */
export class HistoryMethods extends FactMethods {
  listThreads(options: Inputs["listThreads"] = {}, call?: CallOptions): Promise<Outputs["listThreads"]> {
    return this.connection.retrying((via) => this.trpc.listThreads.query(options, via), call);
  }

  /** Retires the messages after `toSequence`, and what rested on them. The log keeps them. */
  rewind(threadId: string, toSequence: number, call?: CallOptions): Promise<Outputs["rewind"]> {
    return this.connection.once((via) => this.trpc.rewind.mutate({ threadId, toSequence }, via), call);
  }

  /** Erases a message, and the facts that rested on it alone. */
  deleteMessage(threadId: string, messageId: string, call?: CallOptions): Promise<Outputs["deleteMessage"]> {
    return this.connection.once((via) => this.trpc.deleteMessage.mutate({ threadId, messageId }, via), call);
  }

  /** Erases a thread, and the facts that rested on it alone. */
  deleteThread(threadId: string, call?: CallOptions): Promise<Outputs["deleteThread"]> {
    return this.connection.once((via) => this.trpc.deleteThread.mutate({ threadId }, via), call);
  }

  /** Adds past conversations, each under its key, with up to 1,000 messages in all. */
  importThreads(
    dataset: string,
    threads: Inputs["importThreads"]["threads"],
    call?: CallOptions,
  ): Promise<Outputs["importThreads"]> {
    const input = { dataset, threads: threads.map((thread) => ({ ...thread, messages: thread.messages.map(withId) })) };
    return this.connection.retrying((via) => this.trpc.importThreads.mutate(input, via), call);
  }

  /** Moves all that `dataset` holds into the other, as when a visitor signs in. */
  mergeDataset(dataset: string, into: string, call?: CallOptions): Promise<Outputs["mergeDataset"]> {
    return this.connection.once((via) => this.trpc.mergeDataset.mutate({ dataset, into }, via), call);
  }

  /** The lines of an archive, each with its line feed. It throws if the stream breaks before the last. */
  async *archiveDataset(dataset: string, call?: CallOptions): AsyncGenerator<string> {
    const records = this.connection.stream((via) => this.trpc.archiveDataset.query({ dataset }, via), call);
    for await (const record of records) yield `${JSON.stringify(record)}\n`;
  }

  /** Restores an archive's text into a new or empty dataset. Called again, it goes on from where it stopped. */
  restoreArchive(dataset: string, text: ArchiveText, call?: CallOptions): Promise<Outputs["restoreArchive"]> {
    return sendArchive(text, (piece) =>
      this.connection.retrying(
        (via) => this.trpc.restoreArchive.mutate({ ...piece, dataset }, via),
        piece.last ? { timeoutMs: WHOLE_DATASET_MS, ...call } : call,
      ),
    );
  }

  /** Counts what retention would delete now, under the project's periods or the ones given. */
  previewRetention(periods: Inputs["previewRetention"] = {}, call?: CallOptions): Promise<Outputs["previewRetention"]> {
    return this.connection.retrying((via) => this.trpc.previewRetention.query(periods, via), call);
  }

  /** Deletes what has outlived the project's periods, without waiting for the daily pass. */
  applyRetention(call?: CallOptions): Promise<Outputs["applyRetention"]> {
    return this.connection.once((via) => this.trpc.applyRetention.mutate({}, via), call);
  }
}
