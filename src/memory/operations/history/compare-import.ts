import { and, between, eq, or } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import type { ImportThreadsInput } from "@/contract/history";
import { messageGist } from "@/contract/messages/gist";
import type { NewMessage } from "@/contract/messages/message";
import { type MessageBody, roleOf } from "@/contract/messages/pieces";
import { MINUTE_MS } from "@/contract/time";
import { isAnyOf } from "@/db/many";
import { type MessageRow, messages } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { ThreadRow } from "@/memory/log/find-thread";
import { bodyOf } from "@/memory/log/live-messages";
import { contentHashOf, namesById, type Receipt, type ReceiptNames } from "@/memory/log/receipts";
import { repliesToGone } from "@/memory/log/remembered-text";
import { isRewording } from "./branches";

export type SentThread = ImportThreadsInput["threads"][number];

/** What an import has that a thread lacks, and the other way round. */
export interface Comparison {
  /** The messages to append. */
  fresh: NewMessage[];
  /** How many of the others were deleted or retired since an earlier import. */
  removed: number;
  /** How many are stored with another time or role, as when the import's options have changed. */
  differing: number;
  /** Whether they have enough in common to be one conversation. */
  isSame: boolean;
  /** Whether one of the two is simply the other with more messages at its end. */
  isExtension: boolean;
  /** Ids of the thread's messages that the file has surely replaced, and of those that it only lacks. */
  retired: string[];
  left: string[];
}

/** The share of the shorter that two versions of one conversation have in common. A greeting is not enough. */
const SHARED = 0.7;

/** Importing with another time zone or date order shifts a message's time by a multiple of this. */
const ZONE_STEP_MS = 15 * MINUTE_MS;

export function receiptNamesOf({ messages }: SentThread, key: string): (ReceiptNames | null)[] {
  return messages.map((message) =>
    message.id
      ? namesById({ id: key, key }, { ...message, id: message.id, contentHash: contentHashOf(bodyOf(message)) })
      : null,
  );
}

/** Without the role and the speaker, which the import's options decide. */
function wordsIn(body: MessageBody): string {
  return JSON.stringify(messageGist({ ...body, role: "user" }).slice(2));
}

function isCopy(row: MessageRow | undefined, message: NewMessage): row is MessageRow {
  return row !== undefined && wordsIn(row.body) === wordsIn(bodyOf(message));
}

function differs(row: MessageRow, message: NewMessage): boolean {
  const { createdAt } = message;
  return row.role !== roleOf(message) || (!!createdAt && Date.parse(createdAt) !== row.createdAt.getTime());
}

function loadRows({ tx }: Change, thread: ThreadRow, { messages: sent, file }: SentThread): Promise<MessageRow[]> {
  const ids = [...sent.flatMap(({ id }) => id ?? []), ...(file?.replaced ?? [])];
  const inRange = file && between(messages.sequence, file.offset, file.offset + sent.length);
  return tx
    .select()
    .from(messages)
    .where(and(eq(messages.threadId, thread.id), or(isAnyOf(messages.clientId, ids), inRange)))
    .orderBy(messages.sequence);
}

/**
 * A message is known by its id. In a file it is also known by its place, since an id that was made from its time or its
 * role changes with the import's options. Say that the thread has "a b c d", and the file "a b C d e": three of four
 * stand in their places, so the two are one conversation, C and e are new, and c has been replaced.
 */
export async function compareImport(
  change: Change,
  thread: ThreadRow | undefined,
  sent: SentThread,
  receipts: (Receipt | undefined)[],
): Promise<Comparison> {
  const { file } = sent;
  const rows = thread ? await loadRows(change, thread, sent) : [];
  const byId = groupBy(rows, ({ clientId }) => clientId);
  const bySequence = new Map(rows.map((row) => [row.sequence, row]));
  const placed = sent.messages.map((message, index) => {
    const sequence = file ? file.offset + index + 1 : Infinity;
    const atPlace = bySequence.get(sequence);
    const shift = Date.parse(message.createdAt ?? "") - (atPlace?.createdAt.getTime() ?? 0);
    const sameId = (message.id && byId.get(message.id)) || [];
    const inPlace = isCopy(atPlace, message) && (!message.createdAt || shift % ZONE_STEP_MS === 0);
    return { message, sequence, atPlace, inPlace, sameId, receipt: receipts[index] };
  });
  const overlap = placed.filter(({ atPlace }) => atPlace).length;
  const isAligned = placed.filter(({ inPlace }) => inPlace).length > overlap / 2;
  const accountedFor = new Set(receipts.map((receipt) => receipt?.sequence));

  const matched = placed.map(({ receipt, ...sent }) => {
    const { message, sequence, atPlace, inPlace, sameId } = sent;
    const row = sameId.findLast((row) => isCopy(row, message)) ?? (isAligned && inPlace ? atPlace : undefined);
    const isGap = isAligned && !atPlace && sequence <= (thread?.lastSequence ?? 0) && !accountedFor.has(sequence);
    const isRemoved = row ? row.retiredAt !== null : Boolean(receipt) || isGap;
    return { ...sent, row, isRemoved, isFresh: !row && !isRemoved };
  });
  const gone = new Set(matched.filter(({ isRemoved }) => isRemoved).map(({ message }) => message));
  const orphans = repliesToGone(sent.messages, gone);
  const fresh = matched.filter(({ isFresh, message }) => isFresh && !orphans.has(message));
  const removed = matched.filter(({ isFresh, isRemoved }) => isFresh || isRemoved).length - fresh.length;
  const known = matched.length - fresh.length;
  const goesOn = matched.some(({ row }) => row !== undefined && row.sequence === thread?.lastSequence);
  const sharesHistory = file?.replaced.some((id) => byId.has(id)) || matched.some(({ row }) => row?.retiredAt);
  const isExtension = goesOn || fresh.length === 0;
  const isSame =
    isExtension || sharesHistory || known > SHARED * Math.min(matched.length, thread?.lastSequence ?? Infinity);
  const comparison = {
    fresh: fresh.map(({ message }) => message),
    removed,
    differing: matched.filter(({ row, message, isRemoved }) => row && !isRemoved && differs(row, message)).length,
    isSame,
    isExtension,
    retired: [],
    left: [],
  };
  if (!file || fresh.length === 0) return comparison;

  const inFile = new Set(matched.map(({ row }) => row));
  // What the app itself added to the thread since is no part of the file, and is not replaced by it.
  const cameWithLast = (row: MessageRow): boolean =>
    row.recordedAt.getTime() === bySequence.get(row.sequence - 1)?.recordedAt.getTime() || row.sequence === 1;
  const displaced = fresh.flatMap(({ atPlace: row, message }) =>
    isAligned && row && !inFile.has(row) && cameWithLast(row) ? [{ row, message }] : [],
  );
  const retired = [
    ...file.replaced.flatMap((id) => byId.get(id) ?? []),
    ...fresh.flatMap(({ sameId }) => sameId),
    ...displaced.filter(({ row, message }) => isRewording(row.body, bodyOf(message))).map(({ row }) => row),
  ];
  const retiredIds = retired.filter((row) => !inFile.has(row)).map(({ id }) => id);
  return { ...comparison, retired: retiredIds, left: displaced.map(({ row }) => row.id) };
}
