import { eq } from "drizzle-orm";
import { newFact } from "@/contract/fact-writes";
import { recallInput } from "@/contract/recall";
import { DAY_MS, formatDay } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { tellings } from "@/db/schema/facts";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { endThread } from "@/memory/episodes/end-thread";
import { stamp } from "@/memory/episodes/queue";
import { addFacts } from "@/memory/facts/add-facts";
import type { FoundThread } from "@/memory/log/find-thread";
import { putNote } from "@/memory/notes/put-note";
import { appendMessages } from "@/memory/operations/threads/add-messages";
import { openThread } from "@/memory/operations/threads/create-thread";
import { recall } from "@/memory/recall/recall";
import { preparePrompt } from "@/memory/working/prepare";
import { agentRun, type Conversation, conversations, notes, questions } from "./story";

const DATASET = "sample-user";
const TAGS = ["sample"];

/** The summary is part of the sample, so the episode has no steps and no model is called. */
async function addEpisode(ctx: Context, found: FoundThread, summary: string, messageIds: string[]): Promise<void> {
  const threadId = found.thread.id;
  await endThread(ctx, { threadId, wait: false, timeoutMs: 0 });
  await changeDataset(ctx, found.dataset.id, async (change) => {
    const completed = { status: "completed", step: null, dueAt: null, learnt: true } as const;
    const [episode] = await change.tx
      .update(episodes)
      .set({ ...completed, ...stamp(change), summary, processingCompletedAt: change.at })
      .where(eq(episodes.threadId, threadId))
      .returning({ id: episodes.id });
    const episodeId = episode?.id ?? null;
    await change.tx.update(tellings).set({ episodeId }).where(isAnyOf(tellings.messageId, messageIds));
  });
}

/** Writes a conversation on a clock that is set back to its day, so that `asOf` has a past to show. */
async function addConversation(today: Context, { key, days, exchanges, summary }: Conversation): Promise<void> {
  const start = today.now().getTime();
  const dayAt = (offset?: number): string | undefined =>
    offset === undefined ? undefined : formatDay(start + offset * DAY_MS);
  const ctx = { ...today, now: () => new Date(start + days * DAY_MS) };
  const sent = exchanges.flatMap(([said, reply]) => [
    { role: "user" as const, content: said },
    { role: "assistant" as const, content: reply },
  ]);
  const { found, messages } = await appendMessages(
    ctx,
    await openThread(ctx, { dataset: DATASET, key, tags: TAGS }),
    sent,
  );
  const facts = exchanges.flatMap(([, , stated = []], index) =>
    stated.map(({ fromDays, untilDays, ...fact }) =>
      newFact.parse({
        ...fact,
        validAt: dayAt(fromDays),
        validUntil: dayAt(untilDays),
        sources: [messages[2 * index]],
      }),
    ),
  );
  await addFacts(ctx, { dataset: DATASET, facts });
  const messageIds = messages.map(({ messageId }) => messageId);
  if (summary) await addEpisode(ctx, found, summary, messageIds);
}

async function addAgentRun(ctx: Context): Promise<void> {
  const shares = { compactionTargetPercentage: 0.7, compactionSummaryPercentage: 0.45 };
  const settings = { compaction: { enabled: true, maxContextWindow: 1600, ...shares }, episodic: { enabled: false } };
  const thread = await openThread(ctx, { dataset: DATASET, key: "charger-agent", tags: TAGS, settings });
  const { found } = await appendMessages(ctx, thread, agentRun);
  await preparePrompt(ctx, found, { messageLimit: agentRun.length });
}

/** Adds an invented user unless the project has them, and recalls for them so that the log has something to show. */
export async function addSampleData(ctx: Context): Promise<{ dataset: string }> {
  if (await findDataset(ctx, DATASET)) return { dataset: DATASET };
  await ctx.db.transaction(async (tx: Queryable) => {
    // The transaction stands in for the pool, so that each write is a savepoint and the sample comes whole or not at all.
    const inside = { ...ctx, db: tx, wake: () => {} };
    for (const conversation of conversations) await addConversation(inside, conversation);
    await addAgentRun(inside);
    for (const note of notes) await putNote(inside, { ...note, dataset: DATASET });
  });
  ctx.wake({ kind: "embeddings" });
  for (const query of questions) await recall(ctx, recallInput.parse({ dataset: DATASET, query }));
  return { dataset: DATASET };
}
