import { or, type SQL, sql } from "drizzle-orm";
import { piecesOf } from "@/contract/messages/pieces";
import { safeCut } from "@/contract/text";
import { isReadBackTool, type SearchThreadInput, type ThreadHits } from "@/contract/working-memory";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findThread } from "@/memory/log/find-thread";
import { liveMessages } from "@/memory/log/live-messages";
import { bodiesOf } from "@/memory/log/pages";
import { pieceRef } from "./ref";

const MOST_HITS = 50;

/** Room for the JSON around the hits. */
const ENVELOPE_CHARS = 64;

/**
 * Lets Postgres skip the messages that cannot match. They are stored as JSON, in which a string's text is escaped and a
 * tool's JSON output is not. Parts are joined by line breaks, so only a stretch without one is sure to be in one place.
 */
function mayHold(q: string): SQL | undefined {
  const stretch = q.split(/[\n\0\p{Surrogate}]/u).reduce((a, b) => (b.length > a.length ? b : a));
  const spellings = new Set([stretch, JSON.stringify(stretch).slice(1, -1)]);
  return or(...[...spellings].map((spelling) => sql`strpos(${messages.body}, ${spelling}) > 0`));
}

/** The stretch of `chars` characters, or the match alone if that is longer, that has the match in its middle. */
function around(text: string, offset: number, length: number, chars: number): { start: number; end: number } {
  const size = Math.max(chars, length);
  const start = Math.max(0, Math.min(offset - Math.floor((size - length) / 2), text.length - size));
  const splitsCharacter = safeCut(text, start) !== start;
  return { start: splitsCharacter && start < offset ? start + 1 : start, end: safeCut(text, start + size) };
}

/** Finds literal text, oldest first. A page of hits is no longer than a chunk, so a prompt can show it whole. */
export async function searchThread(ctx: Context, { threadId, q, cursor }: SearchThreadInput): Promise<ThreadHits> {
  const { thread, settings } = await findThread(ctx, threadId);
  const { maxDefaultWindow, viewInlineChars } = settings.compaction;
  const [first = 1, firstPiece = 0, firstOffset = 0] = cursor?.split("-").map(Number) ?? [];
  const hits: ThreadHits["hits"] = [];
  let chars = ENVELOPE_CHARS;

  const walk = { low: first, high: thread.lastSequence };
  for await (const { sequence, body } of bodiesOf(ctx.db, walk, liveMessages(threadId, mayHold(q)))) {
    const pieces = piecesOf(body);
    for (const [index, { text, link }] of pieces.entries()) {
      // A search would otherwise find itself.
      if (isReadBackTool(link?.toolName) || (sequence === first && index < firstPiece)) continue;
      let offset = text.indexOf(q, sequence === first && index === firstPiece ? firstOffset : 0);
      while (offset !== -1) {
        const { start, end } = around(text, offset, q.length, Math.min(maxDefaultWindow, viewInlineChars));
        const hit = { ref: pieceRef(sequence, pieces, index), offset, text: text.slice(start, end) };
        chars += JSON.stringify(hit).length + 1;
        const isFull = hits.length === MOST_HITS || (hits.length > 0 && chars > viewInlineChars);
        if (isFull) return { hits, nextCursor: `${sequence}-${index}-${offset}` };
        hits.push(hit);
        offset = text.indexOf(q, offset + q.length);
      }
    }
  }
  return { hits, nextCursor: null };
}
