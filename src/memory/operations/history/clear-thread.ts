import { eq } from "drizzle-orm";
import type { ClearedThread } from "@/contract/history";
import { messages } from "@/db/schema/threads";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { retireMessages } from "@/memory/erasure/remove-messages";
import { currentThread, findThread } from "@/memory/log/find-thread";
import { leaveMessages } from "./branches";

/** Makes the history an empty one. Long-term memory keeps what was said, which system messages are no part of. */
export async function clearThread(ctx: Context, threadId: string): Promise<ClearedThread> {
  const { dataset } = await findThread(ctx, threadId);
  return changeDataset(ctx, dataset.id, async (change) => {
    const { messageCount } = await currentThread(change, threadId);
    await retireMessages(change, threadId, eq(messages.role, "system"));
    await leaveMessages(change, threadId, undefined);
    return { threadId, cleared: messageCount };
  });
}
