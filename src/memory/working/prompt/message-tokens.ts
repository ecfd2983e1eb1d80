import { isItem, isMedia, isRecord, type MessageBody, partsOf, toolField } from "@/contract/messages/pieces";
import type { CompactionSettings } from "@/contract/settings/compaction";
import { safeCut } from "@/contract/text";
import { countTokens, estimateTokens } from "@/models/tokens";

/** About the most that providers charge for one image, whatever its bytes. */
const ATTACHMENT_TOKENS = 1600;

/** Brackets and commas between messages. */
const SEPARATOR_TOKENS = 2;

/** Text is counted in slices. The tokenizer takes seconds over a long run of one character, but caches equal slices. */
const SLICE_CHARS = 32_768;

/** A margin for each boundary between slices. */
const CUT_TOKENS = 2;

function countInSlices(json: string): number {
  let tokens = -CUT_TOKENS;
  for (let start = 0; start < json.length; start += SLICE_CHARS) {
    tokens += CUT_TOKENS + countTokens(json.slice(safeCut(json, start), safeCut(json, start + SLICE_CHARS)));
  }
  return tokens;
}

/** Only parts can be attachments: an object of the same shape inside a tool's JSON reaches the model as text. */
function attachmentsOf(parts: unknown): unknown[] {
  if (!Array.isArray(parts)) return [];
  return parts.filter(isRecord).flatMap((part) => {
    if (isMedia(part)) return [part];
    const { content, output } = part;
    const tool = part[toolField(part) ?? ""];
    if (isRecord(tool)) return attachmentsOf(tool.content ?? tool.parts);
    return attachmentsOf(isRecord(output) && output.type === "content" ? output.value : content);
  });
}

/**
 * What a message costs in a prompt. Its whole JSON is counted, which is more than any provider's framing. No estimate
 * from characters holds for every text, so the estimate is raised to the real count wherever it falls short.
 */
export function messageTokens(body: MessageBody, settings: CompactionSettings): number {
  const attachments = new Set(attachmentsOf(isItem(body) ? [body.output].flat() : partsOf(body)));
  const json = JSON.stringify(body, attachments.size ? (_, value) => (attachments.has(value) ? 0 : value) : undefined);
  const fixed = attachments.size * ATTACHMENT_TOKENS + SEPARATOR_TOKENS;
  const estimate = estimateTokens(json);
  // It will never be found to fit, so the tokenizer is spared its megabytes.
  if (estimate > 2 * settings.maxContextWindow) return fixed + estimate;
  const exact = countInSlices(json);
  return fixed + (settings.enableTokenCounting ? exact : Math.max(exact, estimate));
}
