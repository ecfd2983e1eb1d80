import { limits } from "@/contract/limits";
import type { CallOptions } from "./connection";
import { ApiError } from "./errors";
import { bytesOf, inBatches, toJson, tooLargeReason } from "./messages";
import { type ThreadMethods, withId } from "./thread-methods";
import type { NewMessage } from "./types";

/** Leaves room for the rest of the request. */
const BATCH = { items: limits.batchItems, bytes: limits.requestBytes - 1024 };

/** Appends to a thread in order. What a failed request held is sent again by the next append, under the same ids. */
export class Journal {
  /** Two appends never share a batch, so that a refusal of one costs the other nothing. */
  private readonly unsent: NewMessage[][] = [];
  private sending: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: ThreadMethods,
    private readonly threadId: () => Promise<string>,
  ) {}

  append(messages: readonly object[], call?: CallOptions): Promise<void> {
    const copies = messages.map((message): NewMessage => JSON.parse(toJson(withId(message as NewMessage))));
    this.unsent.push(...inBatches(copies, BATCH));
    const send = (): Promise<void> => this.send(call);
    this.sending = this.sending.then(send, send);
    return this.sending;
  }

  private async send(call?: CallOptions): Promise<void> {
    for (let batch = this.unsent[0]; batch; batch = this.unsent[0]) {
      const threadId = await this.threadId();
      try {
        await this.client.addMessages(threadId, batch, call);
      } catch (error) {
        // Sending it again could not help, and would block all that follows.
        const isRefused = error instanceof ApiError && ["invalid", "too_large", "conflict"].includes(error.code);
        if (!isRefused) throw error;
        this.unsent.shift();
        const [first] = batch;
        const isOneTooLarge = first && bytesOf(first) > BATCH.bytes;
        throw isOneTooLarge ? new ApiError(error.status, { ...error.body, error: tooLargeReason(first) }) : error;
      }
      this.unsent.shift();
    }
  }
}
