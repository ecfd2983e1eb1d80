import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { runSoda } from "@/testing/launch-server";
import { startModelServer } from "@/testing/model-server";
import { pipelineScript, purposeOf } from "@/testing/pipeline-script";

const script = pipelineScript({
  "I work at Harrow": { predicate: "works at", object: "Harrow Logistics" },
  "I work at Quillon": { predicate: "works at", object: "Quillon Bank" },
  "allergic to shellfish": { predicate: "is allergic to", object: "shellfish", oneValue: true },
  "allergic to penicillin": { predicate: "is allergic to", object: "penicillin", oneValue: true },
});

describe("soda eval", () => {
  it("counts a stale fact and a failed episode, and goes on from its log", {
    timeout: 180_000,
  }, async () => {
    const server = await startModelServer({
      reply: (call) => (purposeOf(call) === "extract" && call.input.includes("alcohol") ? '{"facts":[' : script(call)),
    });
    const folder = await mkdtemp(join(tmpdir(), "soda-eval-"));
    onTestFinished(() => Promise.all([server.close(), rm(folder, { recursive: true })]));
    async function run(limit) {
      const args = ["eval", "--model", "openai:scripted", "--limit", limit, "--log", "log.jsonl"];
      const soda = runSoda(args, folder, server.openaiEnv);
      expect(await soda.exited, soda.output()).toBe(0);
      return soda.output().replace(/ {2,}/g, " | ");
    }

    await run("2");
    server.calls.length = 0;
    const output = await run("3");
    expect(server.calls.map(purposeOf)).toEqual(["summarise", "extract"]);
    expect(output).toContain("on 3 model-labelled cases from the reported half");
    expect(output).toContain("all | 3 | 0.75 (3/4) | 0.75 (3/4) | 1 | 0 | 0 | 1/5");
    expect(output).toContain("Stored facts with a true quote: 4 of 4.");
    expect(output).toContain("Failed 1×: extract: The reply from openai:scripted was not JSON.");
  });

  it("stops, and says why, when the model refuses its key", { timeout: 180_000 }, async () => {
    const server = await startModelServer({ reply: () => new Response("{}", { status: 401 }) });
    onTestFinished(() => server.close());
    const soda = runSoda(["eval", "--model", "openai:scripted"], tmpdir(), server.openaiEnv);
    expect(await soda.exited).toBe(1);
    expect(soda.output()).toMatch(/The eval has stopped.*refused the key/);
  });
});
