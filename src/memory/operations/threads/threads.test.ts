import { expect, test } from "vitest";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();

test("lays a thread's settings over its project's", async () => {
  const { api } = await newApp({ settings: { episodic: { maxMessages: 50, autoEpisodeIntervalMs: 5000 } } });
  const { settings } = await api.createThread({
    dataset: "user_42",
    autoCompactThreshold: 30,
    settings: { episodic: { autoEpisodeIntervalMs: 120_000 } },
  });
  expect(settings).toMatchObject({
    autoCompactThreshold: 30,
    episodic: { enabled: true, maxMessages: 50, autoEpisodeIntervalMs: 120_000 },
  });
});

test("compacts nothing by default, and takes an autoCompactThreshold from 2", async () => {
  const { api } = await newApp();
  expect((await api.createThread({})).settings).toMatchObject({ autoCompactThreshold: null });
  expect((await api.createThread({ autoCompactThreshold: 2 })).settings).toMatchObject({ autoCompactThreshold: 2 });
  for (const autoCompactThreshold of [1, 0, 2.5]) {
    await expect(api.createThread({ autoCompactThreshold })).rejects.toMatchObject({ code: "BAD_REQUEST" });
  }
});

test("gives a thread with no dataset one of its own, and refuses it a key", async () => {
  const { api } = await newApp();
  expect((await api.createThread({})).dataset).not.toBe((await api.createThread({})).dataset);
  await expect(api.createThread({ key: "chat" })).rejects.toThrow("give `dataset`");
});

test("gives one thread for a key within a dataset, also to concurrent requests", async () => {
  const { api } = await newApp();
  const asked = await Promise.all(["a", "a", "a", "b"].map((dataset) => api.createThread({ dataset, key: "chat" })));
  expect(asked[1]).toEqual(asked[0]);
  expect(asked[2]).toEqual(asked[0]);
  expect(asked[3].threadId).not.toBe(asked[0].threadId);
});

test("refuses a known key with other settings or another scope", async () => {
  const { api } = await newApp();
  const options = { dataset: "a", key: "chat", scope: "support", settings: { episodic: { enabled: false } } };
  const { threadId } = await api.createThread(options);
  expect(await api.createThread(options)).toMatchObject({ threadId });
  for (const other of [
    { scope: "sales" },
    { autoCompactThreshold: 9 },
    { settings: { episodic: { enabled: true } } },
  ]) {
    await expect(api.createThread({ ...options, ...other })).rejects.toMatchObject({ cause: { code: "conflict" } });
  }
});

test("merges metadata one level deep", async () => {
  const { api } = await newApp();
  const { threadId } = await api.createThread({ tags: ["web"], metadata: { plan: { tier: 1, seats: 2 }, lang: "et" } });
  await api.updateThread({ threadId, metadata: { plan: { tier: 2 } } });
  const { metadata, tags } = await api.getThread({ threadId });
  expect({ metadata, tags }).toEqual({ metadata: { plan: { tier: 2 }, lang: "et" }, tags: ["web"] });
});

test("treats another project's thread as not found", async () => {
  const { threadId } = await (await newApp()).api.createThread({ dataset: "a" });
  const { api } = await newApp();
  await expect(api.getThread({ threadId })).rejects.toMatchObject({ cause: { code: "not_found" } });
});

test.each([
  [{ compactionTargetPercentage: 0.9 }, "compactionTargetPercentage (0.9) must be below compressPercentage (0.85)"],
  [{ compactionSummaryPercentage: 0.9 }, "compactionSummaryPercentage (0.9) must be below"],
  [{ compactionRecentTailPercentage: 0.7 }, "when multiplied by compactionRecentTailSoftLimitMultiplier"],
  [{ compactionSummaryMinTokens: 20_000 }, "must not exceed compactionSummaryMaxTokens"],
  [{ previewChars: 6000 }, "must be below externalizeAtChars"],
  [{ languageModel: "local:/srv/model" }, "Only the server's MODEL"],
  [{ languageModel: "openai:gpt" }, "has no key for"],
  [{ maxContextWindows: 1000 }, "maxContextWindows"],
])("refuses the settings %j, with the reason", async (compaction, reason) => {
  const { api } = await newApp();
  await expect(api.createThread({ settings: { compaction } })).rejects.toThrow(reason);
});
