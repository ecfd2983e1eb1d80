import { gte, ne, sql } from "drizzle-orm";
import type { FinishedTurn, FinishTurnInput } from "@/contract/history";
import type { Queryable } from "@/db/database";
import { preparedOnce } from "@/db/prepared";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { type FoundThread, findThread } from "@/memory/log/find-thread";
import { liveMessages } from "@/memory/log/live-messages";
import { appendIf } from "../threads/add-messages";
import { isRewording } from "./branches";

/** How many messages from a position on are looked through for an edit of it, or a reply to it. */
const LATER_READ = 20;

const fromPosition = preparedOnce((db) => {
  const isLater = gte(messages.sequence, sql.placeholder("position"));
  return db
    .select({ sequence: messages.sequence, follows: messages.follows, isHuman: messages.isHuman, body: messages.body })
    .from(messages)
    .where(liveMessages(sql.placeholder("threadId"), isLater, ne(messages.role, "system")))
    .orderBy(messages.sequence)
    .limit(LATER_READ)
    .prepare("messages_from_position");
});

/** A reply is too late once its message was deleted, edited or answered. A call on the side does not make it so. */
async function awaitsReply(db: Queryable, threadId: string, position: number): Promise<boolean> {
  const [asked, ...later] = await fromPosition(db).execute({ threadId, position });
  if (asked?.sequence !== position) return false;
  return !later.some(({ sequence, follows, isHuman, body }) =>
    isHuman ? isRewording(asked.body, body) : (follows ?? sequence - 1) === position,
  );
}

/** Stores a reply where `startTurn` left off. It creates no thread or dataset, and replaces nothing. */
export async function finishTurn(ctx: Context, input: FinishTurnInput, read?: FoundThread): Promise<FinishedTurn> {
  const { threadId, position, digest, deletedTexts = [], deletedIndexes = [] } = input;
  // Soda keeps no deleted words. Without their places in the history, the next turn must send all of it.
  const isNoted = digest !== undefined && (deletedTexts.length === 0 || deletedIndexes.length > 0);
  const options = { follows: position, deletedTexts, history: isNoted ? { digest, deletedIndexes } : undefined };
  const target = read ?? (await findThread(ctx, threadId));
  const appended = await appendIf(ctx, target, input.messages, options, (db) => awaitsReply(db, threadId, position));
  return { position: appended && (appended.messages.at(-1)?.sequenceNumber ?? position) };
}
