import { readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchServer } from "@/testing/launch-server";
import { REPOSITORY } from "@/testing/repository";
import { setUpProjects } from "./scratch";
import { run } from "./shell";

const newProject = setUpProjects();
let tarball;
let server;

beforeAll(async () => {
  const folder = newProject("packed");
  const printed = await run(`npm run --silent pack:client -- --pack-destination "${folder}"`, REPOSITORY);
  tarball = join(folder, printed.trim().split("\n").at(-1));
  server = await launchServer();
});
afterAll(() => server.stop());

async function projectWith(name, packages, code) {
  const project = newProject(name);
  await run(`npm install "${tarball}" ${packages}`, project);
  writeFileSync(join(project, "app.ts"), code);
  return project;
}

function typeCheck(project, flags = "") {
  return run(
    `"${REPOSITORY}/node_modules/.bin/tsc" --strict --module nodenext --target es2023 ${flags} app.ts`,
    project,
  );
}

function runApp(project) {
  return run("node app.js", project, { MEMORY_SODA_BASE_URL: server.url, MEMORY_SODA_API_KEY: server.apiKey });
}

const CLIENT_APP = `
  import { MemorySoda } from "soda-memory-client";
  const memory = new MemorySoda();
  await memory.addFacts("ada", [{ predicate: "keeps", object: "bees" }]);
  console.log((await memory.trpc.recall.query({ dataset: "ada" })).context);
  export async function mistakes() {
    // @ts-expect-error
    await memory.recall({ dataset: 42 });
    // @ts-expect-error
    await memory.addMessage("id", { role: "robot", content: "Hello." });
    // @ts-expect-error
    await memory.trpc.recall.query({ datset: "ada" });
    // @ts-expect-error
    (await memory.recall({ dataset: "ada" })).contxt;
  }`;

test("alone in a project, the client is under 5 MB, runs, and makes a wrong argument a type error", async () => {
  const project = await projectWith("alone", "", CLIENT_APP);
  expect(readdirSync(join(project, "node_modules"))).toEqual([".package-lock.json", "soda-memory-client"]);
  const kilobytes = Number.parseInt(await run("du -sk node_modules", project), 10);
  console.log(`The client installs in ${kilobytes} kB.`);
  expect(kilobytes).toBeLessThan(5000);
  await typeCheck(project, "--skipLibCheck false");
  expect(await runApp(project)).toContain("user keeps bees");
});

const AI_APP = `
  import { simulateReadableStream, stepCountIs, streamText, wrapLanguageModel } from "ai";
  import { MockLanguageModelV3 } from "ai/test";
  import { MemorySoda } from "soda-memory-client";
  import { memoryMiddleware, memoryTools } from "soda-memory-client/ai";
  const memory = new MemorySoda();
  const dataset = crypto.randomUUID();
  await memory.addFacts(dataset, [{ predicate: "keeps", object: "bees" }]);
  const finish = { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } };
  const steps: any[][] = [
    [{ type: "tool-call", toolCallId: "1", toolName: "recall", input: "{}" }, finish],
    [{ type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta: "Bees." }, { type: "text-end", id: "t" }, finish],
  ];
  const mock = new MockLanguageModelV3({ doStream: async () => ({ stream: simulateReadableStream({ chunks: steps.shift()! }) }) });
  const model = wrapLanguageModel({ model: mock, middleware: memoryMiddleware({ dataset, threadKey: "chat" }) });
  await streamText({ model, tools: memoryTools({ dataset }), prompt: "What do I keep?", stopWhen: stepCountIs(2) }).text;
  const { threads } = await memory.exportDataset(dataset);
  console.log(JSON.stringify({ call: mock.doStreamCalls[0], stored: threads[0].messages }));
  // @ts-expect-error
  export const mistake = () => memoryMiddleware({ threadKey: "chat" });`;

test.each([6, 7])("beside ai %i, the middleware and the tools type-check and run", async (version) => {
  const project = await projectWith(`ai-${version}`, `ai@${version}`, AI_APP);
  await typeCheck(project, "--skipLibCheck");
  const { call, stored } = JSON.parse(await runApp(project));
  expect(JSON.stringify(call.prompt)).toContain("user keeps bees");
  expect(call.tools[0].inputSchema.properties.query.description).toBeTruthy();
  expect(stored.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant"]);
  expect(stored[2].content[0].output.value.context).toContain("user keeps bees");
});

test("both entries run in Vercel's edge runtime", async () => {
  const options = JSON.stringify({ baseUrl: server.url, apiKey: server.apiKey });
  const project = await projectWith(
    "edge",
    "",
    `
    import { MemorySoda } from "soda-memory-client";
    import { memoryMiddleware, memoryTools } from "soda-memory-client/ai";
    const bound = { dataset: "edge", client: new MemorySoda(${options}) };
    const prompt = [{ role: "user", content: [{ type: "text", text: "What do I keep?" }] }];
    globalThis.done = memoryTools(bound).remember.execute({ facts: [{ predicate: "keeps", object: "goats" }] }, {})
      .then(() => memoryMiddleware({ ...bound, threadKey: "chat" }).transformParams({ params: { prompt } }));`,
  );
  const [bundle] = buildSync({ entryPoints: [join(project, "app.ts")], bundle: true, write: false }).outputFiles;
  const { EdgeRuntime } = createRequire(import.meta.url)("next/dist/compiled/edge-runtime");
  const params = await new EdgeRuntime().evaluate(`${bundle.text}; done`);
  expect(JSON.stringify(params)).toContain("user keeps goats");
});
