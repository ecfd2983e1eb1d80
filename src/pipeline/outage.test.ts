import { describe, expect, it, onTestFinished } from "vitest";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { retryFailedEpisodes } from "@/memory/episodes/requeue-episodes";
import { countTokens } from "@/models/tokens";
import { fullAccess } from "@/projects/projects";
import { geminiRateLimit, startModelServer } from "@/testing/model-server";
import { setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript, purposeOf } from "@/testing/pipeline-script";
import { scriptedModel, wordVector } from "@/testing/scripted-models";
import { testModels } from "@/testing/test-models";

const createApp = setUpPipelineApp();
const script = pipelineScript();
const settings = { episodic: { maxRetries: 0, maxMessages: 10 } };
const HEALTHY = { status: "ok", services: { postgres: "ok" } };

/** An app on the real Gemini provider, whose calls get the HTTP status that `statusFor` gives, if it gives one. */
async function failingApp(statusFor) {
  const reply = (call) => (statusFor(call) ? Response.json({}, { status: statusFor(call) }) : script(call));
  const server = await startModelServer({ reply });
  onTestFinished(() => server.close());
  const app = await createApp({ settings });
  app.services.models = await testModels(app.services.db, { ...server.googleEnv, EMBEDDING_MODEL: "none" });
  return { ...app, server };
}

async function pass(app, ms) {
  app.clock.advance(ms);
  await app.drain();
}

const statuses = async (app) => (await app.episodes()).map(({ status }) => status);

describe("a model that is down", () => {
  it.each([503, 401])(
    "with HTTP %i uses no retry, shows in the health reply, and its backlog drains unaided",
    async (code) => {
      let status = code;
      const app = await failingApp(() => status);
      await app.converse(Array(30).fill("Hello."));
      expect([app.server.calls.length, await app.api.health()]).toEqual([1, HEALTHY]);
      for (let sweep = 0; sweep < 8; sweep++) await pass(app, DAY_MS);
      expect(await statuses(app)).toEqual(Array(3).fill("pending"));
      expect(await app.api.health()).toEqual({
        status: "degraded",
        services: { postgres: "ok", pipeline: "stuck" },
        stuck: ["model"],
      });
      status = null;
      await pass(app, 60 * MINUTE_MS);
      expect([await statuses(app), await app.api.health()]).toEqual([Array(3).fill("completed"), HEALTHY]);
    },
  );

  it("is asked again after a tenth of the time that it has been down", async () => {
    const app = await failingApp(() => 500);
    await app.converse(["Hello."]);
    const waits = [];
    for (const ms of [0, 10 * MINUTE_MS, DAY_MS]) {
      await pass(app, ms);
      const [{ nextAttemptAt, updatedAt }] = await app.episodes();
      waits.push(Math.round((Date.parse(nextAttemptAt) - Date.parse(updatedAt)) / 1000));
    }
    expect(waits).toEqual([10, 60, 3600]);
  });

  it("for one episode alone holds up no other", async () => {
    const app = await failingApp(({ input }) => input.includes("Poison") && 500);
    await app.converse(["Poison."]);
    await app.converse(["Hello."]);
    for (let sweep = 0; sweep < 15; sweep++) await pass(app, 10_000);
    expect(await statuses(app)).toEqual(["pending", "completed"]);
  });
});

it("a model that always times out fails the episode in the end", async () => {
  const server = await startModelServer({ reply: () => new Promise(() => {}) });
  onTestFinished(() => server.close());
  const app = await createApp();
  const env = { ...server.googleEnv, EMBEDDING_MODEL: "none", MODEL_TIMEOUT_MS: 20 };
  app.services.models = await testModels(app.services.db, env);
  await app.converse(["Hello."]);
  for (let sweep = 0; sweep < 5; sweep++) await pass(app, 60 * MINUTE_MS);
  expect(await app.episodes()).toMatchObject([{ status: "failed", error: expect.stringMatching(/MODEL_TIMEOUT_MS/) }]);
});

it("extraction and checkpoints work on a fussy server with a small context, whose model thinks aloud", async () => {
  const refuse = (message) => Response.json({ error: { message } }, { status: 400 });
  function reply(call, { messages, max_tokens, max_completion_tokens, temperature }) {
    const input = countTokens(messages.map(({ content }) => content).join("\n"));
    if (max_tokens) return refuse("Unsupported parameter: max_tokens");
    if (temperature !== undefined) return refuse("Unsupported parameter: temperature");
    if (input + max_completion_tokens > 4096) return refuse("This request exceeds the context length.");
    const answer = call.schema ? JSON.stringify(pipelineScript({ "I like figs": {} })(call)) : "Notes.";
    return `Hm, wombats.</think>${answer}`;
  }
  const server = await startModelServer({ reply });
  onTestFinished(() => server.close());
  const app = await createApp({ settings });
  const env = { ...server.openaiEnv, MODEL: "openai:fussy", EMBEDDING_MODEL: "none" };
  app.services.models = await testModels(app.services.db, env);
  await app.converse(["I like figs."]);
  const threadId = await app.chat(Array(12).fill("Some words here. ".repeat(100)), { dataset: "long" });
  await app.api.compact({ threadId });
  const stored = JSON.stringify([
    await app.api.exportDataset({ dataset: "user_7" }),
    await app.api.prepare({ threadId }),
  ]);
  expect(stored).toMatch(/"predicate":"likes".*Notes\./);
  expect(stored).not.toContain("wombats");
});

it("an embedder that counts each text against 100 a minute drains its backlog while recalls use 70", async () => {
  let left = 0;
  const embed = (texts, size) => {
    if (texts.length > left) return geminiRateLimit("60s");
    left -= texts.length;
    return texts.map((text) => wordVector(text, size));
  };
  const server = await startModelServer({ embed });
  onTestFinished(() => server.close());
  const app = await createApp();
  app.services.models = await testModels(app.services.db, { ...server.googleEnv, MODEL: "none" });
  await app.chat(Array.from({ length: 240 }, (_, n) => `I own painting number ${n}.`));
  for (let minute = 0; minute < 20; minute++) {
    left = 30;
    await pass(app, MINUTE_MS);
  }
  expect(await app.api.getEmbeddingProgress({})).toMatchObject({ remaining: 0 });
});

it("a database that goes away during a step uses no retry", async () => {
  const faults = [Object.assign(new Error("terminating connection"), { code: "57P01" })];
  const app = await createApp({ settings, model: scriptedModel((call) => faults.pop() ?? script(call)) });
  await app.converse(["Hello."]);
  await pass(app, 1000);
  expect(await statuses(app)).toEqual(["completed"]);
});

it("all of a project's failed episodes can be run again at once, each from its step", async () => {
  let status = 400;
  const app = await failingApp((call) => purposeOf(call) === "extract" && status);
  await app.converse(Array(20).fill("Hello."));
  await app.converse(["Hello."], { dataset: "other" });
  expect(await statuses(app)).toEqual(["failed", "failed"]);
  status = null;
  const ctx = { ...app.services, access: await fullAccess(app.services.db, app.projectId) };
  expect(await retryFailedEpisodes(ctx)).toEqual({ retried: 3 });
  await app.drain();
  expect(await statuses(app)).toEqual(["completed", "completed"]);
  expect(app.server.calls.slice(6).map(purposeOf)).toEqual(Array(3).fill("extract"));
});

describe("the health reply", () => {
  it("names what a runner that has stopped leaves undone", async () => {
    const app = await createApp({ model: scriptedModel(script) });
    await app.api.endThread({ threadId: await app.chat(["Hello."]) });
    await app.chat(["Hello again."]);
    const stuckAfter = async (minutes) => {
      app.clock.advance(minutes * MINUTE_MS);
      return (await app.api.health()).stuck;
    };
    expect([await stuckAfter(9), await stuckAfter(2), await stuckAfter(30)]).toEqual([
      undefined,
      ["episodes"],
      ["threads", "episodes"],
    ]);
    await app.drain();
    expect(await stuckAfter(1)).toBeUndefined();
  });

  it("is well while episodes wait for a model to be set", async () => {
    const app = await createApp();
    await app.converse(["Hello."]);
    app.clock.advance(DAY_MS);
    expect(await app.api.health()).toEqual(HEALTHY);
  });
});
