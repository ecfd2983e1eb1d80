import { inflateSync } from "node:zlib";
import { estimateTokens } from "@/contract/estimate-tokens";
import { type Inflate, splitAttachments } from "@/contract/messages/attachment-tokens";
import type { MessageBody } from "@/contract/messages/pieces";
import type { CompactionSettings } from "@/contract/settings/compaction";
import { safeCut } from "@/contract/text";
import { countTokens } from "@/models/tokens";

/** The most that one message's PDFs are decompressed to, and in how many pieces, so that counting stays quick. */
const MOST_INFLATED = { bytes: 32 * 1024 * 1024, streams: 2000 };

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

function boundedInflate(): Inflate {
  const left = { ...MOST_INFLATED };
  return (bytes) => {
    if (left.streams-- <= 0) return null;
    try {
      const inflated = inflateSync(Buffer.from(bytes, "latin1"), { maxOutputLength: left.bytes });
      left.bytes -= inflated.length;
      return inflated.toString("latin1");
    } catch {
      // It is encrypted, damaged or too large.
      left.streams = 0;
      return null;
    }
  };
}

/**
 * What a message costs in a prompt. Its whole JSON is counted, which is more than any provider's framing. No estimate
 * from characters holds for every text, so the estimate is raised to the real count wherever it falls short.
 */
export function messageTokens(body: MessageBody, settings: CompactionSettings): number {
  const { json, tokens } = splitAttachments(body, boundedInflate());
  const fixed = tokens + SEPARATOR_TOKENS;
  const estimate = estimateTokens(json);
  // It will never be found to fit, so the tokenizer is spared its megabytes.
  if (estimate > 2 * settings.maxContextWindow) return fixed + estimate;
  const exact = countInSlices(json);
  return fixed + (settings.enableTokenCounting ? exact : Math.max(exact, estimate));
}
