import { InngestTestEngine } from "@inngest/test";
import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { createInngestRunner } from "./inngest-runner";
import { jobs } from "./jobs";

it.each(["GET", "POST", "PUT"])("refuses an unsigned %s, even if the environment asks for dev mode", async (method) => {
  vi.stubEnv("INNGEST_DEV", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const sent = vi.spyOn(globalThis, "fetch").mockResolvedValue(Response.json({}));
  onTestFinished(() => sent.mockRestore());
  const runner = createInngestRunner({ log: pino({ level: "silent" }) }, { eventKey: "test", signingKey: "00" });
  const body = method === "GET" ? null : JSON.stringify({ event: { data: { id: "x" } }, steps: {}, ctx: {} });
  const url = "http://localhost/api/inngest?fnId=soda-episode&stepId=step";
  const response = await runner.handle(new Request(url, { method, body, headers: { host: "localhost" } }));
  expect(response.status).toBe(401);
  expect(sent).not.toHaveBeenCalled();
});

it("wakes a full sweep's work in requests of at most 256 kB", async () => {
  onTestFinished(() => vi.restoreAllMocks());
  const backlog = (limit) => Array.from({ length: limit }, () => ({ id: crypto.randomUUID() }));
  for (const job of jobs) vi.spyOn(job, "due").mockImplementation(async (_, limit) => backlog(limit));
  const sent = vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json({ ids: [], status: 200 }));
  const services = { log: pino({ level: "silent" }), now: () => new Date() };
  const runner = createInngestRunner(services, { eventKey: "test", signingKey: "00" });
  const { result } = await new InngestTestEngine({ function: runner.functions.at(-1) }).execute();
  const bodies = sent.mock.calls.map(([, { body }]) => body);
  expect([result, bodies.flatMap((body) => JSON.parse(body)).length]).toEqual([
    { woken: jobs.length * 1000 },
    jobs.length * 1000,
  ]);
  expect(Math.max(...bodies.map((body) => body.length))).toBeLessThan(256 * 1024);
});

it("asks for a retry that is not early, though Inngest counts from the start of the second", async () => {
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(jobs[0], "step").mockResolvedValue({ kind: "retry", ms: 2000, reason: "Busy." });
  const runner = createInngestRunner({ log: pino({ level: "silent" }) }, { eventKey: "test", signingKey: "00" });
  const step = { run: (_, work) => work() };
  await expect(runner.functions[0].fn({ event: { data: { id: "x" } }, step })).rejects.toMatchObject({
    retryAfter: "3",
  });
});

it("sweeps by itself at most once a minute while it serves requests, and sends only what is due", async () => {
  onTestFinished(() => vi.restoreAllMocks());
  const [looked] = jobs.map((job) => vi.spyOn(job, "due").mockResolvedValue([]));
  const sent = vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json({ ids: [], status: 200 }));
  let time = Date.now();
  const services = { log: pino({ level: "silent" }), now: () => new Date(time) };
  const runner = createInngestRunner(services, { eventKey: "test", signingKey: "00" });
  async function requestAfter(seconds) {
    time += seconds * 1000;
    runner.noteRequest();
    await runner.stop();
    return [looked.mock.calls.length, sent.mock.calls.length];
  }
  expect(await requestAfter(0)).toEqual([1, 0]);
  looked.mockResolvedValue([{ id: "lost" }]);
  expect(await requestAfter(59)).toEqual([1, 0]);
  expect(await requestAfter(1)).toEqual([2, 1]);
});
