import { isRecord, type MessageBody, roleOf } from "@/contract/messages/pieces";

/** Anthropic and Bedrock refuse a request with more. */
const MOST_MARKS = 4;

/** Each provider counts only its own marks. */
const MARK_FIELDS = [["cache_control", "cacheControl"], ["cachePoint"]];

/** Where a mark can sit: on a message, a part or a result's own parts, bare or in the AI SDK's provider options. */
const HOLDERS = ["content", "parts", "output", "value", "providerOptions", "anthropic", "bedrock"];

/** Visits the marks in prompt order, and returns the value without those that `keep` refuses. */
function filterMarks(value: unknown, fields: string[], keep: () => boolean): unknown {
  if (Array.isArray(value)) {
    // Converse's own mark is a part that holds nothing else.
    const wasOnlyMark = (item: unknown, index: number): boolean =>
      isRecord(item) && Object.keys(item).length === 0 && "cachePoint" in value[index];
    return value.map((item) => filterMarks(item, fields, keep)).filter((item, index) => !wasOnlyMark(item, index));
  }
  if (!isRecord(value) || value.type === "json" || value.type === "error-json") return value;
  const copy = { ...value };
  for (const field of HOLDERS) if (field in copy) copy[field] = filterMarks(copy[field], fields, keep);
  for (const field of fields) if (copy[field] != null && !keep()) delete copy[field];
  return copy;
}

function countMarks(messages: MessageBody[], fields: string[]): number {
  let count = 0;
  filterMarks(messages, fields, () => ++count > 0);
  return count;
}

/** Keeps the marks that save the most: the last on the system messages, which never change, and the newest. */
function limitMarks(messages: MessageBody[], fields: string[]): MessageBody[] {
  const total = countMarks(messages, fields);
  if (total <= MOST_MARKS) return messages;
  const onSystem = countMarks(
    messages.filter((message) => roleOf(message) === "system"),
    fields,
  );
  const newest = onSystem > 0 ? MOST_MARKS - 1 : MOST_MARKS;
  let seen = 0;
  return filterMarks(messages, fields, () => ++seen === onSystem || seen > total - newest) as MessageBody[];
}

export function limitCacheMarks(messages: MessageBody[]): MessageBody[] {
  return MARK_FIELDS.reduce(limitMarks, messages);
}
