import { and, eq, gt, inArray, isNotNull, not, or } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { groupBy } from "@/contract/group-by";
import type { HistoryOptions } from "@/contract/history";
import type { NewMessage } from "@/contract/messages/message";
import { roleOf } from "@/contract/messages/pieces";
import { isHuman, spokenText } from "@/contract/messages/spoken-text";
import { formatTime } from "@/contract/time";
import { isAnyOf } from "@/db/many";
import { forgottenThreads } from "@/db/schema/receipts";
import { messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { retireMessages } from "@/memory/erasure/remove-messages";
import type { FoundThread, ThreadRow } from "@/memory/log/find-thread";
import { forgottenDigest, isForgottenThread, markFinder } from "@/memory/log/forgotten-threads";
import { linedUp, notedHistory } from "@/memory/log/history-digest";
import { bodyOf, liveMessages } from "@/memory/log/live-messages";
import { BEFORE_THREAD, contentHashOf, historyPlace, namesInHistory, selectReceipts } from "@/memory/log/receipts";
import { appendIf, appendInChange, withholdAgain } from "../threads/add-messages";
import { type Alignment, alignHistory, NO_PLACE, ROOT, type Sent } from "./align-history";
import {
  asksForTitle,
  type BranchMessage,
  isRewording,
  leaveMessages,
  loadBranches,
  restoreMessages,
} from "./branches";
import { forgottenStart } from "./forgotten-history";

export interface History extends HistoryOptions {
  messages: NewMessage[];
  /** With `history: true`, a first message that rewords the thread's first is an edit of it. */
  wholeHistory?: boolean;
  /** See `startTurnInput`. */
  digest?: string;
  partial?: boolean;
  appendOnly?: boolean;
  /** The messages are any prompt that the app sends to its model, and so may be a side call, as for a chat's title. */
  mayBeSideCall?: boolean;
}

export interface Synced {
  found: FoundThread;
  /** The sequence number of the history's last message. Null if it was deleted or is a side call: its reply is not kept. */
  position: number | null;
  /** What a person said in those of the history's messages that were deleted. */
  deletedTexts: string[];
  /** In their place, where the history was not read: what its last reply was stored with. */
  deletedIndexes?: number[];
}

type SentMessage = Sent & { message: NewMessage };

/** "ignore" is for a history that adds only messages which were deleted. */
type Parting = "branch" | "append" | "ignore";

/** A message that was deleted from the thread. After a restore only its place is known, and it has no hash. */
interface Deleted {
  sequence: number;
  contentHash: string | null;
}

/** What the history may hold that was erased: single messages, and a start from before its dataset was forgotten. */
async function findErased(
  change: Change,
  { thread, dataset }: FoundThread,
  sent: SentMessage[],
  stored: BranchMessage[],
  options: HistoryOptions,
): Promise<{ deleted: Deleted[]; forgotten: SentMessage[] }> {
  const names = sent.map(({ contentHash }) => ({ contentHash, ...namesInHistory(thread, contentHash) }));
  const hashes = new Map(names.map(({ digest, contentHash }) => [digest, contentHash]));
  const place = historyPlace(thread);
  const ofThread = forgottenDigest(dataset.name, place);
  // Looked for with the receipts, so that other threads pay no round trip for it.
  const found = await selectReceipts(change, names).unionAll(
    change.tx
      .select({ id: forgottenThreads.id, digest: forgottenThreads.digest, sequence: forgottenThreads.questions })
      .from(forgottenThreads)
      .where(isForgottenThread(change.datasetId, ofThread)),
  );
  const deleted = found
    .filter(({ digest }) => digest !== ofThread)
    .map(({ digest, sequence }) => ({
      sequence: sequence ?? BEFORE_THREAD,
      contentHash: digest === place ? null : (hashes.get(digest) ?? null),
    }));
  if (!found.some(({ digest }) => digest === ofThread)) return { deleted, forgotten: [] };
  const [row] = await change.tx.select().from(forgottenThreads).where(isForgottenThread(change.datasetId, ofThread));
  const isMarked = markFinder(row?.marks ?? []);
  const mayBeOld = ({ contentHash }: Sent): boolean => isMarked(namesInHistory(thread, contentHash).digest);
  const length = forgottenStart(sent, stored, { questions: row?.questions ?? 0, mayBeOld }, options);
  return { deleted, forgotten: sent.slice(0, length) };
}

function markDeleted(sent: SentMessage[], deleted: Deleted[]): void {
  const hashes = new Set(deleted.map(({ contentHash }) => contentHash));
  const unknown = deleted.filter(({ sequence, contentHash }) => sequence === BEFORE_THREAD && contentHash === null);
  let answersDeleted = false;
  for (const [index, message] of sent.entries()) {
    const isDeleted = index < unknown.length || hashes.has(message.contentHash);
    if (message.isHuman) answersDeleted = isDeleted;
    message.maybeDeleted = isDeleted || answersDeleted;
  }
}

/**
 * Leaves out of the messages that the thread lacks those that were deleted from this place in it, and the replies to
 * them. Once the conversation has gone past a deleted message, the same words are the user's saying them anew.
 */
function withoutDeleted(lacking: SentMessage[], deleted: Deleted[], after: number): SentMessage[] {
  const opensAsDeleted = after === ROOT || (lacking[0]?.maybeDeleted && lacking[1]?.maybeDeleted);
  const here = deleted.filter(({ sequence }) => (sequence === BEFORE_THREAD ? opensAsDeleted : sequence > after));
  const byHash = groupBy(here, ({ contentHash }) => contentHash);
  // Where only their number is known, the message that is being answered is new, unless the number fits exactly.
  const unknown = byHash.get(null)?.length ?? 0;
  const fitsExactly = unknown === lacking.length && !lacking.at(-1)?.isHuman;
  const leading = fitsExactly
    ? unknown
    : Math.min(
        unknown,
        lacking.findLastIndex(({ isHuman }) => isHuman),
      );
  let answersDeleted = false;
  return lacking.filter(({ contentHash, isHuman }, index) => {
    const isDeleted = index < leading || byHash.get(contentHash)?.pop() !== undefined;
    if (isHuman) answersDeleted = isDeleted;
    return !isDeleted && !answersDeleted;
  });
}

/**
 * Which of the messages that leave the conversation leave long-term memory too: only those that were surely replaced.
 * A message from a stale tab looks just like an edit that changes most of a message, so there both are kept.
 */
function surelyReplaced(leaving: BranchMessage[], replacement?: Pick<BranchMessage, "id" | "body">): BranchMessage[] {
  const [first] = leaving;
  if (!first) return [];
  if (first.id !== null && first.id === replacement?.id) return leaving;
  const nextHuman = leaving.findIndex(({ isHuman }, index) => isHuman && index > 0);
  if (!first.isHuman) return nextHuman < 0 ? leaving : [];
  const isReplaced = replacement && [isRewording, asksForTitle].some((test) => test(first.body, replacement.body));
  if (!isReplaced) return [];
  return nextHuman < 0 ? leaving : leaving.slice(0, nextHuman);
}

/** The branch that leads to a message, oldest first, as far back as it was read. */
function pathTo(stored: BranchMessage[], sequence: number): BranchMessage[] {
  const bySequence = new Map(stored.map((message) => [message.sequence, message]));
  const path: BranchMessage[] = [];
  for (let next = bySequence.get(sequence); next; next = bySequence.get(next.parent)) path.push(next);
  return path.reverse();
}

/**
 * What an agent's history means when it parts from the conversation. The app may be sending its own copy of the
 * conversation, as after an edit, a failed run or a regenerated reply, and then the thread takes that branch. Or it may
 * open each task with the same example, and then all is appended. A copy shows itself by holding messages that separate
 * writes stored, whereas an example came in one write with its task.
 */
function partingOf(stored: BranchMessage[], sent: SentMessage[], aligned: Alignment, hasNew: boolean): Parting {
  const { after, newFrom } = aligned;
  if (after === null) return "append";
  if (!hasNew && newFrom < sent.length) return "ignore";
  const hashes = new Set(sent.map(({ contentHash }) => contentHash));
  const path = pathTo(stored, after);
  const matched = path.slice(Math.max(0, path.length - newFrom)).filter(({ contentHash }) => hashes.has(contentHash));
  if (new Set(matched.map(({ recordedAt }) => Number(recordedAt))).size > 1) return "branch";
  const wentOn = stored.some(({ isLive, isHuman, sequence }) => isLive && isHuman && sequence > after);
  return hasNew || wentOn || sent.length < 2 || !path.at(-1)?.isLive ? "append" : "branch";
}

/** An edit may keep the messages that follow it. Gives the original of each, which its copy takes the place of. */
function originalsOf(fresh: SentMessage[], others: BranchMessage[]): Map<SentMessage, BranchMessage> {
  const byHash = groupBy(others, ({ contentHash }) => contentHash);
  const lastHuman = fresh.findLastIndex(({ isHuman }) => isHuman);
  const pairs = fresh.flatMap((sent, index): [SentMessage, BranchMessage][] => {
    const saidNow = index === 0 && lastHuman <= 0;
    const original = saidNow ? undefined : byHash.get(sent.contentHash)?.shift();
    return original ? [[sent, original]] : [];
  });
  return new Map(pairs);
}

/**
 * Makes the path to a message the conversation. Returns the originals of the fresh messages that are copies.
 *
 * @param mayBeTask An agent's tasks often differ in a word or two, so one that rewords another does not replace it.
 */
async function switchBranch(
  change: Change,
  thread: ThreadRow,
  { stored, after, fresh }: { stored: BranchMessage[]; after: number; fresh: SentMessage[] },
  mayBeTask: boolean,
): Promise<Map<SentMessage, BranchMessage>> {
  const path = pathTo(stored, after);
  const onPath = new Set(path);
  const readFrom = path[0]?.parent === ROOT ? ROOT : (path[0]?.sequence ?? ROOT);
  const others = stored.filter((message) => !onPath.has(message) && message.sequence > readFrom);
  const leaving = others.filter(({ isLive }) => isLive);
  const returning = path.filter(({ isLive }) => !isLive);
  if (leaving.length + returning.length === 0) return new Map();

  const originals = originalsOf(fresh, leaving);
  const replacement = returning[0] ?? (fresh[0] && { id: fresh[0].id, body: bodyOf(fresh[0].message) });
  const retired = [...surelyReplaced(leaving, mayBeTask ? undefined : replacement), ...originals.values()];
  const idsOf = (some: BranchMessage[]): string[] => some.map(({ messageId }) => messageId);
  if (retired.length > 0) await retireMessages(change, thread.id, isAnyOf(messages.id, idsOf(retired)));
  // By sequence number too, since the middle of a long thread was not read.
  await leaveMessages(change, thread.id, or(isAnyOf(messages.id, idsOf(leaving)), gt(messages.sequence, after)));
  await restoreMessages(change, thread, idsOf(returning));
  return originals;
}

/**
 * System messages have no position, since apps put them ahead of whatever they send. A history with a new one, or with
 * another order, replaces those that it does not start with. Returns the ones to append.
 */
async function syncSystemMessages(change: Change, threadId: string, sent: SentMessage[]): Promise<SentMessage[]> {
  if (sent.length === 0) return [];
  const rows = await change.tx
    .select({ sequence: messages.sequence, body: messages.body })
    .from(messages)
    .where(liveMessages(threadId, isNotNull(messages.systemHash)))
    .orderBy(messages.sequence);
  const standing = new Map(rows.map(({ sequence, body }) => [contentHashOf(body), sequence]));
  // Of one that is given twice, the last counts.
  const lastOf = new Map(sent.map((message) => [message.contentHash, message]));
  const wanted = sent.filter((message) => lastOf.get(message.contentHash) === message);
  const sequences = wanted.map(({ contentHash }) => standing.get(contentHash) ?? -1);
  const firstNew = sequences.findIndex((sequence, index) => sequence <= (sequences[index - 1] ?? 0));
  if (firstNew < 0) return [];
  const replaced = and(isNotNull(messages.systemHash), not(inArray(messages.sequence, sequences.slice(0, firstNew))));
  if (rows.length > firstNew) await retireMessages(change, threadId, replaced);
  return wanted.slice(firstNew);
}

async function alignAndAppend(change: Change, target: FoundThread, input: History): Promise<Synced> {
  const { thread } = target;
  const history = input.messages.map((message): SentMessage => {
    const body = bodyOf(message);
    return { message, id: message.id ?? null, contentHash: contentHashOf(body), isHuman: isHuman(body) };
  });
  const conversation = history.filter(({ message }) => roleOf(message) !== "system");
  const system = history.filter(({ message }) => roleOf(message) === "system");
  const stored = await loadBranches(change.tx, thread.id, conversation.length);
  const { deleted, forgotten } = await findErased(change, target, conversation, stored, input);
  const spoken = conversation.slice(forgotten.length);
  markDeleted(spoken, deleted);

  const live = stored.filter(({ isLive }) => isLive);
  const [[opening], [first]] = [live, spoken];
  const alone = input.mayBeSideCall && spoken.length === 1 && first?.isHuman ? bodyOf(first.message) : null;
  const asked = live.filter(({ isHuman }) => isHuman);
  if (alone && [asked[0], asked.at(-1)].some((message) => message && asksForTitle(alone, message.body))) {
    return { found: target, position: null, deletedTexts: [] };
  }
  // The side call came first, and the message that it quoted now takes its place.
  const followsSideCall = alone && asked.length === 1 && asked.some(({ body }) => asksForTitle(body, alone));

  const aligned = alignHistory(spoken, stored, input);
  const hasNew = withoutDeleted(spoken.slice(aligned.newFrom), deleted, aligned.after ?? ROOT).length > 0;
  const agentParts = input.appendOnly === true && aligned.after !== live.at(-1)?.sequence;
  const parting = agentParts ? partingOf(stored, spoken, aligned, hasNew) : null;
  const { newFrom, after: place } = parting === "append" ? NO_PLACE : aligned;
  // An app that trims its history would not send a second message while the first still awaits its reply.
  const isWhole = input.wholeHistory || (input.regenerate && live.length === 1);
  const mayBeEdit = isWhole && opening && first && opening.contentHash !== first.contentHash;
  const isEdit = mayBeEdit && isRewording(opening.body, bodyOf(first.message));
  const after = place ?? (isEdit || followsSideCall ? ROOT : null);
  const follows = after ?? live.at(-1)?.sequence ?? ROOT;
  const lacking = spoken.slice(newFrom);
  const fresh = withoutDeleted(lacking, deleted, parting ? ROOT : follows);
  const endsDeleted = lacking.at(-1) !== fresh.at(-1) || (forgotten.length > 0 && spoken.length === 0);

  const returns = stored.some(({ sequence, isLive }) => sequence === after && !isLive);
  const wantsNewReply = (input.regenerate || parting === "branch") && !endsDeleted;
  const switches = after !== null && parting !== "ignore" && (fresh.length > 0 || returns || wantsNewReply);
  const originals = switches ? await switchBranch(change, thread, { stored, after, fresh }, agentParts) : null;

  const added = new Set([...(await syncSystemMessages(change, thread.id, system)), ...fresh]);
  const sending = history.filter((sent) => added.has(sent));
  const dated = sending.map((sent) => {
    const original = originals?.get(sent);
    return original ? { createdAt: formatTime(original.createdAt, original.utcOffset), ...sent.message } : sent.message;
  });
  const deletedTexts = [...forgotten, ...spoken.filter((sent) => sent.maybeDeleted && !added.has(sent))]
    .filter(({ isHuman }) => isHuman)
    .map(({ message }) => spokenText(bodyOf(message)));
  const { found, messages: rows } = await appendInChange(change, target, dated, { follows, deletedTexts });
  const copies = sending.flatMap((sent, index) => {
    const [original, row] = [originals?.get(sent), rows[index]];
    return original && row ? [{ original: original.messageId, copy: row.messageId }] : [];
  });
  await withholdAgain(change, copies);
  const last = rows.findLast(({ role }) => role !== "system")?.sequenceNumber ?? follows;
  return { found, position: endsDeleted ? null : last, deletedTexts };
}

/** Brings a thread into line with the app's history, in one transaction. */
export async function syncHistory(ctx: Context, target: FoundThread, input: History): Promise<Synced> {
  const { digest, messages: sent } = input;
  // The usual turn: the history is the last one, and the messages after its reply. None of the thread is read.
  const lacking = sent.slice(sent.findLastIndex((message) => roleOf(message) === "assistant") + 1);
  if (digest !== undefined && lacking.length > 0) {
    let deletedIndexes: number[] | undefined;
    const appended = await appendIf(ctx, target, lacking, {}, (_, thread) => {
      deletedIndexes = notedHistory(thread, digest)?.deletedIndexes;
      return deletedIndexes !== undefined;
    });
    const found = appended?.found;
    if (found) return { found, position: found.thread.lastSequence, deletedTexts: [], deletedIndexes };
  }
  if (input.partial) throw new SodaError("conflict", "The thread does not end at this digest. Send all the history.");
  return changeDataset(ctx, target.dataset.id, async (change) => {
    const synced = await alignAndAppend(change, target, input);
    const ofThread = eq(threads.id, target.thread.id);
    const historyDigest = linedUp(synced.deletedTexts);
    if (digest !== undefined) await change.tx.update(threads).set({ historyDigest }).where(ofThread);
    return synced;
  });
}
