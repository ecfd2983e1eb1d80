import { and, eq, gt, lte, max, sql } from "drizzle-orm";
import { facts } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import { changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Due, Services } from "@/memory/core/context";
import { loadWithheld } from "@/memory/log/remembered-text";
import { rewritePassages } from "./index-passages";

// Threads of the first stored format have no passages for the assistant's messages. This job writes them.

const MESSAGES_PER_STEP = 200;

export function datasetsWithUnquotedReplies({ db }: Services, limit: number): Promise<Due[]> {
  return db
    .selectDistinct({ id: threads.datasetId })
    .from(threads)
    .where(gt(threads.unquotedSequence, sql`0`))
    .limit(limit);
}

type Outline = Pick<typeof messages.$inferSelect, "id" | "sequence" | "role" | "isHuman" | "recordedAt">;

/**
 * The replies that are safe to quote. Format 1 did not withhold a reply when what it answered was deleted. So a reply
 * is quoted only if every message back to the last human one is still there, and that one has lost no words. A reply
 * from before a fact's deletion might repeat the fact, which can no longer be checked, so it is never quoted.
 */
function safeReplies(outline: Outline[], withheld: Map<string, unknown>, lastDeletion?: Date | null): string[] {
  let isSafe = true;
  return outline.flatMap(({ id, sequence, role, isHuman, recordedAt }, index) => {
    if (sequence !== (outline[index - 1]?.sequence ?? 0) + 1) isSafe = false;
    if (isHuman) isSafe = !withheld.has(id);
    const mayRepeat = lastDeletion && recordedAt <= lastDeletion;
    return role === "assistant" && isSafe && !mayRepeat ? [id] : [];
  });
}

/** Quotes some of a dataset's stored replies, the newest first. Says whether there may be more. */
export async function quoteStoredReplies(services: Services, datasetId: string): Promise<boolean> {
  const more = changeDataset(services, datasetId, async (change) => {
    const { tx } = change;
    const waiting = await tx
      .select({ id: threads.id, last: threads.unquotedSequence })
      .from(threads)
      .where(and(eq(threads.datasetId, datasetId), gt(threads.unquotedSequence, sql`0`)))
      .orderBy(sql`${threads.id} desc`)
      .limit(MESSAGES_PER_STEP);
    const [deleted] = await tx
      .select({ at: max(facts.deletedAt) })
      .from(facts)
      .where(eq(facts.datasetId, datasetId));
    let room = MESSAGES_PER_STEP;
    for (const thread of waiting) {
      if (room <= 0) break;
      const { id, sequence, role, isHuman, recordedAt } = messages;
      const outline = await tx
        .select({ id, sequence, role, isHuman, recordedAt })
        .from(messages)
        .where(and(eq(messages.threadId, thread.id), lte(sequence, thread.last)))
        .orderBy(sequence);
      const rest = Math.max(0, thread.last - room);
      const taken = new Set(outline.filter((row) => row.sequence > rest).map((row) => row.id));
      const humanIds = outline.filter((row) => row.isHuman).map((row) => row.id);
      const safe = safeReplies(outline, await loadWithheld(tx, humanIds), deleted?.at);
      const replies = safe.filter((reply) => taken.has(reply));
      await rewritePassages(change, replies);
      await tx.update(threads).set({ unquotedSequence: rest }).where(eq(threads.id, thread.id));
      room -= thread.last - rest;
    }
    return waiting.length > 0;
  });
  return (await unlessForgotten(more)) ?? false;
}
