import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchServer } from "@/testing/launch-server";
import { request } from "@/testing/request";

// It is about the embedded database, so a run on Postgres would only repeat it.
test.skipIf(process.env.TEST_DATABASE_URL)(
  "a full disk is named, fails the health check, ends the process if it stops the log, and loses nothing",
  async () => {
    const folder = await mkdtemp(join(tmpdir(), "soda-test-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const FULL_DISK = join(folder, "full");
    const NODE_OPTIONS = `--import ${new URL("../testing/full-disk.js", import.meta.url)}`;
    const soda = await launchServer({ env: { FULL_DISK, NODE_OPTIONS } });
    onTestFinished(soda.stop);
    const token = soda.apiKey;
    const say = (content) =>
      request(soda.url, "POST /v1/memory/turn", {
        token,
        body: { dataset: "ada", messages: [{ role: "user", content }] },
      });
    const recall = async ({ url }) =>
      (await request(url, "POST /v1/memory/recall", { token, body: { dataset: "ada", query: "bees" } })).json.context;
    await say("I keep bees.");

    await writeFile(FULL_DISK, "/base/");
    const refusal = { status: 503, json: { error: expect.stringContaining("disk is full") } };
    expect(await say(Array.from({ length: 500 }, () => crypto.randomUUID()).join(" "))).toMatchObject(refusal);
    expect(await request(soda.url, "GET /health")).toMatchObject(refusal);
    expect(await recall(soda)).toContain("I keep bees.");
    await soda.printed(/"level":"error".*disk is full/);

    await writeFile(FULL_DISK, "/pg_wal/");
    await expect(say("I keep goats.")).rejects.toThrow();
    expect(await soda.exited).toBe(1);
    expect(soda.output()).toMatch(/disk is full.*could not write to log file.*Soda exits/);

    const next = await launchServer({ env: soda.database });
    onTestFinished(next.stop);
    expect(await recall(next)).toContain("I keep bees.");
  },
  120_000,
);
