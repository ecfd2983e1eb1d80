import type { ThreadRow } from "./find-thread";

/*
 * `threads.historyDigest` is "42,3,7 abc" once a reply has become message 42, if the app's history then had the digest
 * "abc", and its messages at indexes 3 and 7 were deleted ones. It holds only while nothing else is appended.
 *
 * Any removal sets it to null, and no reply is noted from then on. So the app must send all of its history once more,
 * which shows whether that still holds what was removed.
 */

/** The column's value once a whole history, which holds these deleted messages, is lined up and awaits its reply. */
export function linedUp(deletedTexts: string[]): string {
  return String(new Set(deletedTexts).size);
}

export interface HistoryDigest {
  digest: string;
  deletedIndexes: number[];
}

/** Whether a message was deleted after the turn that ends this history began. Its reply may then echo unknown words. */
export function missesDeletion(thread: ThreadRow, history: HistoryDigest | undefined): boolean {
  if (!history || thread.deletedHumanSequence === 0) return false;
  if (thread.historyDigest === null) return true;
  const [numbers = "", ...words] = thread.historyDigest.split(" ");
  return history.deletedIndexes.length < (words.length > 0 ? numbers.split(",").length - 1 : Number(numbers));
}

/** The column's value for a thread whose last message ends this history. */
export function noteHistory(thread: ThreadRow, history: HistoryDigest): string | null {
  if (thread.historyDigest === null || missesDeletion(thread, history)) return null;
  return `${[thread.lastSequence, ...history.deletedIndexes]} ${history.digest}`;
}

/** What was noted of the history with this digest, if the thread ends with it. */
export function notedHistory({ historyDigest, lastSequence }: ThreadRow, digest: string): HistoryDigest | null {
  const [numbers = "", ...words] = (historyDigest ?? "").split(" ");
  const [sequence, ...deletedIndexes] = numbers.split(",").map(Number);
  return words.length > 0 && sequence === lastSequence && words.join(" ") === digest
    ? { digest, deletedIndexes }
    : null;
}
