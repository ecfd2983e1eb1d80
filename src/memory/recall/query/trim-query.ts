import { withoutBase64 } from "@/contract/messages/spoken-text";
import { safeCut, storableText } from "@/contract/text";

const MAX_QUERY_CHARS = 2000;

/** The part of a query that is searched for. Of a long one, that is both ends: people ask before or after what they paste. */
export function trimQuery(query: string): string {
  const text = storableText(withoutBase64(query)).trim();
  if (text.length <= MAX_QUERY_CHARS) return text;
  const half = MAX_QUERY_CHARS / 2;
  return `${text.slice(0, safeCut(text, half))} ${text.slice(safeCut(text, text.length - half))}`;
}
