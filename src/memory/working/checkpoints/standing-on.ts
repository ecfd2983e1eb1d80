import { gt, ne, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { messages, threads } from "@/db/schema/threads";
import { liveMessages } from "@/memory/log/live-messages";

/** The columns of a thread whose prompt starts anew from `checkpoint`, with `headTokens` ahead of the tail. */
export function standingOn(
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
