import { gt, lt } from "drizzle-orm";
import type { ListMessagesInput, MessagePage } from "@/contract/messages/message";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findThread } from "./find-thread";
import { liveMessages } from "./live-messages";
import { readMessages } from "./read-messages";

/** A lone cursor gives the page next to it, in either order, so that paging from it skips nothing. */
function direction({ before, after, order }: ListMessagesInput): "asc" | "desc" {
  if ((before === undefined) === (after === undefined)) return order;
  return before === undefined ? "asc" : "desc";
}

export async function listMessages(ctx: Context, input: ListMessagesInput): Promise<MessagePage> {
  const { threadId, before, after, limit } = input;
  const { thread } = await findThread(ctx, threadId);
  const where = liveMessages(
    threadId,
    before === undefined ? undefined : lt(messages.sequence, before),
    after === undefined ? undefined : gt(messages.sequence, after),
  );
  const order = direction(input);
  const found = await readMessages(ctx.db, { where, order, limit: limit + 1 });
  const page = found.slice(0, limit);
  return {
    messages: order === input.order ? page : page.reverse(),
    total: thread.messageCount,
    hasMore: found.length > limit,
  };
}
