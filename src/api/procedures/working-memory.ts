import {
  addedMessage,
  addedMessages,
  addMessageInput,
  addMessagesInput,
  listMessagesInput,
  messagePage,
} from "@/contract/messages/message";
import { threadRef, threadStats } from "@/contract/threads";
import { addMessage, addMessages } from "@/memory/working/messages/add-messages";
import { exportThread } from "@/memory/working/messages/export-thread";
import { listMessages } from "@/memory/working/messages/list-messages";
import { getThreadStats } from "@/memory/working/threads/get-thread-stats";
import { readProcedure, writeProcedure } from "../trpc";

const THREAD = "/v1/memory/working/threads/{threadId}";

export const workingProcedures = {
  addMessage: writeProcedure
    .meta({ rest: { method: "POST", path: `${THREAD}/messages`, status: 201 }, summary: "Append a message." })
    .input(addMessageInput)
    .output(addedMessage)
    .mutation(({ ctx, input }) => addMessage(ctx, input)),

  addMessages: writeProcedure
    .meta({
      rest: { method: "POST", path: `${THREAD}/messages/batch`, status: 201 },
      summary: "Append messages, all or none.",
    })
    .input(addMessagesInput)
    .output(addedMessages)
    .mutation(({ ctx, input }) => addMessages(ctx, input)),

  listMessages: readProcedure
    .meta({ rest: { method: "GET", path: `${THREAD}/messages` }, summary: "Page through a thread's messages." })
    .input(listMessagesInput)
    .output(messagePage)
    .query(({ ctx, input }) => listMessages(ctx, input)),

  getThreadStats: readProcedure
    .meta({ rest: { method: "GET", path: `${THREAD}/stats` }, summary: "Count a thread's messages, tokens and time." })
    .input(threadRef)
    .output(threadStats)
    .query(({ ctx, input }) => getThreadStats(ctx, input.threadId)),

  exportThread: readProcedure
    .meta({ rest: { method: "GET", path: `${THREAD}/export` }, summary: "Stream every message of a thread, whole." })
    .input(threadRef)
    .query(({ ctx, input }) => exportThread(ctx, input.threadId)),
};
