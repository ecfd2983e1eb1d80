import { limits } from "@/contract/limits";
import { ApiError } from "./errors";
import { type ThreadMethods, withId } from "./thread-methods";
import type { NewMessage } from "./types";

/** Leaves room for the rest of the request. */
const BATCH_BYTES = limits.requestBytes - 1024;

/** Keeps each call of `fromCharCode` within the engine's limit on arguments. */
const BYTES_PER_CALL = 8192;

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let start = 0; start < bytes.length; start += BYTES_PER_CALL) {
    binary += String.fromCharCode(...bytes.subarray(start, start + BYTES_PER_CALL));
  }
  return btoa(binary);
}

/** The AI SDK takes a file as bytes or as base64, and JSON carries only the latter. */
export function toJson(message: unknown): string {
  return JSON.stringify(message, function (this: Record<string, unknown>, key, value) {
    // A Buffer has already turned `value` into a list of numbers.
    const original = this[key];
    if (original instanceof ArrayBuffer) return toBase64(new Uint8Array(original));
    return original instanceof Uint8Array ? toBase64(original) : value;
  });
}

/**
 * Appends to a thread in order. What a failed request held is sent again by the next one, under the same ids: the AI SDK
 * swallows an error in `onFinish`, and the last reply must not be lost with it.
 */
export class Journal {
  private readonly unsent: { message: NewMessage; bytes: number }[] = [];
  private sending: Promise<void> = Promise.resolve();

  constructor(
    private readonly client: ThreadMethods,
    private readonly threadId: () => Promise<string>,
  ) {}

  append(messages: readonly object[]): Promise<void> {
    for (const message of messages) {
      const json = toJson(withId(message as NewMessage));
      this.unsent.push({ message: JSON.parse(json), bytes: new TextEncoder().encode(json).length + 1 });
    }
    const send = (): Promise<void> => this.send();
    this.sending = this.sending.then(send, send);
    return this.sending;
  }

  private nextBatch(): NewMessage[] {
    const batch: NewMessage[] = [];
    let total = 0;
    for (const { message, bytes } of this.unsent.slice(0, limits.batchItems)) {
      total += bytes;
      if (batch.length > 0 && total > BATCH_BYTES) break;
      batch.push(message);
    }
    return batch;
  }

  private async send(): Promise<void> {
    while (this.unsent.length > 0) {
      const threadId = await this.threadId();
      const batch = this.nextBatch();
      try {
        await this.client.addMessages(threadId, batch);
      } catch (error) {
        // Sending it again could not help, and would block all that follows.
        const isRefused = error instanceof ApiError && ["invalid", "too_large", "conflict"].includes(error.code);
        if (isRefused) this.unsent.splice(0, batch.length);
        throw error;
      }
      this.unsent.splice(0, batch.length);
    }
  }
}
