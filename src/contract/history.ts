import { z } from "zod";
import { dryRunOption, erased, wasDeleted } from "./erasure";
import { newFact } from "./fact-writes";
import { datasetName, id, name, plainText, scope, timeOrDate } from "./fields";
import { limits } from "./limits";
import { newMessages, sequenceNumber } from "./messages/message";
import { pageFields, pageOptions } from "./paging";
import { createThreadInput, thread, threadRef } from "./threads";

export const listThreadsInput = z.object({
  dataset: datasetName.optional().describe("Only this dataset's threads. Without one, all that the API key opens."),
  key: name.optional().describe("Only threads with this key."),
  q: plainText.max(1000).optional().describe("Words or parts of words that the key and `metadata.title` must hold."),
  scope: scope.optional().describe("Only threads in this scope or below it."),
  tags: z.array(name).max(100).optional().describe("Only threads that have all of these tags."),
  since: timeOrDate.optional().describe("Only threads in which something was said at or after this time."),
  until: timeOrDate.optional().describe("Only threads in which something was said before this time."),
  ...pageOptions,
});
export type ListThreadsInput = z.output<typeof listThreadsInput>;

export const threadPage = z.object({ threads: z.array(thread), ...pageFields });
export type ThreadPage = z.output<typeof threadPage>;

export const messageRef = threadRef.extend({ messageId: id.describe("The id that Soda gave the message.") });

export const deleteMessageInput = messageRef.extend(dryRunOption);
export type DeleteMessageInput = z.output<typeof deleteMessageInput>;

export const deletedMessage = z.object({ messageId: id, deleted: wasDeleted, erased });
export type DeletedMessage = z.output<typeof deletedMessage>;

export const deleteThreadInput = threadRef.extend(dryRunOption);
export type DeleteThreadInput = z.output<typeof deleteThreadInput>;

export const deletedThread = z.object({ threadId: id, deleted: wasDeleted, erased });
export type DeletedThread = z.output<typeof deletedThread>;

export const rewindInput = threadRef.extend({
  toSequence: sequenceNumber.describe("The last message that stays. With 0, none does."),
  ...dryRunOption,
});
export type RewindInput = z.output<typeof rewindInput>;

export const rewound = z.object({ threadId: id, retired: z.int().describe("How many messages were retired."), erased });
export type Rewound = z.output<typeof rewound>;

export const clearedThread = z.object({ threadId: id, cleared: z.int().describe("How many messages left it.") });
export type ClearedThread = z.output<typeof clearedThread>;

/** What `turn` takes to treat its messages as the app's history. */
export const historyOptions = z.object({
  history: z
    .union([z.boolean(), z.enum(["whole", "earlier"])])
    .optional()
    .describe(
      "With true, `messages` is the app's history or its last part, and only what changed is stored. " +
        'With "whole", it is known to start at the first message, so an edit of that one is seen too. ' +
        'With "earlier", it is an older part of a history that is too long for one request, and the rest follows.',
    ),
  regenerate: z
    .boolean()
    .optional()
    .describe("With `history`, a new reply is wanted, so whatever the thread holds after the history leaves it."),
});
export type HistoryOptions = z.output<typeof historyOptions>;

const digest = z.string().max(limits.nameChars).optional();

/** What `startTurn` takes beside the thread and the options of recall. */
export const startTurnOptions = z.object({
  messages: newMessages.describe("The app's history or its last part, ending with what is to be answered."),
  wholeHistory: z
    .boolean()
    .optional()
    .describe("Says that the history is never trimmed, so a reworded first message is an edit."),
  appendOnly: z
    .boolean()
    .optional()
    .describe(
      "For an agent, which may open each task with the same example. Messages that could be a new task are appended.",
    ),
  digest: digest.describe(
    "Your own hash of the history up to its last reply. If `finishTurn` was last given the same, the messages after " +
      "that reply are appended, and none of the thread is read.",
  ),
  messageLimit: z
    .int()
    .min(1)
    .default(20)
    .describe("How many of the history's last messages your prompt holds. The block quotes none of them."),
  partial: z
    .boolean()
    .optional()
    .describe("Says that messages were left out in the hope that `digest` matches. If it does not, the answer is 409."),
});

export const finishTurnInput = threadRef.extend({
  position: sequenceNumber.describe("What `startTurn` returned, or the last `finishTurn` of a loop of tool calls."),
  messages: newMessages.describe("The reply, after any results of tools."),
  digest: digest.describe("Your own hash of the history with these messages, for the next `startTurn`."),
  deletedTexts: z
    .array(z.string())
    .max(limits.batchItems)
    .optional()
    .describe("What `startTurn` returned. The reply's sentences that echo them are withheld."),
  deletedIndexes: z
    .array(z.int().min(0))
    .max(limits.batchItems)
    .optional()
    .describe("Where your history has those. A `startTurn` whose `digest` matches hands them back."),
});
export type FinishTurnInput = z.output<typeof finishTurnInput>;

export const finishedTurn = z.object({
  position: sequenceNumber
    .nullable()
    .describe("The last message stored. Null if none was, because what it answers was deleted, edited or answered."),
});
export type FinishedTurn = z.output<typeof finishedTurn>;

export const mergeDatasetInput = z.object({
  dataset: datasetName.describe("The dataset that is merged, and is then gone."),
  into: datasetName.describe("The dataset that stays."),
});
export type MergeDatasetInput = z.output<typeof mergeDatasetInput>;

export const mergedDataset = z.object({
  dataset: z.string(),
  into: z.string(),
  moved: z.object({ threads: z.int(), episodes: z.int(), facts: z.int(), notes: z.int() }),
  renamedNotes: z
    .array(z.object({ noteId: id, key: z.string() }))
    .describe("The moved notes that got a new key, because the other dataset has theirs too."),
  lostKeys: z.array(id).describe("The moved threads that lost their key, because the other dataset has it too."),
});
export type MergedDataset = z.output<typeof mergedDataset>;

const fromFile = z.object({
  offset: sequenceNumber.default(0).describe("How many of the conversation's messages earlier requests held."),
  keyMayRepeat: z
    .boolean()
    .default(false)
    .describe('Says that another conversation may have the same key, such as "1". This one then gets "1 (2)".'),
  otherKeys: z.array(name).max(10).default([]).describe("Keys that an earlier import may have given it."),
  replaced: z.array(name).max(limits.batchItems).default([]).describe("Ids of messages that were edited away."),
});

const importedThread = createThreadInput.pick({ scope: true, tags: true, metadata: true }).extend({
  key: name.describe("Gets or creates the thread. One that exists keeps its own scope, tags and metadata."),
  messages: newMessages.describe(
    "Give each an `id`, and sending it again stores nothing, even if it was deleted since.",
  ),
  file: fromFile
    .optional()
    .describe("Says that these are a file's messages, which may be another version of what the thread has."),
});

/** Counted before any is checked, since a request has room for a million wrong ones. */
function countMessages(threads: z.input<typeof importedThread>[], ctx: z.RefinementCtx): unknown {
  const lists = Array.isArray(threads) ? threads.map((thread) => thread?.messages).filter(Array.isArray) : [];
  if (lists.reduce((sum, { length }) => sum + length, 0) > limits.batchItems) {
    ctx.addIssue({ code: "custom", message: `Send at most ${limits.batchItems} messages in all.` });
  }
  return threads;
}

const threadsToImport = z
  .array(importedThread)
  .max(limits.batchItems)
  .refine((all) => new Set(all.map(({ key }) => key)).size === all.length, "Give each key once.");

export const importThreadsInput = z.object({
  dataset: datasetName,
  threads: z.preprocess(countMessages, threadsToImport).describe("Stored all or none."),
  facts: z
    .array(newFact)
    .max(limits.batchItems)
    .default([])
    .describe("Facts from another service. Each is taken once, so one that was corrected or deleted since stays so."),
  more: z.boolean().default(false).describe("Whether more requests follow. Extraction starts once none does."),
});
export type ImportThreadsInput = z.output<typeof importThreadsInput>;

export const importedThreads = z.object({
  threads: z
    .array(
      z.object({
        threadId: id,
        key: z.string().describe("As it was sent."),
        storedKey: z.string().describe("The key that the thread has, which `file` may have changed."),
        stored: z.int().describe("Its new messages."),
      }),
    )
    .describe("One whose messages were all removed is left out."),
  removedMessages: z.int().describe("How many messages were left out, because they were deleted or retired earlier."),
  differingMessages: z.int().describe("How many were already stored with another time or role, which they keep."),
  storedFacts: z.int().describe("How many of the facts had not been imported before."),
});
export type ImportedThreads = z.output<typeof importedThreads>;
