import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MemorySoda } from "@/client";
import { launchServer } from "@/testing/launch-server";
import { startModelHub } from "@/testing/model-hub";
import { tinyEmbeddingModel } from "@/testing/tiny-embedding-model";

const patiently = { timeout: 150_000 };

test("a server with no hub recalls by keyword, says so once, and catches up unaided", patiently, async () => {
  const hub = await startModelHub(tinyEmbeddingModel());
  hub.mode = "down";
  const folder = await mkdtemp(join(tmpdir(), "soda-models-"));
  const env = { EMBEDDING_MODEL: "local:tiny/embedder", HF_ENDPOINT: hub.url, MODEL_CACHE_DIR: folder };
  const server = await launchServer({ env });
  onTestFinished(async () => {
    await Promise.all([server.stop(), hub.close()]);
    await rm(folder, { recursive: true });
  });
  const memory = new MemorySoda({ baseUrl: server.url, apiKey: server.apiKey });
  const recall = () => memory.recall({ dataset: "ana", query: "bees" });

  await server.printed(/Soda goes on without it/);
  const { threadId } = await memory.createThread({ dataset: "ana" });
  await memory.addMessage(threadId, { role: "user", content: "I keep bees for honey." });
  const meanwhile = await recall();
  expect(meanwhile.context).toContain("I keep bees for honey.");
  expect(meanwhile.degraded).not.toEqual([]);

  hub.mode = "up";
  await vi.waitUntil(async () => (await recall()).degraded.length === 0, { ...patiently, interval: 250 });
  expect(server.output().match(/is not available/g)).toHaveLength(1);
});
