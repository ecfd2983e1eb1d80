import { expect, onTestFinished, test, vi } from "vitest";
import { startInProcessRunner } from "@/pipeline/in-process-runner";
import { DATASET as dataset, setUpRecallApp } from "@/testing/recall-app";
import { scriptedEmbedder } from "@/testing/scripted-models";

const newApp = setUpRecallApp();
const vegan = "I am a vegan.";

/** Its embedder knows that a vegan has a diet, and gives the vegan's vector when `ready` does. */
async function runningApp(ready, embedDeadlineMs = 60_000) {
  const [diet] = await scriptedEmbedder().embed(["diet"], "query", {});
  const embedder = scriptedEmbedder({
    vectorOf: (text) => (text.includes("vegan") ? ready(text).then(() => diet) : undefined),
  });
  const app = await newApp({ embedder, settings: { semantic: { embedDeadlineMs } } });
  const { wake, isEmbedding, stop } = startInProcessRunner(app.services);
  onTestFinished(stop);
  Object.assign(app.services, { wake: vi.fn(wake), isEmbedding });
  return app;
}

test.each([
  ["message", (app) => app.say([vegan])],
  ["note", (app) => app.api.putNote({ dataset, text: vegan })],
  ["shared note", (app) => app.api.putNote({ dataset: "handbook", text: vegan })],
  ["fact", (app) => app.api.addFacts({ dataset, facts: [{ predicate: "is", object: "vegan" }] })],
])("a %s is found by its meaning as soon as its write returns", async (_, write) => {
  const app = await runningApp(() => new Promise((resolve) => setTimeout(resolve, 100)));
  await write(app);
  const { context, degraded } = await app.ask("diet", { shared: ["handbook"] });
  expect(degraded).toEqual([]);
  expect(context).toContain("vegan");
});

test("a vector that is late holds a recall only until the deadline", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const app = await runningApp(() => held, 300);
  await app.api.putNote({ dataset, text: `${vegan} I like figs.` });
  const { context, degraded } = await app.ask("figs").finally(release);
  expect(degraded).toHaveLength(1);
  expect(context).toContain("vegan");
});

test("a message that has every word of the query is found without waiting for its vector", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const app = await runningApp(() => held);
  await app.say(["I am a vegan who grows figs on the balcony."]);
  const { context, degraded } = await app.ask("figs on the balcony").finally(release);
  expect(degraded).toEqual(["embeddings_behind"]);
  expect(context).toContain("vegan");
});

test("a recall does not wait for what is written after it began", async () => {
  const held = [];
  // The figs are an earlier test's, whose vectors the backlog may still lack.
  const app = await runningApp(async (text) => text.includes("figs") || new Promise((resolve) => held.push(resolve)));
  await app.say([vegan]);
  const asking = app.ask("diet");
  await vi.waitFor(() => expect(held).toHaveLength(1), 30_000);
  await vi.waitFor(() => expect(app.services.wake).toHaveBeenCalledWith({ kind: "embeddings", dueNow: true }), 30_000);
  await app.say(["My sister is a vegan too."]);
  held[0]();
  const { context } = await asking;
  await vi.waitFor(() => expect(held).toHaveLength(2), 30_000);
  held[1]();
  expect(context).toContain(vegan);
});

test("once the embedder has fallen behind by more than the deadline, no recall waits for it", async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const app = await runningApp(() => held, 300);
  await app.api.putNote({ dataset, text: `${vegan} I like plums.` });
  await app.ask("plums");
  await new Promise((resolve) => setTimeout(resolve, 300));
  app.services.wake.mockClear();
  const { context } = await app.ask("plums").finally(release);
  expect(app.services.wake).not.toHaveBeenCalled();
  expect(context).toContain("plums");
});
