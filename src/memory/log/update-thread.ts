import { eq } from "drizzle-orm";
import type { Thread, UpdateThreadInput } from "@/contract/threads";
import { threads } from "@/db/schema/threads";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { currentThread, findThread } from "./find-thread";
import { toThread } from "./get-thread";

export async function updateThread(ctx: Context, input: UpdateThreadInput): Promise<Thread> {
  const found = await findThread(ctx, input.threadId);
  return changeDataset(ctx, found.dataset.id, async (change) => {
    const thread = await currentThread(change, input.threadId);
    const metadata = { ...thread.metadata, ...input.metadata };
    await change.tx.update(threads).set({ metadata }).where(eq(threads.id, thread.id));
    return toThread({ ...found, thread: { ...thread, metadata } });
  });
}
