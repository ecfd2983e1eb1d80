import { expect, test } from "vitest";
import { reuseVectors } from "@/models/embedding/reuse-vectors";
import { DATASET, setUpRecallApp } from "@/testing/recall-app";
import { scriptedEmbedder } from "@/testing/scripted-models";

const newApp = setUpRecallApp();
const user = (content) => ({ role: "user" as const, content });

test("appends, prepares and recalls for the last human text, which is embedded once and not quoted back", async () => {
  const embedder = scriptedEmbedder();
  const { api, say, embedAll } = await newApp({
    embedder: reuseVectors(embedder, true),
    settings: { semantic: { quotesInContext: 1 } },
  });
  await say(["I keep bees."]);
  await say(["It rains."]);
  await embedAll();

  const first = await api.turn({ dataset: DATASET, key: "chat", messages: [user("How are my bees?")] });
  expect(first.prepared.messages).toEqual([user("How are my bees?")]);
  expect(first.recalled).toMatchObject({ context: "# QUOTES\n2026-08-15\n- user: I keep bees.\n", degraded: [] });

  const call = { role: "assistant" as const, content: [{ type: "tool_use", id: "a", name: "look", input: {} }] };
  const result = user([{ type: "tool_result", tool_use_id: "a", content: "It rains." }]);
  const second = await api.turn({ threadId: first.threadId, messages: [call, result] });
  expect(second.prepared.messageCount).toBe(3);
  expect(second.recalled.context).toBe(first.recalled.context);

  await embedAll();
  expect(embedder.calls.flatMap(({ texts }) => texts).filter((text) => text === "How are my bees?")).toHaveLength(1);
});

test("takes the block's tokens out of the budget, and shrinks the block for what must stay word for word", async () => {
  const { api, say } = await newApp();
  await say(Array.from({ length: 200 }, (_, n) => `Hive ${n} has plenty of bees in it.`));
  const options = {
    dataset: DATASET,
    maxTokens: 5000,
    modelContextWindow: 2000,
    settings: { compaction: { enabled: true } },
  };
  const whole = (await api.turn({ ...options, maxTokens: 0, messages: [user("Bees?")] })).prepared.budget!;
  for (const rule of ["Be brief.", "Be brief. ".repeat(Math.floor(whole / 5))]) {
    const { prepared, recalled } = await api.turn({
      ...options,
      messages: [{ role: "system", content: rule }, user("Bees?")],
    });
    expect(recalled.tokenCount).toBeGreaterThan(0);
    expect(prepared).toMatchObject({ budget: whole - recalled.tokenCount, overBudget: false });
  }
});

test("refuses a thread of another dataset, and a new thread's options beside threadId, and stores nothing", async () => {
  const { api, say } = await newApp();
  const { threadId } = await say(["Hello."]);
  const messages = [user("Hi.")];
  await expect(api.turn({ threadId, dataset: "other", messages })).rejects.toThrow("No thread");
  await expect(api.turn({ threadId, key: "chat", messages })).rejects.toThrow("not both");
  expect((await api.listMessages({ threadId })).total).toBe(1);
});
