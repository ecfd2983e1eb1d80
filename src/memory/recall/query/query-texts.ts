import { type MessageBody, roleOf } from "@/contract/messages/pieces";
import { isHuman, spokenText, withoutBase64 } from "@/contract/messages/spoken-text";
import { type Mask, maskSecrets } from "@/contract/secrets/mask";
import { safeCut, storableText, truncate } from "@/contract/text";
import { RECENT_MESSAGES } from "@/memory/log/find-thread";

const MAX_QUERY_CHARS = 2000;
/** How much is read of each turn before the query. A longer query says for itself what it is about. */
const TURN_CHARS = 300;
const SELF_CONTAINED_CHARS = 600;
/** A user's message that is shorter, such as "The second one", is read with the one before it. */
const SHORT_CHARS = 40;

/** Secrets are sought in this much of a text. It is far more than is kept, so the cut is far from any secret that is kept. */
const MASKED_CHARS = 400_000;

/** Of a long text, both ends: people ask before or after what they paste. */
function endsOf(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = maxChars / 2;
  return `${truncate(text, half)} ${text.slice(safeCut(text, text.length - half))}`;
}

function trimmedTo(maxChars: number, whole: string, mask: Mask): string {
  return endsOf(mask(storableText(endsOf(withoutBase64(whole).trim(), MASKED_CHARS))).trim(), maxChars);
}

/**
 * What is searched for: the query, and then the query after the turns that led to it, if there are any. "Yes, go
 * ahead" also gives "I need a new laptop. Shall I make a shortlist? Yes, go ahead".
 *
 * @param recent The conversation's last messages, oldest first. The query may be among them.
 */
export function queryTexts(query: string, recent: MessageBody[] = [], mask: Mask = maskSecrets): string[] {
  const text = trimmedTo(MAX_QUERY_CHARS, query, mask);
  if (text === "") return [];
  if (text.length > SELF_CONTAINED_CHARS) return [text];
  const last = recent.findLastIndex(isHuman);
  const isAmongThem = last !== -1 && spokenText(recent[last] as MessageBody) === query;
  const earlier: string[] = [];
  for (const body of (isAmongThem ? recent.slice(0, last) : recent).slice(-RECENT_MESSAGES).reverse()) {
    const isReply = roleOf(body) === "assistant" && earlier.length === 0;
    const said = isReply || isHuman(body) ? trimmedTo(TURN_CHARS, spokenText(body), mask) : "";
    if (said !== "") earlier.unshift(said);
    if (!isReply && said.length >= SHORT_CHARS) break;
    if (earlier.length === 3) break;
  }
  return earlier.length === 0 ? [text] : [text, [...earlier, text].join("\n")];
}
