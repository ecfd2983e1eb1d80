import type { CallOptions, DeleteOptions } from "./connection";
import { NetworkError } from "./errors";
import { NoteMethods } from "./note-methods";
import { type ArchiveText, sendArchive } from "./send-archive";
import { withId } from "./thread-methods";
import type { Inputs, Options, Outputs } from "./types";

/** A whole dataset is read or written in one call, which the usual deadline is too short for. */
const WHOLE_DATASET_MS = 60 * 60_000;
/** More than the last line of an archive. */
const ENDING_CHARS = 200;

/** The part of `MemorySoda` that lists, rewinds, deletes and moves conversations. */
export class HistoryMethods extends NoteMethods {
  listThreads(options: Inputs["listThreads"] = {}, call?: CallOptions): Promise<Outputs["listThreads"]> {
    return this.connection.retrying((via) => this.trpc.listThreads.query(options, via), call);
  }

  /** Retires the messages after `toSequence`, and what rested on them. The log keeps them. */
  rewind(threadId: string, toSequence: number, call?: DeleteOptions): Promise<Outputs["rewind"]> {
    return this.connection.deleting(
      (via) => this.trpc.rewind.mutate({ threadId, toSequence, dryRun: call?.dryRun }, via),
      call,
    );
  }

  /** Empties the conversation. Long-term memory keeps what was said. */
  clearThread(threadId: string, call?: CallOptions): Promise<Outputs["clearThread"]> {
    return this.connection.once((via) => this.trpc.clearThread.mutate({ threadId }, via), call);
  }

  /** Erases a message, and the facts that rested on it alone. */
  deleteMessage(threadId: string, messageId: string, call?: DeleteOptions): Promise<Outputs["deleteMessage"]> {
    return this.connection.deleting(
      (via) => this.trpc.deleteMessage.mutate({ threadId, messageId, dryRun: call?.dryRun }, via),
      call,
    );
  }

  /** Erases a thread, and the facts that rested on it alone. */
  deleteThread(threadId: string, call?: DeleteOptions): Promise<Outputs["deleteThread"]> {
    return this.connection.deleting(
      (via) => this.trpc.deleteThread.mutate({ threadId, dryRun: call?.dryRun }, via),
      call,
    );
  }

  /** Adds past conversations, each under its key, with up to 1,000 messages in all. */
  importThreads(
    dataset: string,
    threads: Inputs["importThreads"]["threads"],
    options?: Options<"importThreads", "dataset" | "threads">,
    call?: CallOptions,
  ): Promise<Outputs["importThreads"]> {
    const withIds = threads.map((thread) => ({ ...thread, messages: thread.messages.map(withId) }));
    const input = { ...options, dataset, threads: withIds };
    return this.connection.retrying((via) => this.trpc.importThreads.mutate(input, via), call);
  }

  /** Moves all that `dataset` holds into the other, as when a visitor signs in. */
  mergeDataset(dataset: string, into: string, call?: CallOptions): Promise<Outputs["mergeDataset"]> {
    return this.connection.once((via) => this.trpc.mergeDataset.mutate({ dataset, into }, via), call);
  }

  /** An archive's text, in parts as it streams in. It throws if the stream breaks before the end. */
  async *archiveDataset(dataset: string, call?: CallOptions): AsyncGenerator<string> {
    const input = { dataset, asText: true };
    let ending = "";
    for await (const part of this.connection.stream((via) => this.trpc.archiveDataset.query(input, via), call)) {
      ending = (ending + part).slice(-ENDING_CHARS);
      yield part as string;
    }
    if (!/\n\{"kind":"end".*\}\n$/.test(ending)) throw new NetworkError("The archive broke off. Ask for it again.");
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

  /** How far the embedding model has got with the project, or with one dataset, as after a change of model. */
  getEmbeddingProgress(
    options: Inputs["getEmbeddingProgress"] = {},
    call?: CallOptions,
  ): Promise<Outputs["getEmbeddingProgress"]> {
    return this.connection.retrying((via) => this.trpc.getEmbeddingProgress.query(options, via), call);
  }

  /** Counts what retention would delete now, under the project's periods or the ones given. */
  previewRetention(periods: Inputs["previewRetention"] = {}, call?: CallOptions): Promise<Outputs["previewRetention"]> {
    return this.connection.retrying((via) => this.trpc.previewRetention.query(periods, via), call);
  }

  /** Deletes what has outlived the project's periods, without waiting for the daily pass. */
  applyRetention(call?: DeleteOptions): Promise<Outputs["applyRetention"]> {
    return this.connection.deleting((via) => this.trpc.applyRetention.mutate({ dryRun: call?.dryRun }, via), call);
  }
}
