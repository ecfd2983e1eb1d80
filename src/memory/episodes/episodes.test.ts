import { describe, expect, it } from "vitest";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";

const createApp = setUpPipelineApp();
const bees = () => scriptedModel(pipelineScript({ "I keep bees": { predicate: "keeps", object: "bees" } }));

describe("episodes", () => {
  it("show their summary, their extent and each step that ran", async () => {
    const app = await createApp({ model: bees() });
    const threadId = await app.converse([{ role: "user", content: "I keep bees.", createdAt: "2022-03-10T09:00:00Z" }]);
    const [{ episodeId }] = await app.episodes();
    expect((await app.api.getEpisode({ episodeId })).episode).toMatchObject({
      threadId,
      dataset: DATASET,
      projectId: app.projectId,
      status: "completed",
      summary: "I keep bees.",
      messageCount: 1,
      startedAt: "2022-03-10T09:00:00.000Z",
      error: null,
      steps: [
        { step: "summarise", outcome: "done", model: "scripted:model" },
        { step: "extract", outcome: "done", model: "scripted:model" },
        { step: "judge", outcome: "done", model: null },
      ],
    });
    expect(await app.api.endThread({ threadId })).toEqual({ threadId, episodeQueued: false, status: "completed" });
  });

  it.each(["episodeId", "endedAt"])(
    "page each once by %s, though they tie and more are written meanwhile",
    async (field) => {
      const app = await createApp();
      const write = () => app.converse([{ role: "user", content: "Hi.", createdAt: "2026-01-01T00:00:00Z" }]);
      for (let count = 0; count < 5; count++) await write();
      const expected = (await app.episodes()).map((each) => each.episodeId).reverse();
      const seen = [];
      for (let hasMore = true, before; hasMore; await write()) {
        const page = await app.api.listEpisodes({ dataset: DATASET, status: "pending", limit: 2, before });
        seen.push(...page.episodes.map((each) => each.episodeId));
        [hasMore, before] = [page.hasMore, page.episodes.at(-1)?.[field]];
        for (const { endedAt } of page.episodes) expect(new Date(endedAt)).toEqual(new Date("2026-01-01T00:00:00Z"));
      }
      expect(seen).toEqual(expected);
      const none = { episodes: [], hasMore: false };
      expect(await app.api.listEpisodes({ dataset: DATASET })).toEqual({ ...none, total: 0 });
      const before = "2026-01-01T00:00:00Z";
      expect(await app.api.listEpisodes({ dataset: DATASET, status: "all", before })).toMatchObject(none);
    },
  );

  it("are listed in every scope, or as recalled in the one that is given", async () => {
    const app = await createApp({ model: bees() });
    for (const scope of [undefined, "shop", "support"]) await app.converse([`In ${scope ?? "none"}.`], { scope });
    const listed = async (scope?) => (await app.api.listEpisodes({ dataset: DATASET, scope })).episodes;
    expect(await listed()).toHaveLength(3);
    expect((await listed("shop/run-7")).map((each) => each.summary).sort()).toEqual(["In none.", "In shop."]);
  });

  it("stay deleted, and leave their facts", async () => {
    const app = await createApp({ model: bees() });
    const threadId = await app.converse(["I keep bees."]);
    const [{ episodeId }] = await app.episodes();
    expect(await app.api.deleteEpisode({ episodeId })).toMatchObject({ episodeId, deleted: true });
    await app.api.reextractThread({ threadId });
    await app.drain();
    expect(await app.episodes()).toEqual([]);
    expect(await app.claims()).toEqual(["user keeps bees"]);
    await expect(app.api.getEpisode({ episodeId })).rejects.toThrow("No episode");
  });

  it("refuse a retry once completed, and name the way to extract again", async () => {
    const app = await createApp({ model: bees() });
    await app.converse(["I keep bees."]);
    const [{ episodeId }] = await app.episodes();
    await expect(app.api.retryEpisode({ episodeId })).rejects.toThrow("reextractThread");
  });
});

describe("endThread with wait", () => {
  it("gives up at its deadline, and says how far extraction came", async () => {
    const app = await createApp({ model: bees() });
    const threadId = await app.chat(["I keep bees."]);
    expect(await app.api.endThread({ threadId, wait: true, timeoutMs: 30 })).toMatchObject({ status: "pending" });
  });

  it("does not wait for a retry that comes after its deadline", async () => {
    const app = await createApp({ model: scriptedModel(() => ""), settings: { episodic: { maxRetries: 9 } } });
    const threadId = await app.converse(["I keep bees."]);
    for (const ms of [10_000, 40_000, 160_000]) {
      app.clock.advance(ms);
      await app.drain();
    }
    expect(await app.api.endThread({ threadId, wait: true, timeoutMs: 300_000 })).toMatchObject({ status: "pending" });
  });
});

describe("extracting a thread again", () => {
  it("adds what today's model finds, and doubles no fact or source", async () => {
    const app = await createApp({ model: bees() });
    const threadId = await app.converse(["I keep bees. I play cello. I like figs."]);
    const [first] = await app.episodes();
    const script = pipelineScript({
      "I keep bees": { predicate: "keeps", object: "honey bees" },
      "I play cello": { predicate: "plays", object: "cello" },
    });
    const today = scriptedModel((call) => {
      if (call.purpose !== "judge") return script(call);
      const { statement, candidates } = JSON.parse(call.input).find(({ claim }) => claim.includes("honey"));
      const { candidate } = candidates.find(({ claim }) => claim === "user keeps bees");
      return { verdicts: [{ statement, candidate, verdict: "duplicate" }] };
    });
    app.services.models.language = () => today;
    for (let times = 0; times < 2; times++) {
      expect(await app.api.reextractThread({ threadId })).toMatchObject({ episodeQueued: true });
      await app.drain();
    }
    expect(await app.claims()).toEqual(["user keeps bees", "user plays cello"]);
    const { facts } = await app.api.listFacts({ dataset: DATASET });
    expect(facts.map((fact) => fact.sources.length)).toEqual([1, 1]);
    expect(await app.episodes()).toMatchObject([
      { status: "completed", processingCompletedAt: first.processingCompletedAt },
    ]);
  });
});
