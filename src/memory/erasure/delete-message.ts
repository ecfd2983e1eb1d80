import { and, eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { DeletedMessage, MessageRef } from "@/contract/history";
import { messages } from "@/db/schema/threads";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findThread } from "@/memory/log/find-thread";
import { deleteMessages } from "./delete-messages";

/** Deletes a message, retired or not, and what rested on it alone. */
export async function deleteMessage(ctx: Context, { threadId, messageId }: MessageRef): Promise<DeletedMessage> {
  const { dataset } = await findThread(ctx, threadId);
  await changeDataset(ctx, dataset.id, async (change) => {
    const inThread = await change.tx.$count(messages, and(eq(messages.id, messageId), eq(messages.threadId, threadId)));
    if (inThread === 0) throw new SodaError("not_found", `No message ${messageId} in this thread. Check both ids.`);
    await deleteMessages(change, [messageId]);
  });
  return { messageId, deleted: true };
}
