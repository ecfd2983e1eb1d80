import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { drainPipeline } from "@/testing/drain-pipeline";
import { csv, dataset, setUpImports } from "@/testing/import-app";
import { runSoda } from "@/testing/launch-server";

const { folder, fileOf, server } = setUpImports();

it("has the imported threads extracted without waiting for them to fall idle", async () => {
  const soda = await server();
  await soda.load("thread,role,text\n1,user,Hi\n2,user,Hello\n1,user,Bye\n");
  await drainPipeline(soda.services);
  const { episodes } = await soda.api.listEpisodes({ dataset, status: "all" });
  expect(episodes.map(({ messageCount }) => messageCount).sort()).toEqual([1, 2]);
});

it("runs as soda import, export and recall", { timeout: 200_000 }, async () => {
  const soda = await server();
  async function run(...args: string[]) {
    const command = runSoda(args, folder, { MEMORY_SODA_BASE_URL: soda.baseUrl, MEMORY_SODA_API_KEY: soda.apiKey });
    return `${await command.exited}: ${command.output()}`;
  }
  expect(await run("import", fileOf(csv()), "--dataset", dataset)).toMatch(/^0: Imported 2 messages/);
  expect(await run("export", "a.jsonl", "--dataset", dataset)).toMatch(/^0: Wrote a.jsonl/);
  const cutOff = fileOf(readFileSync(join(folder, "a.jsonl"), "utf8").slice(0, -20));
  expect(await run("import", cutOff, "--dataset", "copy")).toMatch(/^1: soda: Line \d+ .* cut off.*\n$/);
  expect(await run("import", "a.jsonl", "--dataset", "copy")).toMatch(/^0: Restored 1 thread, 2 messages/);
  expect(await run("recall", "my", "bees", "--dataset", "copy")).toMatch(/^0: .*I keep bees/s);
});
