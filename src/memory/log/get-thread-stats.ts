import { count, max, min, type SQL, sql } from "drizzle-orm";
import type { ThreadStats } from "@/contract/threads";
import { messages } from "@/db/schema/threads";
import type { Context } from "@/memory/core/context";
import { findThread } from "./find-thread";
import { liveMessages } from "./live-messages";

const input = sql`coalesce((${messages.tokens} ->> 'input')::float8, 0)`;
const output = sql`coalesce((${messages.tokens} ->> 'output')::float8, 0)`;
const total = sql`coalesce((${messages.tokens} ->> 'total')::float8, ${input} + ${output})`;

function sum(amount: SQL): SQL<number> {
  return sql`sum(${amount})`.mapWith(Number);
}

export async function getThreadStats(ctx: Context, threadId: string): Promise<ThreadStats> {
  const { thread } = await findThread(ctx, threadId);
  const [totals] = await ctx.db
    .select({
      withTokens: count(messages.tokens),
      usage: { totalInput: sum(input), totalOutput: sum(output), totalTokens: sum(total) },
      first: min(messages.createdAt),
      last: max(messages.createdAt),
    })
    .from(messages)
    .where(liveMessages(threadId));
  const ms = Number(totals?.last) - Number(totals?.first);
  return {
    threadId: thread.id,
    messageCount: thread.messageCount,
    tokenUsage: totals?.withTokens
      ? { ...totals.usage, averagePerMessage: Math.round(totals.usage.totalTokens / totals.withTokens) }
      : null,
    sessionDuration: thread.messageCount < 2 ? null : { ms, seconds: Math.round(ms / 1000) },
    createdAt: thread.createdAt.toISOString(),
    lastActivityAt: thread.lastActivityAt.toISOString(),
  };
}
