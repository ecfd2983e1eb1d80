import { ROOT, type Sent, type Stored } from "./align-history";

/*
 * After `forgetDataset`, an app may go on sending a chat's old messages. Soda knows only how many questions (human
 * messages) the chat had. With two, and the history "Q1 A1 Q2 A2 Q3", the first four messages are old.
 *
 * The app may also have trimmed its history, or begun again under the same key. So the last question is new whatever
 * the count says, and so is all from the first message that the thread has stored since.
 */

export interface ForgottenStart {
  /** How many messages at the history's start are old. */
  length: number;
  /** Whether it has just as many questions as the old chat, so that its last is probably old too. */
  mayBeRetry: boolean;
}

export function forgottenStart(sent: Sent[], stored: Stored[], questions: number): ForgottenStart {
  const asked = sent.flatMap(({ isHuman }, index) => (isHuman ? [index] : []));
  const byCount = asked[Math.min(questions, asked.length - 1)] ?? 0;
  const known = new Set(stored.map(({ contentHash }) => contentHash));
  const openings = new Set(stored.filter(({ parent }) => parent === ROOT).map(({ contentHash }) => contentHash));
  for (let index = byCount; index >= 0; index--) {
    const { contentHash = "", isHuman } = sent[index] ?? {};
    if (openings.has(contentHash)) return { length: index, mayBeRetry: false };
    if (isHuman && index < byCount && !known.has(contentHash)) break;
    if (index === 0 && known.has(contentHash)) return { length: 0, mayBeRetry: false };
  }
  return { length: byCount, mayBeRetry: asked.length === questions && asked[0] === 0 && sent.length > 1 };
}
