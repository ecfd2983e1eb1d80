import { eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { safeCut } from "@/contract/text";
import type { Chunk, ReadReferenceInput } from "@/contract/working-memory";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findThread } from "@/memory/log/find-thread";
import { liveMessages } from "@/memory/log/live-messages";
import { parseRef, referredText } from "./ref";

/** No chunk splits a character, so one may be a unit shorter than `limit`, or be a single character of two units. */
function chunkOf(text: string, offset: number, limit: number): Chunk {
  const start = safeCut(text, offset);
  const cut = safeCut(text, start + limit);
  const end = cut > start ? cut : start + 2;
  return { text: text.slice(start, end), nextOffset: end < text.length ? end : null, totalChars: text.length };
}

export async function readReference(ctx: Context, input: ReadReferenceInput): Promise<Chunk> {
  const { settings } = await findThread(ctx, input.threadId);
  const ref = parseRef(input.ref);
  const [message] = await ctx.db
    .select({ body: messages.body })
    .from(messages)
    .where(liveMessages(input.threadId, eq(messages.sequence, ref.sequence)));
  const text = message && referredText(message.body, ref);
  if (text === undefined)
    throw new SodaError("not_found", `This thread has no ${input.ref}. Find it with searchThread.`);
  if (input.offset > text.length) {
    throw new SodaError("invalid", `The offset is past the end of ${input.ref}, which has ${text.length} characters.`);
  }
  return chunkOf(text, input.offset, Math.min(input.limit ?? Infinity, settings.compaction.viewInlineChars));
}
