import { pino } from "pino";
import { expect, test } from "vitest";
import { request } from "@/testing/request";
import { scriptedEmbedder } from "@/testing/scripted-models";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();

async function loggingAt(level, options) {
  const { services, apiKey: token } = await newApp(options);
  const lines = [];
  const url = await serveApi({ ...services, log: pino({ level }, { write: (line) => lines.push(JSON.parse(line)) }) });
  return { lines, token, send: (route, body) => request(url, route, { token, body }) };
}

test("every line of a request has its id, and none has users' text, a dataset's name or the key", async () => {
  const embedder = scriptedEmbedder({ vectorOf: (text) => Promise.reject(new Error(`Cannot embed ${text}`)) });
  const { lines, token, send } = await loggingAt("debug", { embedder });
  const replies = [
    await send("POST /api/trpc/turn", { dataset: "quokka", messages: [{ role: "user", content: "I keep a quokka." }] }),
    await send("POST /v1/memory/recall", { dataset: "quokka", query: "Where is my quokka?" }),
    await send("GET /v1/memory/semantic/datasets/quokka/facts?q=quokka&limit=quokka"),
    await send("POST /api/trpc/quokka", { quokka: 1 }),
    await send("GET /v1/quokka"),
  ];
  const ids = replies.map(({ headers }) => headers.get("x-request-id"));
  expect(
    lines.filter(({ status }) => status).map(({ requestId, operation, status }) => [requestId, operation, status]),
  ).toEqual([
    [ids[0], "turn", 200],
    [ids[1], "recall", 200],
    [ids[2], "listFacts", 400],
    [ids[3], "api/trpc", 404],
    [ids[4], undefined, 404],
  ]);
  expect(lines).toContainEqual(expect.objectContaining({ requestId: ids[1], msg: "A query could not be embedded." }));
  expect(JSON.stringify(lines)).not.toMatch(new RegExp(`quokka|${token}`));
});

test("by default a refusal is logged, and a quick success is not", async () => {
  const { lines, send } = await loggingAt("info");
  await send("OPTIONS /v1/threads");
  await send("POST /v1/memory/recall", {});
  expect(lines).toMatchObject([{ operation: "recall", status: 400 }]);
});
