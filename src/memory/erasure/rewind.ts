import { gt, type SQL } from "drizzle-orm";
import type { RewindInput, Rewound } from "@/contract/history";
import { isAnyOf } from "@/db/many";
import { passages } from "@/db/schema/passages";
import { messages } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { rebuildSummaries } from "@/memory/episodes/rebuild-summaries";
import { withdrawMessages } from "@/memory/facts/correct/withdraw";
import { findThread } from "@/memory/log/find-thread";
import { liveMessages } from "@/memory/log/live-messages";
import { keepOutOfImports } from "@/memory/log/receipts";
import { settleThread } from "./settle-thread";

/** Takes messages out of the conversation and out of long-term memory. The log keeps them. Returns how many. */
export async function retireMessages(change: Change, threadId: string, which: SQL | undefined): Promise<number> {
  const retired = await change.tx
    .update(messages)
    .set({ retiredAt: change.at })
    .where(liveMessages(threadId, which))
    .returning({ id: messages.id, sequence: messages.sequence, role: messages.role });
  if (retired.length === 0) return 0;
  const ids = retired.map(({ id }) => id);
  // No summary reads a system message, and some apps change theirs at every turn.
  const summarised = retired.filter(({ role }) => role !== "system").map(({ id }) => id);

  await keepOutOfImports(change, isAnyOf(messages.id, summarised));
  await change.tx.delete(passages).where(isAnyOf(passages.messageId, ids));
  await withdrawMessages(change, ids);
  await rebuildSummaries(change, summarised);
  await settleThread(change, threadId, retired);
  return retired.length;
}

export async function rewind(ctx: Context, { threadId, toSequence }: RewindInput): Promise<Rewound> {
  const { dataset } = await findThread(ctx, threadId);
  const isLater = gt(messages.sequence, toSequence);
  const retired = await changeDataset(ctx, dataset.id, (change) => retireMessages(change, threadId, isLater));
  return { threadId, retired };
}
