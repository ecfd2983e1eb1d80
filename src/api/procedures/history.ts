import {
  clearedThread,
  deletedMessage,
  deletedThread,
  deleteMessageInput,
  deleteThreadInput,
  importedThreads,
  importThreadsInput,
  listThreadsInput,
  mergeDatasetInput,
  mergedDataset,
  rewindInput,
  rewound,
  threadPage,
} from "@/contract/history";
import { threadRef } from "@/contract/threads";
import { deleteMessage, deleteThread, rewind } from "@/memory/erasure/remove-messages";
import { listThreads } from "@/memory/log/list-threads";
import { mergeDataset } from "@/memory/operations/datasets/merge-dataset";
import { clearThread } from "@/memory/operations/history/clear-thread";
import { importThreads } from "@/memory/operations/history/import-threads";
import { appendProcedure, readProcedure, writeProcedure } from "../trpc";

const WORKING = "/v1/memory/working/threads/{threadId}";
const DATASET = "/v1/memory/recall/datasets/{dataset}";

export const historyProcedures = {
  listThreads: readProcedure
    .meta({ rest: { method: "GET", path: "/v1/threads" }, summary: "List threads, the last created first." })
    .input(listThreadsInput)
    .output(threadPage)
    .query(({ ctx, input }) => listThreads(ctx, input)),

  deleteThread: writeProcedure
    .meta({
      rest: { method: "DELETE", path: "/v1/threads/{threadId}" },
      summary: "Delete a thread, and the facts that rested on it alone.",
    })
    .input(deleteThreadInput)
    .output(deletedThread)
    .mutation(({ ctx, input }) => deleteThread(ctx, input)),

  deleteMessage: writeProcedure
    .meta({
      rest: { method: "DELETE", path: `${WORKING}/messages/{messageId}` },
      summary: "Delete a message, and the facts that rested on it alone.",
    })
    .input(deleteMessageInput)
    .output(deletedMessage)
    .mutation(({ ctx, input }) => deleteMessage(ctx, input)),

  rewind: writeProcedure
    .meta({
      rest: { method: "POST", path: `${WORKING}/rewind` },
      summary: "Retire the messages after a point, and what rested on them.",
    })
    .input(rewindInput)
    .output(rewound)
    .mutation(({ ctx, input }) => rewind(ctx, input)),

  clearThread: writeProcedure
    .meta({
      rest: { method: "POST", path: `${WORKING}/clear` },
      summary: "Empty the conversation. Long-term memory keeps what was said.",
    })
    .input(threadRef)
    .output(clearedThread)
    .mutation(({ ctx, input }) => clearThread(ctx, input.threadId)),

  importThreads: appendProcedure
    .meta({
      rest: { method: "POST", path: `${DATASET}/threads`, status: 201 },
      summary: "Add past conversations, many in one request.",
    })
    .input(importThreadsInput)
    .output(importedThreads)
    .mutation(({ ctx, input }) => importThreads(ctx, input)),

  mergeDataset: writeProcedure
    .meta({
      rest: { method: "POST", path: `${DATASET}/merge` },
      summary: "Move all that a dataset holds into another.",
    })
    .input(mergeDatasetInput)
    .output(mergedDataset)
    .mutation(({ ctx, input }) => mergeDataset(ctx, input)),
};
