import { eq, inArray, sql } from "drizzle-orm";
import type { DeletedThread } from "@/contract/history";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { wakeNextEpisode } from "@/memory/episodes/queue";
import { discardExtractions } from "@/memory/episodes/rebuild-summaries";
import { currentThread, findThread } from "@/memory/log/find-thread";
import { keepOutOfImports } from "@/memory/log/receipts";
import { eraseQueries } from "./erase-queries";
import { forgetTellings } from "./forget-tellings";

/** Deletes a thread with its messages, checkpoints, episodes and quotes, and the facts that rested on it alone. */
export async function deleteThread(ctx: Context, threadId: string): Promise<DeletedThread> {
  const { dataset } = await findThread(ctx, threadId);
  await changeDataset(ctx, dataset.id, async (change) => {
    await currentThread(change, threadId);
    const said = subquery.select({ id: messages.id }).from(messages).where(eq(messages.threadId, threadId));
    // A telling whose message has expired is tied to the thread only by its episode.
    const covered = subquery.select({ id: episodes.id }).from(episodes).where(eq(episodes.threadId, threadId));
    await forgetTellings(
      change,
      sql`(${inArray(tellings.messageId, said)} or ${inArray(tellings.episodeId, covered)})`,
    );
    await eraseQueries(change, { messages: eq(messages.threadId, threadId), threadId });
    await keepOutOfImports(change, eq(messages.threadId, threadId));
    await change.tx.delete(threads).where(eq(threads.id, threadId));
    await discardExtractions(change);
    await wakeNextEpisode(change);
  });
  return { threadId, deleted: true };
}
