import { expect, test } from "vitest";
import { drainPipeline } from "@/testing/drain-pipeline";
import { DATASET, saidAt, setUpRecallApp } from "@/testing/recall-app";
import { scriptedEmbedder, scriptedModel, wordVector } from "@/testing/scripted-models";

const newApp = setUpRecallApp();
const ONE_QUOTE = { semantic: { quotesInContext: 1 } };
/** Puts each key's vector on its value's. */
const meaning = (same) => scriptedEmbedder({ vectorOf: (text) => same[text] && wordVector(same[text]) });

test("finds by vector what shares no word with the query, and says when it is behind", async () => {
  const embedder = meaning({ pets: "I keep bees." });
  const { say, ask, quoted, embedAll } = await newApp({ embedder, settings: ONE_QUOTE });
  await say(["I keep bees."]);
  await say(["It rains."]);
  expect(await ask("bees")).toMatchObject({ degraded: ["embeddings_behind"], quotes: [{ text: "I keep bees." }] });
  await embedAll();
  expect(await ask("pets")).toMatchObject({ degraded: [], quotes: [{ text: "I keep bees." }] });

  const calls = embedder.calls.length;
  expect(await quoted("animals", { embedQuery: false })).toEqual([]);
  expect(embedder.calls).toHaveLength(calls);
});

test.each([
  ["embedder_late", scriptedEmbedder({ vectorOf: () => new Promise(() => {}) })],
  ["embedder_failed", scriptedEmbedder({ vectorOf: () => Promise.reject(new Error("down")) })],
  ["no_embedder", undefined],
])("answers from keywords, and says %s", async (reason, embedder) => {
  const { say, ask } = await newApp({ embedder, settings: ONE_QUOTE });
  await say(["I keep bees."]);
  const { threadId } = await say(["It rains."], {
    settings: { semantic: { embedDeadlineMs: reason === "embedder_late" ? 1 : 9000 } },
  });
  expect(await ask("bees", { threadId })).toMatchObject({ degraded: [reason], quotes: [{ text: "I keep bees." }] });
});

test("never compares vectors of two models", async () => {
  const { say, ask, embedAll, services } = await newApp({
    embedder: meaning({ pets: "I keep bees." }),
    settings: ONE_QUOTE,
  });
  await say(["I keep bees."]);
  await say(["It rains."]);
  await embedAll();
  await ask("pets");
  services.models.embedder = scriptedEmbedder({ name: "other", vectorOf: () => wordVector("I keep bees.") });
  expect(await ask("pets")).toMatchObject({ degraded: ["embeddings_behind"], quotes: [] });
});

test.each([
  [{}, ["cello", "viola"]],
  [{ anchorVectorTopK: 1 }, ["cello"]],
  [{ anchorVectorMin: 0.95 }, ["cello"]],
])("entities near the query pull in their facts, given %o", async (semantic, anchored) => {
  const axes = { strings: [1, 0, 0], cello: [1, 0.1, 0], viola: [1, 0.5, 0] };
  const embedder = scriptedEmbedder({ vectorOf: (text) => axes[text] ?? [0, 0, 1] });
  const { api, ask, embedAll } = await newApp({ embedder, settings: { semantic } });
  const facts = ["cello", "viola", "figs"].map((object) => ({
    predicate: "has",
    object,
    objectType: "THING" as const,
  }));
  await api.addFacts({ dataset: DATASET, facts });
  await embedAll();
  const { trace } = await ask("strings", { include: ["trace"] });
  const pulled = trace!.candidates.filter(({ signals }) => signals.entity).map(({ text }) => text.split(" ")[2]);
  expect(pulled.sort()).toEqual(anchored);
});

async function withEpisodes(episodic = {}) {
  const model = scriptedModel(({ purpose, input }) => {
    if (purpose === "synthesis") return "They keep bees.";
    if (purpose !== "summarise") return { facts: [] };
    return { summary: `Talk of ${input.match(/bees|rain|figs/)}.`, keyLearnings: [] };
  });
  const app = await newApp({ model, settings: { episodic } });
  const finish = async (message, thread?) => {
    const { threadId } = await app.say([message], thread);
    await app.api.endThread({ threadId });
    await drainPipeline(app.services);
    return app.clock.now().toISOString();
  };
  const afterFirst = await finish(saidAt("2025-01-01T00:00:00Z", "I keep bees."));
  await finish(saidAt("2026-08-15T11:00:00Z", "More rain."));
  await finish(saidAt("2026-01-01T00:00:00Z", "I sell figs."), { scope: "shop" });
  const summaries = async (query, options = {}) =>
    (await app.ask(query, { include: ["episodes"], ...options })).episodes!.episodes.map(({ summary }) => summary);
  return { ...app, model, summaries, afterFirst };
}

test("ranks episodes by relevance and recency, within the scope and asOf", async () => {
  const { summaries, afterFirst, ask } = await withEpisodes();
  expect(await summaries("bees")).toEqual(["Talk of bees.", "Talk of rain."]);
  expect(await summaries("rain", { asOf: afterFirst })).toEqual(["Talk of bees."]);
  expect(await summaries("figs", { scope: "shop" })).toHaveLength(3);
  expect((await ask()).pending).toBe(0);
  const recent = await withEpisodes({ contextEpisodes: 1, similarityWeight: 0.2, recencyWeight: 0.8 });
  expect(await recent.summaries("bees")).toEqual(["Talk of rain."]);
});

test("recalls no episode while the episodic layer is off", async () => {
  const { api, summaries } = await withEpisodes();
  const { threadId } = await api.createThread({ dataset: DATASET, settings: { episodic: { enabled: false } } });
  expect(await summaries("bees", { threadId })).toEqual([]);
});

test("searches episodes in every scope, and returns them as getEpisode does", async () => {
  const { api } = await withEpisodes();
  const { episodes } = await api.searchEpisodes({ dataset: DATASET, q: "figs" });
  const { episode } = await api.getEpisode({ episodeId: episodes[0].episodeId });
  expect(episodes).toEqual([{ ...episode, summary: "Talk of figs.", relevanceScore: expect.any(Number) }]);
  await api.deleteEpisode({ episodeId: episode.episodeId });
  expect(await api.searchEpisodes({ dataset: DATASET, q: "figs" })).toEqual({ episodes: [] });
});

test("calls a language model only for a synthesis, and still answers if that fails", async () => {
  const { ask, model, services } = await withEpisodes();
  const calls = model.calls.length;
  await ask("bees", { include: ["episodes", "history", "trace"] });
  expect(model.calls).toHaveLength(calls);
  expect((await ask("bees", { include: ["synthesis"] })).synthesis).toBe("They keep bees.");
  expect(model.calls.at(-1)!.input).toContain("I keep bees.");

  for (const [reason, other] of [
    ["synthesis_failed", scriptedModel(() => "")],
    ["no_model", null],
  ] as const) {
    services.models.language = () => other;
    const { synthesis, degraded, context } = await ask("bees", { include: ["synthesis"], embedQuery: false });
    expect([synthesis, degraded]).toEqual([null, [reason]]);
    expect(context).toContain("I keep bees.");
  }
});
