import { expect, test } from "vitest";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();

test("a reply that the app keeps after a regeneration failed is in the conversation again", async () => {
  const { api } = await newApp();
  const start = (messages, digest) => api.startTurn({ dataset: "ada", key: "chat", messages, digest });
  const history = [
    { role: "user", content: "Name a town." },
    { role: "assistant", content: "Bergen." },
    { role: "user", content: "How big is it?" },
  ];
  const { threadId, position } = await start(history.slice(0, 1), "empty");
  await api.finishTurn({ threadId, position, messages: history.slice(1, 2), digest: "answered" });
  await start(history.slice(0, 1), "empty");
  await start(history, "answered");
  expect((await api.listMessages({ threadId })).messages).toMatchObject(history);
});
