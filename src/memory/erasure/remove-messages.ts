import { and, eq, gt, isNull, type SQL } from "drizzle-orm";
import type { DeletedEpisode, DeleteEpisodeInput } from "@/contract/episodes";
import type { Erased } from "@/contract/erasure";
import { SodaError } from "@/contract/errors";
import type {
  DeletedMessage,
  DeletedThread,
  DeleteMessageInput,
  DeleteThreadInput,
  RewindInput,
  Rewound,
} from "@/contract/history";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { tellings } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findEpisode } from "@/memory/episodes/find-episode";
import { findThread, threadWasDeleted } from "@/memory/log/find-thread";
import { applyPlan, erase } from "./apply-plan";
import { findEchoes } from "./echoes";
import {
  idsOf,
  type MessageStretch,
  messagesWhere,
  type Plan,
  planOf,
  withMessages,
  withTellings,
  withThreads,
} from "./plan";
import { stillStored } from "./search-messages";

/**
 * Erases by a plan for one thread, and checks under the lock that the thread is still there.
 *
 * @param deleted Picks the messages whose echoes in later replies are passed to `makePlan`.
 */
async function eraseInThread(
  ctx: Context,
  { threadId, dryRun }: DeleteThreadInput,
  makePlan: (db: Queryable, datasetId: string, echoes: MessageStretch[]) => Promise<Plan>,
  deleted?: SQL,
): Promise<Erased> {
  const datasetId = (await findThread(ctx, threadId)).dataset.id;
  // Every later reply is searched, so that is done ahead of the lock.
  const echoes = deleted ? await findEchoes(ctx.db, datasetId, and(eq(messages.threadId, threadId), deleted)) : [];
  return erase(ctx, { datasetId, dryRun }, async (db) => {
    const isThere = await db.$count(threads, and(eq(threads.id, threadId), eq(threads.datasetId, datasetId)));
    if (!isThere) threadWasDeleted();
    return makePlan(db, datasetId, await stillStored(db, echoes));
  });
}

/** Deletes a message, retired or not, and what rested on it alone. */
export async function deleteMessage(ctx: Context, input: DeleteMessageInput): Promise<DeletedMessage> {
  const { threadId, messageId, dryRun } = input;
  const isChosen = eq(messages.id, messageId);
  async function makePlan(db: Queryable, datasetId: string, sentences: MessageStretch[]): Promise<Plan> {
    const inThread = await db.$count(messages, and(isChosen, eq(messages.threadId, threadId)));
    if (inThread === 0) throw new SodaError("not_found", `No message ${messageId} in this thread. Check both ids.`);
    return withMessages(db, planOf("delete", datasetId, { sentences }), [messageId]);
  }
  return { messageId, deleted: !dryRun, erased: await eraseInThread(ctx, input, makePlan, isChosen) };
}

/** Deletes a thread with its messages, checkpoints, episodes and quotes, and the facts that rested on it alone. */
export async function deleteThread(ctx: Context, input: DeleteThreadInput): Promise<DeletedThread> {
  const { threadId, dryRun } = input;
  const makePlan = (db: Queryable, datasetId: string, sentences: MessageStretch[]): Promise<Plan> =>
    withThreads(db, planOf("delete", datasetId, { sentences }), [threadId]);
  const erased = await eraseInThread(ctx, input, makePlan, eq(messages.threadId, threadId));
  return { threadId, deleted: !dryRun, erased };
}

/** Deletes the summary. Its messages and facts stay. */
export async function deleteEpisode(ctx: Context, { episodeId, dryRun }: DeleteEpisodeInput): Promise<DeletedEpisode> {
  const { datasetId } = (await findEpisode(ctx, episodeId)).row;
  const erased = await erase(ctx, { datasetId, dryRun }, async (db) => {
    await findEpisode(ctx, episodeId, db);
    return planOf("delete", datasetId, { episodeIds: [episodeId] });
  });
  return { episodeId, deleted: !dryRun, erased };
}

async function planRetirement(db: Queryable, datasetId: string, threadId: string, which?: SQL): Promise<Plan> {
  const retired = await messagesWhere(db, and(eq(messages.threadId, threadId), isNull(messages.retiredAt), which));
  const plan = planOf("retire", datasetId, { messages: retired });
  return retired.length > 0 ? withTellings(db, plan, isAnyOf(tellings.messageId, idsOf(retired))) : plan;
}

/** Takes messages out of the conversation and out of long-term memory. The log keeps them. Returns how many. */
export async function retireMessages(change: Change, threadId: string, which: SQL | undefined): Promise<number> {
  const plan = await planRetirement(change.tx, change.datasetId, threadId, which);
  await applyPlan(change, plan);
  return plan.messages.length;
}

export async function rewind(ctx: Context, input: RewindInput): Promise<Rewound> {
  const { threadId, toSequence } = input;
  const isLater = gt(messages.sequence, toSequence);
  const erased = await eraseInThread(ctx, input, (db, datasetId) => planRetirement(db, datasetId, threadId, isLater));
  return { threadId, retired: erased.counts.messages, erased };
}
