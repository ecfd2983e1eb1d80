import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { MemorySoda } from ".";

const newApp = setUpTestApp();

test("the README's first example prints the block that follows it", async () => {
  const readme = readFileSync(new URL("../../README.md", import.meta.url), "utf8");
  const [, code, block] = /```ts\nimport .*?\n(.*?)```\n\n```\n(.*?)```/s.exec(readme)!;
  const { services, apiKey } = await newApp();
  vi.stubEnv("MEMORY_SODA_BASE_URL", await serveApi(services));
  vi.stubEnv("MEMORY_SODA_API_KEY", apiKey);
  const log = vi.fn();
  await new Function("MemorySoda", "console", `return (async () => {${code}})()`)(MemorySoda, { log });
  expect(log.mock.calls).toEqual([[block]]);
});
