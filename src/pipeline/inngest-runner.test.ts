import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { createInngestRunner } from "./inngest-runner";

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
