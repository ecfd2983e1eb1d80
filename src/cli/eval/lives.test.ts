import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { runSoda } from "@/testing/launch-server";
import { readLives } from "./life";
import { scoreLife } from "./score-life";

const LIVES = join(import.meta.dirname, "lives");
const ENV = { MODEL: "none", EMBEDDING_MODEL: "none" };

describe("soda eval --lives", { timeout: 180_000 }, () => {
  it("holds what is expected, and nothing outdated, on a large language model's recorded replies", async () => {
    const args = ["eval", "--lives", "--half", "both", "--replies", join(LIVES, "replies.jsonl")];
    const soda = runSoda(args, tmpdir(), ENV);
    expect(await soda.exited, soda.output()).toBe(0);
    const [, held, outdated, retired] = /^all +([\d.]+) \S+ +([\d.]+) \S+ +(\d+)/m.exec(soda.output()).map(Number);
    expect(held).toBeGreaterThanOrEqual(0.95);
    expect(outdated).toBeLessThanOrEqual(0.05);
    expect(retired).toBe(0);
    expect(Number(/An episode: ([\d.]+) calls/.exec(soda.output())[1])).toBeLessThanOrEqual(2.2);
  });

  it("gets replies through files, checks them as a provider's, and stops a replay that lacks one", async () => {
    const folder = await mkdtemp(join(tmpdir(), "soda-lives-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const conversations = [{ at: "2026-02-03T19:10:00Z", messages: [{ role: "user", content: "I keep bees." }] }];
    const labels = { current: [{ fact: "secret label", match: ["bees"] }], outdated: [], questions: [] };
    const life = { name: "bees", language: "en", askedAt: "2026-03-01T00:00:00Z", conversations, ...labels };
    await writeFile(join(folder, "life.json"), JSON.stringify(life));
    const args = ["eval", "--lives", "life.json", "--replies", "replies.jsonl"];

    const soda = runSoda([...args, "--prompts", "."], folder, ENV);
    const replies = { summarise: '{"summary":"Bees.","keyLearnings":[]}', extract: '{"facts":[' };
    for (const [purpose, reply] of Object.entries(replies)) {
      const isPrompt = (file) => file.startsWith(purpose) && file.endsWith(".prompt.txt");
      const file = await vi.waitUntil(async () => (await readdir(folder)).find(isPrompt), { timeout: 120_000 });
      const prompt = await readFile(join(folder, file), "utf8");
      expect([prompt.includes("I keep bees."), prompt.includes("secret label")]).toEqual([true, false]);
      await writeFile(join(folder, file.replace("prompt", "reply")), reply);
    }
    expect(await soda.exited).toBe(0);
    expect(soda.output()).toContain("Failed 1×: extract: The reply from files was not JSON.");

    conversations[0].messages[0].content = "I keep wasps.";
    await writeFile(join(folder, "life.json"), JSON.stringify(life));
    const replay = runSoda(args, folder, ENV);
    expect(await replay.exited).toBe(1);
    expect(replay.output()).toMatch(/No reply to summarise-\w+ is recorded/);
  });
});

const [job] = await readLives(join(LIVES, "tuning/job.json"));

describe("a label", () => {
  const dates = { validAt: "2026-06-01T00:00:00.000Z", validAtPrecision: "day", validUntil: null, invalidAt: null };

  function scoreOf(triple, fields = {}) {
    const [subject, predicate, object] = triple.split(" | ");
    const fact = { subject, predicate, object, kind: "state", text: null, confidence: 1, lastToldIn: 2, ...dates };
    const { missed, stale, wronglyRetired } = scoreLife(job, {
      facts: [{ ...fact, ...fields }],
      before: [],
      after: [],
    });
    const has = (labels, words) => labels.some((label) => label.fact.startsWith(words));
    return {
      pellam: has(wronglyRetired, "works at Pellam") ? "retired" : !has(missed, "works at Pellam"),
      norvik: has(stale, "works at Norvik"),
    };
  }

  it.each([
    ["user | is employed by | PELLAM", {}, true],
    ["user | has | a new job", { text: "The user works at Pellam." }, true],
    ["user | does not work at | Pellam", {}, false],
    ["Ines | works at | Pellam", {}, false],
    ["user | works at | Pellam", { kind: "plan" }, false],
    ["user | works at | Pellam", { confidence: 0.3 }, false],
    ["user | works at | Pellam", { validAt: "2026-07-01T00:00:00.000Z" }, false],
    ["user | works at | Pellam", { validUntil: "2026-07-01T00:00:00.000Z" }, "retired"],
  ])("that is expected takes %s %j as %s", (triple, fields, pellam) => {
    expect(scoreOf(triple, fields).pellam).toBe(pellam);
  });

  it.each([
    ["user | works at | Norvik", {}, true],
    ["user | is | a nurse", { text: "The user is a nurse at Norvik.", lastToldIn: 1 }, true],
    ["user | works at | Pellam", { text: "The user works at Pellam, having left Norvik." }, false],
    ["user | left | Norvik", { kind: "event" }, false],
  ])("that is outdated takes %s %j as still current: %s", (triple, fields, norvik) => {
    expect(scoreOf(triple, fields).norvik).toBe(norvik);
  });
});
