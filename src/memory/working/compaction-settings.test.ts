import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { defaultSettings } from "@/contract/settings/settings";
import { projects } from "@/db/schema/projects";
import { scriptedModel } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";
import { dialects } from "@/testing/working/dialects";
import { realTokens } from "@/testing/working/prompt-faults";
import { chat, testThread, user } from "@/testing/working/test-thread";

const newApp = setUpTestApp();

/** A budget of 9,000 tokens, and 72 messages of 112 tokens each: just past the trigger. */
async function pastTrigger(settings, model?) {
  const thread = await testThread(await newApp({ model }), {
    maxContextWindow: 10_000,
    enableTokenCounting: true,
    ...settings,
  });
  await thread.add(...chat(72, 98));
  await thread.settle();
  return thread.prepare();
}

const tailLength = async (settings) => (await pastTrigger(settings)).messages.length - 1;

async function checkpointTokens(settings) {
  const { messages } = await pastTrigger(
    settings,
    scriptedModel(() => "note ".repeat(9000)),
  );
  return realTokens(messages[0]);
}

function expectJustUnder(tokens, limit) {
  expect(tokens).toBeLessThanOrEqual(limit);
  expect(tokens).toBeGreaterThan(limit * 0.85);
}

async function withResult(settings, text, name = "run", { calls, results } = dialects.openai) {
  const thread = await testThread(await newApp(), settings);
  await thread.add(user("Go"), calls([{ id: "a", name }]));
  await thread.add(...results([{ id: "a", text, name }]));
  return thread;
}

test("has the defaults of Agent Memory V2", () => {
  expect(defaultSettings.compaction).toEqual({
    enabled: false,
    maxContextWindow: 128_000,
    modelContextWindowPercent: 0.9,
    compressPercentage: 0.85,
    compactionTargetPercentage: 0.3,
    compactionRecentTailPercentage: 0.2,
    compactionRecentTailSoftLimitMultiplier: 1.5,
    compactionMinRecentGroups: 2,
    compactionSummaryPercentage: 0.05,
    compactionSummarySourcePercentage: 0.2,
    compactionSummaryMinTokens: 1000,
    compactionSummaryMaxTokens: 10_000,
    minMessagesToCompress: 5,
    maxDefaultWindow: 1000,
    enableTokenCounting: false,
    languageModel: null,
    compactionPrompt: "",
    externalizeAtChars: 6000,
    previewChars: 300,
    viewInlineChars: 15_000,
  });
});

test("maxContextWindow and modelContextWindowPercent set the budget, with the model's window", async () => {
  const thread = await testThread(await newApp(), { maxContextWindow: 10_000, modelContextWindowPercent: 0.5 });
  expect((await thread.prepare({ modelContextWindow: 200_000 })).budget).toBe(5000);
  expect((await thread.prepare({ modelContextWindow: 4000 })).budget).toBe(2000);
});

test("the model's window also governs checkpoints made in the background", async () => {
  const thread = await testThread(await newApp({ model: scriptedModel(() => "Notes.") }));
  await thread.prepare({ modelContextWindow: 2000 });
  await thread.add(...chat(44));
  await thread.settle();
  expect((await thread.prepare({ modelContextWindow: 2000 })).messages[0].content).toContain("Notes.");
});

test("compressPercentage and minMessagesToCompress decide whether a checkpoint is made", async () => {
  expect((await pastTrigger({})).compacted).toBe(true);
  expect((await pastTrigger({ compressPercentage: 0.95 })).compacted).toBe(false);
  expect((await pastTrigger({ minMessagesToCompress: 70 })).compacted).toBe(false);
});

test("the tail's share, its soft limit, the target and the fewest groups decide what stays", async () => {
  expect(await tailLength({})).toBe(14);
  expect(await tailLength({ compactionRecentTailSoftLimitMultiplier: 1 })).toBe(13);
  expect(await tailLength({ compactionRecentTailPercentage: 0.1 })).toBe(7);
  expect(await tailLength({ compactionTargetPercentage: 0.12 })).toBe(6);
  expect(await tailLength({ compactionMinRecentGroups: 30 })).toBe(30);
});

test("the four summary settings size the checkpoint", async () => {
  const roomy = { compactionSummaryPercentage: 0.25, compactionTargetPercentage: 0.5 };
  expectJustUnder(await checkpointTokens({}), 450);
  expectJustUnder(await checkpointTokens(roomy), 1300);
  expectJustUnder(await checkpointTokens({ ...roomy, compactionSummarySourcePercentage: 0.3 }), 1950);
  expectJustUnder(await checkpointTokens({ ...roomy, compactionSummaryMinTokens: 1700 }), 1700);
  expectJustUnder(await checkpointTokens({ ...roomy, compactionSummaryMaxTokens: 1000 }), 1000);
});

test("enableTokenCounting gives the tokenizer's count, and the estimate errs high", async () => {
  const counts = [];
  for (const enableTokenCounting of [true, false]) {
    const thread = await testThread(await newApp(), { enableTokenCounting });
    await thread.add(user("我对花生过敏，请不要放花生。".repeat(50)));
    counts.push((await thread.prepare()).tokenCount - realTokens(thread.sent));
  }
  expect(counts[0]).toBeOneOf([0, 1, 2]);
  expect(counts[1]).toBeGreaterThan(50);
});

test("languageModel and compactionPrompt choose who summarises, and how", async () => {
  const app = await newApp();
  const named = scriptedModel(() => "Notes.");
  app.services.models.language = (name) => (name === "openai:small" ? named : null);
  const thread = await testThread(app, { languageModel: "openai:small", compactionPrompt: "List only file names." });
  await thread.add(...chat(10));
  await app.api.compact({ threadId: thread.threadId });
  expect(named.calls).toMatchObject([
    { purpose: "checkpoint", instructions: expect.stringMatching(/^List only file/) },
  ]);
  expect(named.calls[0].instructions).not.toContain("Goal:");
});

test("externalizeAtChars and previewChars decide what is set aside, and what shows of it", async () => {
  const text = `HEAD${"-".repeat(992)}TAIL`;
  expect((await (await withResult({ externalizeAtChars: 1000 }, text)).prepare()).references).toEqual([]);
  const prepared = await (await withResult({ externalizeAtChars: 999, previewChars: 10 }, text)).prepare();
  expect(prepared.references).toEqual([{ ref: "m3", sequenceNumber: 3, chars: 1000 }]);
  expect(prepared.messages[2].content).toMatch(/^HEAD- … -TAIL\n.*ref "m3"/);
});

test("a project's new settings apply to messages that were written before", async () => {
  const thread = await withResult({}, "word ".repeat(1000));
  const settings = { compaction: { externalizeAtChars: 1000 } };
  await thread.services.db.update(projects).set({ settings }).where(eq(projects.id, thread.projectId));
  const prepared = await thread.prepare();
  expect(prepared.references).toHaveLength(1);
  expect(prepared.tokenCount).toBeLessThan(400);
});

test("viewInlineChars bounds a chunk, which is then not set aside again", async () => {
  const thread = await withResult({ viewInlineChars: 8000 }, "line\n".repeat(5000));
  const chunk = await thread.api.readReference({ threadId: thread.threadId, ref: "m3", limit: 20_000 });
  expect(chunk).toMatchObject({ nextOffset: 8000, totalChars: 25_000 });
  for (const dialect of Object.values(dialects)) {
    const setAside = async (...result) =>
      (await (await withResult({ viewInlineChars: 8000 }, ...result, dialect)).prepare()).references.length;
    expect(await setAside(JSON.stringify(chunk), "my_own_reader")).toBe(0);
    expect(await setAside(chunk.text, "readReference")).toBe(0);
    expect(await setAside(chunk.text.repeat(2), "readReference")).toBe(1);
  }
});

test("maxDefaultWindow sets how much shows around a hit", async () => {
  const { api, threadId } = await withResult({ maxDefaultWindow: 12 }, `${"a".repeat(50)}needle${"b".repeat(50)}`);
  expect((await api.searchThread({ threadId, q: "needle" })).hits).toEqual([
    { ref: "m3", offset: 50, text: "aaaneedlebbb" },
  ]);
});
