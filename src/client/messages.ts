import { limits } from "@/contract/limits";
import { messageGist } from "@/contract/messages/gist";
import { roleOf } from "@/contract/messages/pieces";
import type { NewMessage } from "./types";

/** The most that `listMessages` returns. */
export const MESSAGES_PER_PAGE = 100;

/** Keeps each call of `fromCharCode` within the engine's limit on arguments. */
const BYTES_PER_CALL = 8192;

export function toBase64(bytes: Uint8Array): string {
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

/** What a message takes up in a request, with the comma after it. */
export function bytesOf(message: object): number {
  return new TextEncoder().encode(toJson(message)).length + 1;
}

/** Why a message was not stored, when no request can hold it. */
export function tooLargeReason(message: NewMessage): string {
  const most = `${limits.requestBytes / 1024 ** 2} MB`;
  return `One ${roleOf(message)} message of ${bytesOf(message)} bytes was not stored, because a request holds ${most} at most.`;
}

/** Splits messages into batches, in order. One that passes `most.bytes` by itself is a batch of its own. */
export function inBatches<T extends object>(messages: T[], most: { items: number; bytes: number }): T[][] {
  const batches: T[][] = [];
  let total = 0;
  for (const message of messages) {
    const [batch, bytes] = [batches.at(-1), bytesOf(message)];
    const fits = batch && batch.length < most.items && total + bytes <= most.bytes;
    if (fits) batch.push(message);
    else batches.push([message]);
    total = fits ? total + bytes : bytes;
  }
  return batches;
}

/** Equal for a message as it was sent and as Soda gives it back. */
export function gistOf(message: object): string {
  return toJson(messageGist({ ...message }));
}

/**
 * How many messages at the start of a history the thread already has, given the thread's last ones, newest first.
 * If the thread ends with B and C, that is 3 for the history A, B, C, D, and 0 for the history A, B, X.
 */
export function countStored(history: readonly object[], newest: readonly object[]): number {
  const [sent, stored] = [history.map(gistOf), newest.map(gistOf)];
  const endsThread = (last: number): boolean =>
    stored.slice(0, last + 1).every((gist, back) => gist === sent[last - back]);
  return stored.length === 0 ? 0 : sent.findLastIndex((_, last) => endsThread(last)) + 1;
}
