import { expect, it, onTestFinished } from "vitest";
import { MemorySoda } from "@/client";
import { type LaunchedServer, launchServer } from "@/testing/launch-server";
import { startModelServer } from "@/testing/model-server";
import { wordVector } from "@/testing/scripted-models";

const THINGS = ["bees", "cello", "olives", "kayak", "ferns", "chess", "tandem", "pottery", "stamps", "quilts"];
const PLACES = ["attic", "garden", "cellar", "office", "harbour"];
const QUERIES = ["Where is the kayak?", "pottery in the cellar", "What do I own?"];

const messages = Array.from({ length: 350 }, (_, n) => ({
  role: "user" as const,
  content: `Note ${n}: my ${THINGS[n % THINGS.length]} went to the ${PLACES[n % 7] ?? "tip"}.`,
  createdAt: new Date(Date.UTC(2024, 0, 1, n)).toISOString(),
}));
const facts = THINGS.map((object, n) => ({ predicate: "owns", object, objectType: "THING", saidAt: `2024-02-1${n}` }));

/** Two models of one size, so that mixing their vectors would raise no error. The new one can be made to hang. */
async function embeddingModels() {
  const state = { model: "old", allowed: Infinity, embedded: 0 };
  const server = await startModelServer({
    async embed(texts) {
      const isQuery = texts.length === 1 && QUERIES.includes(texts[0]);
      if (!isQuery && state.embedded >= state.allowed) await new Promise(() => {});
      if (!isQuery) state.embedded += texts.length;
      return texts.map((text) => wordVector(state.model === "old" ? [...text.toLowerCase()].reverse().join("") : text));
    },
  });
  onTestFinished(() => server.close());
  return { state, env: (name: string) => ({ ...server.openaiEnv, EMBEDDING_MODEL: `openai:${name}` }) };
}

async function fill(client: MemorySoda, dataset: string) {
  await client.importThreads(dataset, [{ key: "notes", messages }]);
  await client.addFacts(dataset, facts);
}

const recallAll = (client: MemorySoda, dataset: string) =>
  Promise.all(QUERIES.map((query) => client.recall({ dataset, query, include: ["trace"] })));

async function settled(client: MemorySoda, dataset: string) {
  const degraded = async () => (await recallAll(client, dataset)).flatMap((recalled) => recalled.degraded);
  await expect.poll(degraded, { timeout: 100_000, interval: 200 }).toEqual([]);
  return (await recallAll(client, dataset)).map(({ context, trace }) => ({
    context,
    ranked: trace.candidates.map(({ text, score }) => `${text} ${score.toFixed(5)}`),
  }));
}

it("answers throughout a change of embedding model and a crash, and ends equal to a fresh load", {
  timeout: 400_000,
}, async () => {
  const { state, env } = await embeddingModels();
  const first = await launchServer({ env: env("old") });
  const launched: LaunchedServer[] = [first];
  onTestFinished(async () => {
    for (const server of launched.reverse()) await server.stop();
  });
  const clientOf = ({ url }: LaunchedServer) => new MemorySoda({ baseUrl: url, apiKey: first.apiKey, maxRetries: 0 });
  async function restart(signal: NodeJS.Signals, allowed: number) {
    await launched.at(-1).kill(signal);
    Object.assign(state, { model: "new", allowed, embedded: 0 });
    launched.push(await launchServer({ env: { ...env("new"), ...first.database } }));
    return clientOf(launched.at(-1));
  }
  async function expectAnswers(client: MemorySoda) {
    const [kayak, pottery] = await recallAll(client, "changed");
    expect(kayak.context).toContain("my kayak went");
    expect(pottery.context).toContain("my pottery went to the cellar");
    return kayak.degraded;
  }
  await fill(clientOf(first), "changed");
  const before = await settled(clientOf(first), "changed");

  const midway = await restart("SIGTERM", 150);
  const embedded = async () => {
    expect(await expectAnswers(midway)).toContain("embeddings_behind");
    return state.embedded;
  };
  await expect.poll(embedded, { timeout: 100_000 }).toBeGreaterThanOrEqual(150);
  await expectAnswers(midway);
  const progress = () => midway.getEmbeddingProgress({ dataset: "changed" });
  await expect.poll(async () => (await progress()).embedded, { timeout: 100_000 }).toBeGreaterThan(50);
  expect((await progress()).remaining).toBeGreaterThan(0);

  const last = await restart("SIGKILL", Infinity);
  for (let degraded = await expectAnswers(last); degraded.length > 0; ) degraded = await expectAnswers(last);
  const changed = await settled(last, "changed");
  expect(state.embedded).toBeLessThan(messages.length);

  await fill(last, "fresh");
  expect(changed).toEqual(await settled(last, "fresh"));
  expect(changed).not.toEqual(before);
});
