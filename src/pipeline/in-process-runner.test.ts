import { expect, it, onTestFinished } from "vitest";
import { startModelServer } from "@/testing/model-server";
import { setUpPipelineApp } from "@/testing/pipeline-app";
import { testModels } from "@/testing/test-models";
import { startInProcessRunner } from "./in-process-runner";

const createApp = setUpPipelineApp();

it("stops in the middle of a model call, and hands the step back with its retries", async () => {
  const server = await startModelServer({ reply: () => new Promise(() => {}) });
  onTestFinished(() => server.close());
  const app = await createApp({ settings: { episodic: { maxRetries: 0 } } });
  app.services.models = await testModels(app.services.db, { ...server.googleEnv, EMBEDDING_MODEL: "none" });
  await app.api.endThread({ threadId: await app.chat(["Hello."]) });

  const runner = startInProcessRunner(app.services);
  await expect.poll(() => server.calls, { timeout: 30_000 }).toHaveLength(1);
  await runner.stop();
  expect(await app.episodes()).toMatchObject([
    { status: "pending", retryCount: 0, error: null, steps: [{ outcome: "interrupted" }] },
  ]);
});
