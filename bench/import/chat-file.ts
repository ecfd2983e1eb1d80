import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

const MESSAGE_CHARS = 150;
const SYLLABLES = "ba be co da del fi gan ho ist ka lem mi nor ol pa qui ra sen ta ul ver wi yo zan".split(" ");
const COMMON = "I my the a to and of in is it that for with was on have you we at this".split(" ");

/** A fixed sequence for each seed, so that a run can be repeated on the same text. */
export function randomNumbers(seed = 1): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

/** Half of its words are common and half are made up, which tokenise worse than real ones. */
export function sentence(random: (below: number) => number): string {
  const pick = (words: string[]): string => words[random(words.length)] ?? "";
  let text = "";
  while (text.length < MESSAGE_CHARS) text += `${pick(COMMON)} ${pick(SYLLABLES)}${pick(SYLLABLES)}${pick(SYLLABLES)} `;
  return `${text.slice(0, MESSAGE_CHARS - 1)}.`;
}

/** Writes JSON Lines in which the user and the assistant take turns, a minute apart. */
export function writeChatFile(path: string, messages: number, perThread: number, seed = 1): Promise<void> {
  function* lines(): Generator<string> {
    const random = randomNumbers(seed);
    for (let n = 0; n < messages; n++) {
      const role = n % 2 === 0 ? "user" : "assistant";
      const createdAt = new Date(Date.UTC(2024, 0, 1, 0, n)).toISOString();
      const threadId = `thread-${Math.floor(n / perThread)}`;
      yield `${JSON.stringify({ threadId, role, content: sentence(random), createdAt })}\n`;
    }
  }
  return pipeline(lines(), createWriteStream(path));
}
