import { piecesOf } from "@/contract/messages/pieces";
import { isHuman } from "@/contract/messages/spoken-text";
import type { Queryable } from "@/db/database";
import type { FoundThread } from "@/memory/log/find-thread";
import { exchangesOf } from "./exchanges";
import { groupsOf, type Layout } from "./lay-out";
import { loadHumanMessage, loadSystemMessages, loadTail } from "./load-messages";
import { tokensOf, withoutResults } from "./window";

/** Read with the first page, since a tail often starts with a result or holds system messages. */
const SPARE_MESSAGES = 4;

export interface Recent extends Layout {
  truncated: boolean;
  tailStart: number;
}

/** The prompt of a thread that is not compacted: its system messages, and its last messages with their calls. */
export async function recentMessages(db: Queryable, found: FoundThread, messageLimit: number): Promise<Recent> {
  const { thread, settings } = found;
  const [system, loaded] = await Promise.all([
    loadSystemMessages(db, found),
    loadTail(db, found, {
      firstSpan: messageLimit + SPARE_MESSAGES,
      neededFrom: (newest) => newest.at(-messageLimit)?.sequence,
    }),
  ]);
  const tailStart = loaded.at(-messageLimit)?.sequence ?? 1;
  const all = exchangesOf(loaded);
  const exchanges = all.filter((exchange) => exchange.last >= tailStart);
  const groups = groupsOf(loaded, settings.compaction, exchanges);
  const tail = groups.flatMap((group) => group.bodies);

  // Gemini refuses a call that follows no user turn, and a model at work needs its task.
  const opensWithCall = tail[0] !== undefined && piecesOf(tail[0]).some((piece) => piece.kind === "call");
  const task = opensWithCall && !tail.some(isHuman) ? await loadHumanMessage(db, found, "desc", tailStart) : undefined;
  const head = [...system, withoutResults(task, settings.compaction)].filter((message) => message !== undefined);

  const leftOut = all.filter((exchange) => exchange.last < tailStart && exchange.first !== task?.sequence);
  return {
    messages: [...head.map((message) => message.body), ...tail],
    tokens: tokensOf(head) + tokensOf(groups),
    references: [],
    groups,
    truncated: leftOut.length > 0 || loaded.length < thread.tailMessages,
    tailStart,
  };
}
