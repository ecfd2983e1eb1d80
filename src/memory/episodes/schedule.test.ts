import { describe, expect, it } from "vitest";
import { estimateTokens } from "@/contract/estimate-tokens";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";
import { messagesIn, pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";
import { changeSettings } from "@/testing/test-operator";

const createApp = setUpPipelineApp();

const numbered = (count, from = 1) => Array.from({ length: count }, (_, index) => `Message ${from + index}.`);
const extents = async (app) => (await app.episodes()).map((each) => [each.fromSequence, each.toSequence]);
const say = (app, threadId, content) => app.api.addMessage({ threadId, role: "user", content });
const setProject = (app, settings) =>
  changeSettings(app.services, { projectId: app.projectId, reset: ["episodic", "semantic"], ...settings });

async function pass(app, ms) {
  app.clock.advance(ms);
  await app.drain();
}

describe("a thread falls due", () => {
  it("once it has been idle for the interval, counted from its last message", async () => {
    const app = await createApp();
    const threadId = await app.chat(["One."]);
    await pass(app, 29 * MINUTE_MS);
    await say(app, threadId, "Two.");
    await pass(app, 29 * MINUTE_MS);
    expect(await extents(app)).toEqual([]);
    await pass(app, MINUTE_MS);
    expect(await extents(app)).toEqual([[1, 2]]);
  });

  it("by its own interval, if it has one", async () => {
    const app = await createApp({ settings: { episodic: { autoEpisodeIntervalMs: null } } });
    await app.chat(["One."], { settings: { episodic: { autoEpisodeIntervalMs: 120_000 } } });
    await pass(app, 119_000);
    expect(await extents(app)).toEqual([]);
    await pass(app, 1000);
    expect(await extents(app)).toEqual([[1, 1]]);
  });

  it("when a newer thread joins its dataset, and not another dataset", async () => {
    const app = await createApp();
    const threadId = await app.chat(["One."]);
    await app.api.createThread({ dataset: "someone_else" });
    await app.drain();
    expect(await extents(app)).toEqual([]);
    await app.api.createThread({ dataset: DATASET });
    expect(app.wakes).toContainEqual(expect.objectContaining({ kind: "thread", threadId, dueNow: true }));
    await app.drain();
    expect(await extents(app)).toEqual([[1, 1]]);
  });

  it("for each maxMessages that it runs ahead, while the rest waits", async () => {
    const app = await createApp({ settings: { episodic: { maxMessages: 10 } } });
    const threadId = await app.chat(numbered(25));
    expect(app.wakes).toContainEqual(expect.objectContaining({ kind: "thread", threadId, dueNow: true }));
    await app.drain();
    expect((await extents(app)).join(" ")).toBe("1,10 11,20");
    await pass(app, 30 * MINUTE_MS);
    expect((await extents(app)).join(" ")).toBe("1,10 11,20 21,25");
  });

  it("when it is ended, even if more messages follow before the pipeline runs", async () => {
    const app = await createApp({ model: scriptedModel(pipelineScript()) });
    const threadId = await app.chat(["One."]);
    expect(await app.api.endThread({ threadId })).toEqual({ threadId, episodeQueued: true, status: "pending" });
    await say(app, threadId, "Two.");
    await app.drain();
    expect(await app.episodes()).toMatchObject([{ status: "completed", summary: "One." }]);
  });

  it("only when it is ended, if the interval is null", async () => {
    const app = await createApp({ settings: { episodic: { maxMessages: 10 } } });
    const threadId = await app.chat(numbered(15), { settings: { episodic: { autoEpisodeIntervalMs: null } } });
    await app.api.createThread({ dataset: DATASET });
    await pass(app, 7 * DAY_MS);
    expect(await extents(app)).toEqual([]);
    await app.api.endThread({ threadId });
    expect((await extents(app)).join(" ")).toBe("1,10 11,15");
  });

  it("by the project's settings as they are now, not as they were when it began to wait", async () => {
    const app = await createApp();
    await app.chat(numbered(12));
    await setProject(app, { episodic: { autoEpisodeIntervalMs: null } });
    await pass(app, DAY_MS);
    expect(await extents(app)).toEqual([]);
    await setProject(app, { episodic: { autoEpisodeIntervalMs: 2 * DAY_MS, maxMessages: 10 } });
    await app.drain();
    expect((await extents(app)).join(" ")).toBe("1,10");
    await setProject(app, { episodic: { autoEpisodeIntervalMs: 1000 } });
    await app.drain();
    expect((await extents(app)).join(" ")).toBe("1,10 11,12");
  });
});

describe("messages written with memory off", () => {
  it("reach no episode by any trigger", async () => {
    const model = scriptedModel(pipelineScript({ "Message 1.": {} }));
    const app = await createApp({ model });
    const threadId = await app.chat(numbered(120), { settings: { episodic: { enabled: false } } });
    await app.api.createThread({ dataset: DATASET });
    await pass(app, 7 * DAY_MS);
    expect(await app.api.endThread({ threadId })).toMatchObject({ episodeQueued: false });
    expect(await app.api.reextractThread({ threadId })).toMatchObject({ episodeQueued: false });
    await app.drain();
    expect(await app.episodes()).toEqual([]);
    expect(model.calls).toEqual([]);
  });

  it("stay out of every prompt once the project turns memory on again", async () => {
    const model = scriptedModel(pipelineScript());
    const app = await createApp({ model });
    const threadId = await app.chat(["Before."]);
    for (const content of ["Between.", "After."]) {
      await setProject(app, { episodic: { enabled: false } });
      await say(app, threadId, "Off the record.");
      await setProject(app, {});
      await say(app, threadId, content);
      await pass(app, DAY_MS);
    }
    expect((await app.episodes()).map((each) => each.summary)).toEqual(["Before. Between.", "After."]);
    expect(JSON.stringify(model.calls)).not.toContain("Off the record");
  });

  it("give a summary but no fact, if only the semantic layer is off", async () => {
    const model = scriptedModel(pipelineScript({ "I like figs": {} }));
    const app = await createApp({ model });
    await app.converse(["I like figs."], { settings: { semantic: { enabled: false } } });
    expect(await app.episodes()).toMatchObject([{ status: "completed", summary: "I like figs." }]);
    expect(model.calls.map((call) => call.purpose)).toEqual(["summarise"]);
  });
});

describe("a backlog", () => {
  const shown = (model, purpose) =>
    model.calls.filter((call) => call.purpose === purpose).flatMap((call) => messagesIn(call.input));
  const largestCall = (model) => Math.max(...model.calls.map((call) => estimateTokens(call.instructions + call.input)));

  it("waits with no model, then becomes episodes that fit the one that is set", async () => {
    const app = await createApp();
    const said = numbered(100).map((text) => `${text} ${"Some more words here. ".repeat(6)}`.trim());
    const threadId = await app.converse(said);
    expect(await app.api.endThread({ threadId, wait: true })).toMatchObject({ status: "pending" });
    expect(await app.episodes()).toMatchObject([{ status: "pending", messageCount: 100, retryCount: 0 }]);

    const model = scriptedModel(pipelineScript(), { inputBudget: 3000 });
    app.services.models.language = () => model;
    await app.drain();
    const episodes = await app.episodes();
    expect(episodes.length).toBeGreaterThan(3);
    expect(episodes.every((each) => each.status === "completed")).toBe(true);
    expect(episodes.map((each) => each.fromSequence)).toEqual([
      1,
      ...episodes.slice(0, -1).map((each) => each.toSequence + 1),
    ]);
    expect(shown(model, "summarise").map(({ text }) => text)).toEqual(said);
    expect(shown(model, "extract").map(({ text }) => text)).toEqual(said);
    expect(model.calls).toHaveLength(2 * episodes.length);
    expect(largestCall(model)).toBeLessThanOrEqual(3000);
  });

  it("of more messages than one read holds is cut without a gap", async () => {
    const app = await createApp({ settings: { episodic: { maxMessages: 700, autoEpisodeIntervalMs: null } } });
    const threadId = await app.chat([{ role: "assistant", content: "Hello." }]);
    const messages = numbered(1000).map((content) => ({ role: "assistant", content }));
    for (let batch = 0; batch < 6; batch++) await app.api.addMessages({ threadId, messages });
    await app.api.endThread({ threadId });
    expect((await app.episodes()).map((each) => each.messageCount)).toEqual([...Array(8).fill(700), 401]);
  });

  it("of one huge message is one episode, read whole in parts", async () => {
    const model = scriptedModel(pipelineScript({ "I like figs": {} }), { inputBudget: 3000 });
    const app = await createApp({ model });
    const huge = `${numbered(1500).join(" ")} I like figs.`;
    await app.converse(["Hello.", huge, "Bye."]);
    expect((await extents(app)).join(" ")).toBe("1,1 2,2 3,3");
    for (const purpose of ["summarise", "extract"]) {
      const texts = shown(model, purpose).map(({ text }) => text);
      expect(texts.length).toBeGreaterThan(5);
      expect(texts.join(" ")).toBe(`Hello. ${huge} Bye.`);
    }
    expect(largestCall(model)).toBeLessThanOrEqual(3000);
    expect((await app.api.listFacts({ dataset: DATASET })).facts).toMatchObject([{ sourceQuote: "I like figs" }]);
  });
});
