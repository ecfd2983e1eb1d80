import { ApiError } from "@/client/errors";
import type { MemorySoda } from "@/client/memory-soda";
import { SodaError } from "@/contract/errors";
import { groupBy } from "@/contract/group-by";
import { limits } from "@/contract/limits";
import { bytesOf, LARGEST_ENTRY_BYTES, withinLimit } from "./check-file";
import type { Entry } from "./entries";

type MessageEntry = Extract<Entry, { kind: "message" }>;

export interface Target {
  client: MemorySoda;
  dataset: string;
  tags?: string[];
}

export interface Sent {
  threads: number;
  /** The messages that the dataset did not have yet. */
  stored: number;
  /** The messages that it once had, and that were deleted or retired. */
  removed: number;
  /** The messages that it has with another time or role. */
  differing: number;
  /** The facts that had not been imported before. */
  facts: number;
}

/** As many entries as one request takes. */
interface Batch {
  batch: Entry[];
  more: boolean;
}

async function* batchesOf(entries: AsyncIterable<Entry>): AsyncGenerator<Batch> {
  let batch: Entry[] = [];
  let total = 0;
  for await (const entry of entries) {
    const bytes = bytesOf(entry);
    if (!["message", "fact"].includes(withinLimit(entry, bytes).kind)) continue;
    if (batch.length === limits.batchItems || total + bytes > LARGEST_ENTRY_BYTES) {
      yield { batch, more: true };
      [batch, total] = [[], 0];
    }
    batch.push(entry);
    total += bytes;
  }
  yield { batch, more: false };
}

function placed(error: unknown, threads: MessageEntry[][]): unknown {
  if (!(error instanceof ApiError)) return error;
  const [list, thread, , message] = error.issues[0]?.path ?? [];
  const entry = list === "threads" && threads[Number(thread)]?.[Number(message ?? 0)];
  return entry ? new SodaError(error.code, `${entry.place}: ${error.message}`) : error;
}

/** Sends the entries in order. The next batch is read while the server stores the one before. */
export async function sendEntries(
  entries: AsyncIterable<Entry>,
  { client, dataset, tags = [] }: Target,
): Promise<Sent> {
  const threadIds = new Set<string>();
  /** For each of the file's keys, the one that its thread has, and how many of its messages have been sent. */
  const progress = new Map<string, { key: string; offset: number }>();
  const counts = { stored: 0, removed: 0, differing: 0, facts: 0 };

  async function send({ batch, more }: Batch): Promise<void> {
    const messages = batch.filter((entry) => entry.kind === "message");
    const groups = [...groupBy(messages, ({ thread }) => thread.key).values()];
    const threads = groups.map((group) => {
      const { thread } = group[0] as MessageEntry;
      const earlier = progress.get(thread.key);
      const { key, offset } = earlier ?? { key: thread.key, offset: 0 };
      progress.set(thread.key, { key, offset: offset + group.length });
      return {
        ...thread,
        key,
        file: earlier ? { offset, replaced: thread.file?.replaced } : { ...thread.file },
        tags: [...new Set([...(thread.tags ?? []), ...tags])],
        messages: group.map(({ message }) => message),
      };
    });
    const facts = batch.flatMap((entry) => (entry.kind === "fact" ? [entry.fact] : []));
    const imported = await client
      .importThreads(dataset, threads, { facts, more })
      .catch((error) => Promise.reject(placed(error, groups)));
    for (const thread of imported.threads) {
      const sent = progress.get(thread.key);
      if (sent) sent.key = thread.storedKey;
      threadIds.add(thread.threadId);
      counts.stored += thread.stored;
    }
    counts.removed += imported.removedMessages;
    counts.differing += imported.differingMessages;
    counts.facts += imported.storedFacts;
  }

  const batches = batchesOf(entries);
  for (let next = await batches.next(); !next.done; ) [next] = await Promise.all([batches.next(), send(next.value)]);
  return { threads: threadIds.size, ...counts };
}
