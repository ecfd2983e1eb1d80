import { and, eq } from "drizzle-orm";
import { checkpoints } from "@/db/schema/checkpoints";
import { threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { ThreadRow } from "@/memory/log/find-thread";
import { tokensOf } from "../prompt/window";
import type { CutWindow } from "./apply-cut";
import { standingOn } from "./standing-on";

export interface StoredCheckpoint {
  id: string;
  thread: ThreadRow;
}

/** Null, with nothing written, if the thread got another checkpoint or lost a message since the window was read. */
export async function storeCheckpoint({ tx, at }: Change, window: CutWindow): Promise<StoredCheckpoint | null> {
  const { checkpoint, system, kept } = window;
  const { id: threadId, compactionVersion } = window.found.thread;
  const headTokens = tokensOf(system) + checkpoint.tokens + (kept?.tokens ?? 0);
  const [thread] = await tx
    .update(threads)
    .set({ ...standingOn(threadId, checkpoint, headTokens), compactedAt: at })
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
