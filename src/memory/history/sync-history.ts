import { and, gt, inArray, ne, or } from "drizzle-orm";
import type { HistoryOptions } from "@/contract/history";
import type { NewMessage } from "@/contract/messages/message";
import { messages } from "@/db/schema/threads";
import type { Context } from "../context";
import { changeDataset } from "../datasets/change-dataset";
import type { FoundThread } from "../working/find-thread";
import { type Appended, appendInChange } from "../working/messages/add-messages";
import { alignHistory } from "./align-history";
import { likenessOf } from "./likeness";
import { loadEnds, loadSystemMessages } from "./load-ends";
import { retireMessages } from "./rewind";

/**
 * Brings a thread into line with the app's history, in one transaction. System messages have no position, since apps
 * put them ahead of whatever they send: a history with a new one replaces those that it no longer holds.
 */
export function syncHistory(
  ctx: Context,
  found: FoundThread,
  input: HistoryOptions & { messages: NewMessage[] },
): Promise<Appended> {
  const threadId = found.thread.id;
  const history = input.messages.map((message) => ({ message, id: message.id ?? null, likeness: likenessOf(message) }));
  const spoken = history.filter(({ message }) => message.role !== "system");
  const system = history.filter(({ message }) => message.role === "system");

  return changeDataset(ctx, found.dataset.id, async (change) => {
    const [ends, standing] = await Promise.all([
      loadEnds(change.tx, threadId, spoken.length),
      system.length > 0 ? loadSystemMessages(change.tx, threadId) : [],
    ]);
    const { newFrom, retireAfter } = alignHistory(spoken, ends, input);
    const newSystem = system.filter((sent) => !standing.some(({ likeness }) => likeness === sent.likeness));
    const dropped = standing.filter((stored) => !system.some(({ likeness }) => likeness === stored.likeness));
    const replaced = newSystem.length > 0 ? dropped.map(({ sequence }) => sequence) : [];

    const leaving = or(
      retireAfter === null ? undefined : and(gt(messages.sequence, retireAfter), ne(messages.role, "system")),
      replaced.length === 0 ? undefined : inArray(messages.sequence, replaced),
    );
    if (leaving) await retireMessages(change, threadId, leaving);
    const fresh = new Set([...newSystem, ...spoken.slice(newFrom)]);
    const appended = history.filter((sent) => fresh.has(sent)).map(({ message }) => message);
    return appendInChange(change, found, appended);
  });
}
