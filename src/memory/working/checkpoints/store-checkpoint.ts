import { and, eq, gt, ne, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { checkpoints } from "@/db/schema/checkpoints";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { ThreadRow } from "@/memory/log/find-thread";
import { liveMessages } from "@/memory/log/live-messages";
import { tokensOf } from "../prompt/window";
import type { CutWindow } from "./apply-cut";

/** The columns of a thread whose prompt starts anew from `checkpoint`, with `headTokens` ahead of the tail. */
export function columnsAfter(
  threadId: string,
  checkpoint: { toSequence: number } | null,
  headTokens: number,
): PgUpdateSetSource<typeof threads> {
  const compactedSequence = checkpoint?.toSequence ?? 0;
  const inTail = liveMessages(threadId, gt(messages.sequence, compactedSequence), ne(messages.role, "system"));
  return {
    compactedSequence,
    compactionVersion: sql`${threads.compactionVersion} + 1`,
    tailMessages: sql`(select count(*) from ${messages} where ${inTail})`,
    promptTokens: sql`(select coalesce(sum(${messages.shownTokens}), 0) + ${headTokens}::int from ${messages} where ${inTail})`,
  };
}

export interface StoredCheckpoint {
  id: string;
  thread: ThreadRow;
}

/** Null, with nothing written, if the thread got another checkpoint or lost a message since the window was read. */
export async function storeCheckpoint(
  { tx, at }: Change,
  window: CutWindow,
  { inBackground = true } = {},
): Promise<StoredCheckpoint | null> {
  const { checkpoint, system, kept } = window;
  const { id: threadId, compactionVersion } = window.found.thread;
  const headTokens = tokensOf(system) + checkpoint.tokens + (kept?.tokens ?? 0);
  // A model may be writing the next message from the old prompt at this moment.
  const promptChangedSequence = sql`${threads.lastSequence} + ${Number(inBackground)}::int`;
  const [thread] = await tx
    .update(threads)
    .set({ ...columnsAfter(threadId, checkpoint, headTokens), compactedAt: at, promptChangedSequence })
    .where(and(eq(threads.id, threadId), eq(threads.compactionVersion, compactionVersion)))
    .returning();
  if (!thread) return null;
  const [stored] = await tx
    .insert(checkpoints)
    .values({ ...checkpoint, threadId, createdAt: at })
    .onConflictDoUpdate({ target: [checkpoints.threadId, checkpoints.toSequence], set: checkpoint })
    .returning({ id: checkpoints.id });
  return stored ? { id: stored.id, thread } : null;
}
