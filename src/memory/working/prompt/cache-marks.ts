import { isRecord, type MessageBody, roleOf } from "@/contract/messages/pieces";

/** Anthropic refuses a request with more. */
const MOST_MARKS = 4;

const MARK_FIELDS = ["cache_control", "cacheControl"];

/** Where a mark can sit: on a message, a part or a result's own parts, bare or in the AI SDK's provider options. */
const HOLDERS = ["content", "parts", "output", "value", "providerOptions", "anthropic"];

/** Visits the marks in prompt order, and returns the value without those that `keep` refuses. */
function filterMarks(value: unknown, keep: () => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => filterMarks(item, keep));
  if (!isRecord(value) || value.type === "json" || value.type === "error-json") return value;
  const copy = { ...value };
  for (const field of HOLDERS) if (field in copy) copy[field] = filterMarks(copy[field], keep);
  for (const field of MARK_FIELDS) if (copy[field] != null && !keep()) delete copy[field];
  return copy;
}

function countMarks(messages: MessageBody[]): number {
  let count = 0;
  filterMarks(messages, () => ++count > 0);
  return count;
}

/** Keeps the marks that save the most: the last on the system messages, which never change, and the newest. */
export function limitCacheMarks(messages: MessageBody[]): MessageBody[] {
  const total = countMarks(messages);
  if (total <= MOST_MARKS) return messages;
  const onSystem = countMarks(messages.filter((message) => roleOf(message) === "system"));
  const newest = onSystem > 0 ? MOST_MARKS - 1 : MOST_MARKS;
  let seen = 0;
  return filterMarks(messages, () => ++seen === onSystem || seen > total - newest) as MessageBody[];
}
