import { createHash } from "node:crypto";
import { groupBy } from "@/contract/group-by";
import type { Message, NewMessage } from "@/contract/messages/message";
import { roleOf } from "@/contract/messages/pieces";
import { isHuman, spokenText } from "@/contract/messages/spoken-text";
import { maskFor, maskSecrets } from "@/contract/secrets/mask";
import { MINUTE_MS } from "@/contract/time";
import type { Metadata } from "@/contract/where";
import { isAnyOf } from "@/db/many";
import { messages as messageTable } from "@/db/schema/threads";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { endThread } from "@/memory/episodes/end-thread";
import { erase } from "@/memory/erasure/apply-plan";
import { deleteFacts } from "@/memory/erasure/delete-facts";
import { findEchoes } from "@/memory/erasure/echoes";
import { planOf, withMessages } from "@/memory/erasure/plan";
import { stillStored } from "@/memory/erasure/search-messages";
import { editFact } from "@/memory/facts/correct/edit-fact";
import { liveMessages } from "@/memory/log/live-messages";
import { readMessages } from "@/memory/log/read-messages";
import { putNote, writeNote } from "@/memory/notes/put-note";
import { appendMessages } from "../threads/add-messages";
import { openThread } from "../threads/create-thread";
import { type Memory, twinId } from "./memory-reader";

export interface Addition {
  dataset: string;
  scope?: string;
  metadata?: Metadata;
  messages: NewMessage[];
  /** When they were said, by default now. */
  saidAt?: Date;
  extractionInstructions?: string;
  /** False if the app asks for the words to be kept as they are. */
  infer: boolean;
}

export interface Added {
  id: string;
  text: string;
  isNew: boolean;
}

/**
 * Stores each message's words as a note, all or none. Secrets are masked unless the app asked for its words as they
 * are.
 */
export async function addAsNotes(ctx: Context, { dataset, scope, metadata, ...added }: Addition): Promise<Added[]> {
  const spoken = added.messages.map(spokenText).filter((text) => text.trim() !== "");
  const texts = added.infer ? spoken.map(maskFor(ctx.access.settings, maskSecrets)) : spoken;
  return changeDataset(ctx, (await findOrCreateDataset(ctx, dataset)).id, async (change) => {
    const stored: Added[] = [];
    for (const text of texts) {
      const { noteId } = await writeNote(change, { dataset, scope, metadata, text }, { recordedAt: added.saidAt });
      stored.push({ id: noteId, text, isNew: true });
    }
    return stored;
  });
}

/** The same words within this time are taken for a retry. */
const RETRY_MS = 60 * MINUTE_MS;

/**
 * An app may send its whole history each time, so the first messages sent may repeat the end of the thread. Returns the
 * stored copy of each repeat. It is undefined for one that was deleted since, which is recognised by its position.
 */
function findRepeated(stored: Message[], sent: NewMessage[]): (Message | undefined)[] {
  const lineOf = (message: NewMessage): string => `${roleOf(message)} ${spokenText(message)}`;
  const [tail, head] = [stored.map(lineOf), sent.map(lineOf)];
  const end = (stored.at(-1)?.sequenceNumber ?? 0) + 1;
  const bySequence = new Map(stored.map((message) => [message.sequenceNumber, message]));
  for (let start = Math.max(1, end - sent.length); start < end; start++) {
    const differs = ({ sequenceNumber: at }: Message, index: number): boolean =>
      at >= start && tail[index] !== head[at - start];
    if (stored.some(differs)) continue;
    const twins = Array.from({ length: end - start }, (_, index) => bySequence.get(start + index));
    if (twins.every(Boolean) || twins.some((twin) => twin && isHuman(twin))) return twins;
  }
  return [];
}

/**
 * Appends messages, and has them extracted at once. Those with the same scope, metadata and instructions share a
 * thread, so that extraction sees what came before. Gives the user's own messages.
 */
export async function addAsMessages(ctx: Context, addition: Addition): Promise<Added[]> {
  const { dataset, scope, metadata, extractionInstructions, messages, saidAt } = addition;
  const digest = createHash("sha256").update(JSON.stringify([scope, metadata, extractionInstructions]));
  const key = `memories-${digest.digest("hex").slice(0, 24)}`;
  const settings = extractionInstructions ? { semantic: { extractionInstructions } } : undefined;
  const found = await openThread(ctx, { dataset, key, scope, metadata, settings });
  const threadId = found.thread.id;

  const tail = await readMessages(ctx.db, { where: liveMessages(threadId), order: "desc", limit: messages.length });
  // "I went for a run" on two days is two runs. A longer history that comes again is only being sent again.
  const sinceMs = Math.abs(Number(saidAt ?? ctx.now()) - Date.parse(tail[0]?.createdAt ?? ""));
  const isSaidAgain = messages.filter(isHuman).length === 1 && sinceMs > RETRY_MS;
  const repeated = findRepeated(tail.toReversed(), messages);
  const count = isSaidAgain && repeated.length === messages.length ? 0 : repeated.length;
  const fresh = messages.slice(count).map((message) => ({ createdAt: saidAt?.toISOString(), ...message }));
  const appended = (await appendMessages(ctx, found, fresh)).messages;
  if (fresh.length > 0 && ctx.models.language()) await endThread(ctx, { threadId, wait: false, timeoutMs: 0 });

  const maskSpoken = maskFor(found.settings, maskSecrets);
  const rows = [...repeated.slice(0, count), ...appended];
  return messages.flatMap((message, index) => {
    const row = rows[index];
    return row && !row.deleted && isHuman(message)
      ? { id: row.messageId, text: maskSpoken(spokenText(message)), isNew: index >= count }
      : [];
  });
}

/** Erases memories of any kind, each as its own kind is erased. */
export async function deleteMemories(ctx: Context, memories: Memory[]): Promise<void> {
  for (const [datasetId, inDataset] of groupBy(memories, ({ dataset }) => dataset.id)) {
    const [factIds = [], noteIds = [], messageIds = []] = (["fact", "note", "quote"] as const).map((kind) =>
      inDataset.flatMap((memory) => (memory.kind === kind ? memory.itemId : [])),
    );
    const dataset = (inDataset[0] as Memory).dataset.name;
    if (factIds.length > 0) await deleteFacts(ctx, { dataset, factIds, withSources: false, dryRun: false });
    if (noteIds.length + messageIds.length === 0) continue;
    const echoes = await findEchoes(ctx.db, datasetId, isAnyOf(messageTable.id, messageIds));
    await erase(ctx, { datasetId }, async (db) => {
      const sentences = await stillStored(db, echoes);
      return withMessages(db, planOf("delete", datasetId, { noteIds, sentences }), messageIds);
    });
  }
}

/**
 * Changes a memory under its id. New words are no longer what the user said, nor a triple, so a fact or a message
 * becomes a note, whose first version is the old text. The original is erased only once that is stored.
 */
export async function updateMemory(
  ctx: Context,
  found: [Memory, ...Memory[]],
  change: { text?: string; metadata?: NonNullable<Metadata> },
): Promise<void> {
  const [memory] = found;
  const { kind, itemId, scope, text, metadata } = memory;
  const dataset = memory.dataset.name;
  if (kind === "fact" && (change.text ?? text) === text) {
    if (change.metadata) await editFact(ctx, { dataset, factId: itemId, metadata: change.metadata });
    return;
  }
  if (kind === "note") await putNote(ctx, { ...change, dataset, key: itemId });
  else {
    await changeDataset(ctx, memory.dataset.id, async (locked) => {
      const noteId = twinId(itemId);
      const original = { dataset, key: noteId, scope, text, metadata, ifVersion: 0 };
      await writeNote(locked, original, { noteId, recordedAt: new Date(memory.createdAt) });
      await writeNote(locked, { ...change, dataset, key: noteId });
    });
  }
  await deleteMemories(
    ctx,
    found.filter((each) => each.kind !== "note"),
  );
}
