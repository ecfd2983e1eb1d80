import type { HistoryOptions } from "@/contract/history";
import { ROOT, type Sent, type Stored } from "./align-history";

/*
 * After `forgetDataset`, an app may go on sending a chat's old messages. Soda knows how many questions (human messages)
 * the chat had, and has a test that all of those pass and few others do. With two questions, and the history
 * "Q1 A1 Q2 A2 Q3" in which Q1 and Q2 pass, the first four messages are old.
 *
 * A user may also say old words anew. So the last question is new even if it passes, unless the history is just the old
 * one. So is all from the first message that the thread has stored since.
 */

export interface ForgottenThread {
  questions: number;
  mayBeOld(message: Sent): boolean;
}

/** How many of the first questions are old. The majority decides, since an app may add one, and a new one may pass. */
function countOld(passes: boolean[]): number {
  let [count, lead, bestLead] = [0, 0, 1];
  for (const [index, isOld] of passes.entries()) {
    lead += isOld ? 1 : -1;
    if (lead >= bestLead) [count, bestLead] = [index + 1, lead];
  }
  return count;
}

/** How many messages at the history's start are old. */
export function forgottenStart(
  sent: Sent[],
  stored: Stored[],
  { questions, mayBeOld }: ForgottenThread,
  { history }: HistoryOptions,
): number {
  const asked = sent.flatMap(({ isHuman }, index) => (isHuman ? [index] : []));
  const mayBeRetry = asked.length === questions && asked[0] === 0 && sent.length > 1;
  const mayAllBeOld = mayBeRetry || history === "earlier";
  const candidates = asked.slice(0, mayAllBeOld ? undefined : -1).slice(0, questions);
  const old = countOld(candidates.map((index) => mayBeOld(sent[index] as Sent)));
  const end = asked[old] ?? (mayAllBeOld ? sent.length : 0);

  const known = new Set(stored.map(({ contentHash }) => contentHash));
  const openings = new Set(stored.filter(({ parent }) => parent === ROOT).map(({ contentHash }) => contentHash));
  for (let index = Math.min(end, sent.length - 1); index >= 0; index--) {
    const message = sent[index] as Sent;
    const isKnown = known.has(message.contentHash);
    if (openings.has(message.contentHash)) return index;
    if (index === 0 && isKnown) return 0;
    const isEarlierQuestion = message.isHuman && index < end && index !== asked.at(-1);
    if (isEarlierQuestion && !isKnown && mayBeOld(message)) break;
  }
  // Replies ahead of the first question answer an old one, unless the thread has gone on since.
  return old === 0 && stored.length > 0 ? 0 : end;
}
