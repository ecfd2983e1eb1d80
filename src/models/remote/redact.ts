import { oneLine, storableText, truncate } from "@/contract/text";

const REASON_CHARS = 400;
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const ESCAPE = /\\(?:u([\da-f]{4})|x([\da-f]{2})|[nrt])/gi;
/** A provider may cut an echo in the middle of a word. Pieces this short are found inside words by chance. */
const SHORT_PIECE = /^\w{1,3}$/;
/** So many words in a row are an echo, however common each is. */
const ECHO_WORDS = 4;

/** Words that providers' errors are made of, which alone say nothing of a user. */
const COMMON = new Set(
  `a about above access account add after again all allowed an and another any api are argument array as at available
  bad balance be because been before below between billing body but by call can cannot check completion contain content
  context could credit credits current currently default did do does each empty enabled error errors exceeded exceeds
  exist expected failed field filter flagged for format found from greater has have however if in input instead internal
  invalid is it its json key large later least length less limit list long low many max maximum may message messages
  minimum missing mode model models more most must name need needs no not now null number object of on one only or
  other out output over parameter per permitted plan please policy prompt property provided provider quota range rate
  reason region request requested required requires response returned role s safety schema server service set should
  size small string support supported supports system t temperature text than that the their there this time to token
  tokens too tool try type unable unavailable unknown unsupported up upgrade use used user valid value was were when
  which while will with without you your`.split(/\s+/),
);

function unescaped(text: string): string {
  return text.replace(ESCAPE, (_, wide, narrow) => String.fromCharCode(Number.parseInt(wide ?? narrow ?? "20", 16)));
}

/**
 * A provider's reason, fit to store and log: without any word of what was sent to it, except the most common.
 *
 *     sent    My PIN is 4417.
 *     reason  The prompt "My PIN is 4417" was flagged.
 *     result  The prompt "…" was flagged.
 */
export function redact(reason: string, sent: string[]): string {
  const secret = unescaped(sent.join(" ")).toLowerCase();
  const secretWords = ` ${secret.match(WORD)?.join(" ")} `;
  const text = oneLine(storableText(unescaped(truncate(reason, REASON_CHARS))));
  const words = text.match(WORD)?.map((word) => word.toLowerCase()) ?? [];
  const hidden = words.map(
    (word) => !COMMON.has(word) && secretWords.includes(SHORT_PIECE.test(word) ? ` ${word} ` : word),
  );
  for (let at = 0; at + ECHO_WORDS <= words.length; at++) {
    if (secretWords.includes(` ${words.slice(at, at + ECHO_WORDS).join(" ")} `)) hidden.fill(true, at, at + ECHO_WORDS);
  }
  let index = 0;
  return text.replace(WORD, (word) => (hidden[index++] ? "…" : word)).replace(/…([^\p{L}\p{N}]*…)+/gu, "…");
}
