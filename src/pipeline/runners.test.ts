import { describe, expect, it, onTestFinished } from "vitest";
import { embeddingProgress } from "@/memory/index/embeddings/embedding-progress";
import { geminiRateLimit, geminiReply, startModelServer } from "@/testing/model-server";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript, purposeOf } from "@/testing/pipeline-script";
import { inProcessHost, realServerHost, testEngineHost } from "@/testing/runner-hosts";
import { testModels } from "@/testing/test-models";
import { sweep } from "./jobs";

const createApp = setUpPipelineApp();

const {
  TEST_INNGEST_URL: baseUrl,
  TEST_INNGEST_EVENT_KEY: eventKey,
  TEST_INNGEST_SIGNING_KEY: signingKey,
} = process.env;
const hosts = [
  { name: "the in-process runner", start: inProcessHost },
  { name: "Inngest's test engine", start: testEngineHost, inngest: true },
  {
    name: "a real Inngest server",
    start: realServerHost({ baseUrl, eventKey, signingKey }),
    inngest: true,
    real: true,
  },
];

const drives = { predicate: "drives", objectType: "PRODUCT", oneValue: true };
const script = pipelineScript({
  "I drive a Honda Civic": { ...drives, object: "Honda Civic" },
  "I switched to a Model 3 last month": { ...drives, object: "Model 3", state: "replaces", from: "2020-01-01" },
});

const PATIENCE = { timeout: 100_000, interval: 50 };

for (const { name, start, inngest, real } of hosts) {
  describe.skipIf(real && !baseUrl)(name, { timeout: 2 * PATIENCE.timeout }, () => {
    /** An app on the real Gemini provider, whose first calls get `replies`. */
    async function running(replies = []) {
      const reply = (call) => replies.shift() ?? (call.schema ? script(call) : "They said hello.");
      const server = await startModelServer({ reply });
      onTestFinished(() => server.close());
      const app = await createApp();
      let skipped = 0;
      app.services.now = () => new Date(Date.now() + skipped);
      app.services.models = await testModels(app.services.db, server.googleEnv);
      const host = await start(app.services, (ms) => {
        skipped += ms;
      });
      onTestFinished(() => host.stop());
      app.services.wake = host.wake;
      const statuses = async (dataset) => (await app.episodes(dataset)).map((each) => each.status);
      const completed = (count) => expect.poll(statuses, PATIENCE).toEqual(Array(count).fill("completed"));
      return { ...app, server, host, completed };
    }

    it("recalls the Model 3 alone, and the Civic as of before the switch, each from its message", async () => {
      const { api, chat, services, server, host } = await running();
      async function tell(content) {
        const threadId = await chat([content]);
        const ended = await api.endThread({ threadId, wait: true, timeoutMs: PATIENCE.timeout });
        expect(ended.status).toBe("completed");
        return (await api.listMessages({ threadId })).messages[0].messageId;
      }
      const civic = await tell("I drive a Honda Civic.");
      const between = services.now().toISOString();
      const model3 = await tell("I switched to a Model 3 last month.");

      const question = { dataset: DATASET, query: "what car do I drive?", include: ["raw"] };
      const now = await api.recall(question);
      expect(now.context).toMatch(/user drives model 3/i);
      expect(now.context).not.toMatch(/civic/i);
      expect(now.facts).toMatchObject([{ sources: [{ messageId: model3 }] }]);
      const then = await api.recall({ ...question, asOf: between });
      expect(then.context).toMatch(/user drives honda civic/i);
      expect(then.context).not.toMatch(/model 3/i);
      expect(then.facts).toMatchObject([{ sources: [{ messageId: civic, quote: "I drive a Honda Civic" }] }]);

      expect(server.calls.map(purposeOf).join(" ")).toMatch(/^summarise extract summarise extract( judge)?$/);
      expect(host.seen.length > 0).toBe(Boolean(inngest));
      expect(host.seen.join()).not.toMatch(/civic|model 3|user_7/i);
    });

    it("extracts a thread once, when its own interval has passed", async () => {
      const app = await running();
      const every = (autoEpisodeIntervalMs) => ({ settings: { episodic: { autoEpisodeIntervalMs } } });
      await app.chat(["Hello."], { dataset: "slow", ...every(86_400_000) });
      const { threadId } = await app.api.createThread({ dataset: DATASET, ...every(4000) });
      const messages = ["One.", "Two.", "Three."].map((content) => ({ role: "user", content }));
      // Only a real server debounces, so only there can separate writes be told to make one run.
      for (const batch of real ? messages.map((each) => [each]) : [messages]) {
        await app.api.addMessages({ threadId, messages: batch });
      }
      if (!inngest) app.host.pass(4000);
      await app.completed(1);
      const [episode] = await app.episodes();
      expect(episode.messageCount).toBe(3);
      expect(Date.parse(episode.createdAt) - Date.parse(episode.endedAt)).toBeGreaterThanOrEqual(4000);
      expect(await app.episodes("slow")).toEqual([]);
      expect(app.host.runs.filter((run) => run === "thread-debounced")).toHaveLength(inngest ? 2 : 0);
    });

    it("works through a backlog in order", async () => {
      const app = await running();
      await app.chat(Array(30).fill("Hello."), { settings: { episodic: { maxMessages: 10 } } });
      await app.completed(3);
      const times = (await app.episodes()).flatMap((each) => [each.processingStartedAt, each.processingCompletedAt]);
      expect(times).toEqual(times.toSorted());
    });

    it("waits out a rate limit, and retries a bad reply", async () => {
      const app = await running([geminiRateLimit("2s"), geminiReply("")]);
      await app.api.endThread({ threadId: await app.chat(["I drive a Honda Civic."]) });
      const outcomes = async () => (await app.episodes())[0].steps.map((run) => run.outcome);
      for (const [outcome, waitMs] of Object.entries({ rate_limited: 2000, failed: 10_000 })) {
        await expect.poll(outcomes, PATIENCE).toContain(outcome);
        if (!inngest) app.host.pass(waitMs);
      }
      await app.completed(1);
      const [{ steps, retryCount }] = await app.episodes();
      const [limited, failed, done] = steps.map((run) => Date.parse(run.startedAt));
      expect([failed - limited >= 2000, done - failed >= 10_000, retryCount]).toEqual([true, true, 1]);
      expect(app.host.seen.some((sent) => sent.includes("RetryAfterError"))).toBe(Boolean(inngest));
    });

    it("embeds what is written, and compacts a thread that asks for it", async () => {
      const app = await running();
      const threadId = await app.chat(Array(12).fill("Hello there."), { autoCompactThreshold: 4 });
      await expect.poll(async () => (await app.api.getThread({ threadId })).lastCompactedAt, PATIENCE).not.toBeNull();
      await expect.poll(() => embeddingProgress(app.services, app), PATIENCE).toMatchObject({ remaining: 0 });
    });

    it("leaves its sweep nothing to start once the work is done", async () => {
      const app = await running();
      await app.api.endThread({ threadId: await app.chat(["I drive a Honda Civic."]) });
      await app.host.sweep();
      await app.completed(1);
      await expect.poll(() => sweep(app.services), PATIENCE).toEqual([]);
    });

    it("finishes by its sweep what lost every wake-up", async () => {
      const app = await running();
      app.services.wake = () => {};
      await app.chat(["I drive a Honda Civic."]);
      await app.api.endThread({ threadId: await app.chat(["Hello."]) });
      await app.host.sweep();
      await app.completed(2);
      expect(await app.claims()).toHaveLength(1);
    });
  });
}
