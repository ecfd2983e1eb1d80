import { limits } from "@/contract/limits";
import { roleOf } from "@/contract/messages/pieces";
import { MemorySodaError } from "./errors";
import type { MemorySoda } from "./memory-soda";
import { bytesOf, countStored, gistOf, toJson, tooLargeReason } from "./messages";
import { catchUp, inRequests, lastThatFit, NO_BLOCK, RECENT_MESSAGES } from "./middleware/history";
import { withId } from "./thread-methods";
import type { NewMessage } from "./types";

/** After a deletion near its end, the thread is known only by its last message. */
async function continuesThread(client: MemorySoda, threadId: string, history: NewMessage[]): Promise<boolean> {
  const { messages: newest } = await client.listMessages(threadId, { order: "desc", limit: RECENT_MESSAGES });
  if (newest.length === 0) return true;
  return countStored(history, newest) > 0 || countStored(lastThatFit(history), newest.slice(0, 1)) > 0;
}

/** Whether the thread has had the messages that lead up to the history's last, as when a reply is regenerated. */
async function hasLeadUp(client: MemorySoda, threadId: string, history: NewMessage[]): Promise<boolean> {
  const lacking = new Set(history.slice(-RECENT_MESSAGES - 1, -1).map(gistOf));
  for await (const message of client.exportThread(threadId)) {
    lacking.delete(gistOf(message));
    if (lacking.size === 0) return true;
  }
  return false;
}

/**
 * Appends messages that may be an app's whole history, so that Soda leaves out those that it has or has erased.
 * Where the history parts from the thread's conversation, as after an edit, the conversation follows it.
 * Returns false if the last was erased too, as when a forgotten turn is retried. Its reply must then not be stored.
 */
export async function appendHistory(client: MemorySoda, threadId: string, sent: readonly object[]): Promise<boolean> {
  const all = sent.map((message): NewMessage => JSON.parse(toJson(withId(message as NewMessage))));
  const tooLarge = all.find((message) => bytesOf(message) > limits.requestBytes);
  if (tooLarge) throw new MemorySodaError(`${tooLargeReason(tooLarge)} Shorten it, or take it out of the history.`);
  // In a history, these would replace the thread's own.
  const system = all.filter((message) => roleOf(message) === "system");
  const history = all.filter((message) => roleOf(message) !== "system");
  let requests = inRequests(history);
  if (
    requests.length > 1 &&
    ((await continuesThread(client, threadId, history)) || (await hasLeadUp(client, threadId, history)))
  ) {
    await catchUp(client, threadId, history.slice(0, -1));
    requests = [lastThatFit(history)];
  }
  for (const messages of inRequests(system)) await client.addMessages(threadId, messages);
  let position: number | null = null;
  for (const messages of requests)
    ({ position } = await client.startTurn({ threadId, messages, appendOnly: true, ...NO_BLOCK }));
  return position !== null;
}
