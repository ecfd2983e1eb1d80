import { expect, onTestFinished, test } from "vitest";
import { geminiReply, startModelServer } from "@/testing/model-server";
import { inProcessHost, testEngineHost } from "@/testing/runner-hosts";
import { setUpTestApp } from "@/testing/test-app";
import { testModels } from "@/testing/test-models";
import { chat, testThread } from "@/testing/working/test-thread";

const newApp = setUpTestApp();

/** An app on the real Gemini provider, against a local server that gives these replies. */
async function geminiApp(replies) {
  const server = await startModelServer({ reply: () => replies.shift() });
  onTestFinished(() => server.close());
  const app = await newApp();
  app.services.models = await testModels(app.services.db, { ...server.googleEnv, EMBEDDING_MODEL: "none" });
  return app;
}

test.each([
  ["the in-process runner", inProcessHost],
  ["Inngest's test engine", testEngineHost],
])("writes a checkpoint under %s, whose events and results hold no text", async (_, start) => {
  const app = await geminiApp(["Goal: count turns."]);
  const host = await start(app.services, app.clock.advance);
  onTestFinished(() => host.stop());
  app.services.wake = host.wake;
  const thread = await testThread(app, { enabled: false, autoCompactThreshold: 6 });
  await thread.add(...chat(6));

  const firstMessage = async () => (await thread.prepare()).messages[0].content;
  await expect.poll(firstMessage, { timeout: 30_000 }).toContain("Goal: count turns.");
  expect(host.seen.join()).not.toMatch(/Turn 1|count turns/);
});

test("saves no summary that is cut off, empty or blocked, and shows each failure", async () => {
  const bad = [geminiReply("Goal: cou", "MAX_TOKENS"), geminiReply(" "), geminiReply("", "SAFETY")];
  const thread = await testThread(await geminiApp([...bad, "Notes."]));
  const { api, threadId } = thread;
  await thread.add(...chat(10));
  const shown = new Set();
  for (const _ of bad) {
    const { message } = await api.compact({ threadId }).catch((error) => error);
    expect(await api.getThread({ threadId })).toMatchObject({ lastCompactedSequence: 0, compactionError: message });
    shown.add(message);
  }
  expect(shown.size).toBe(3);
  expect((await thread.prepare()).messages).toEqual(thread.sent);

  await api.compact({ threadId });
  expect(await api.getThread({ threadId })).toMatchObject({ lastCompactedSequence: 8, compactionError: null });
});
