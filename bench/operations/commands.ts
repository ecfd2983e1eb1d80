import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runSoda } from "@/testing/launch-server";
import { createScratchDatabase } from "@/testing/test-database";
import { writeChatFile } from "../import/chat-file";
import { timed } from "../latency/timing";
import { newName, newQuery } from "./invent";
import { DATASET, type Env, type Site, UNIT } from "./site";

const IMPORTED_MESSAGES = 200;

/** Milliseconds for each command, from its process's start to its end. It stops the site's server. */
export async function timeCommands(site: Site): Promise<Map<string, number>> {
  const folder = await mkdtemp(join(tmpdir(), "soda-bench-"));
  const env = { ...site.env, PORT: "0", MEMORY_SODA_BASE_URL: site.url, MEMORY_SODA_API_KEY: site.apiKey };
  const times = new Map<string, number>();

  async function time(label: string, args: string[] = label.split(" "), more: Env = {}): Promise<void> {
    const ms = await timed(async () => {
      const soda = runSoda(args, folder, { ...env, ...more });
      if ((await soda.exited) !== 0) throw new Error(`soda ${label} failed:\n${soda.output()}`);
    });
    times.set(label, ms);
  }

  /** Until it has answered a request for `path`. */
  async function timeStart(label: string, path: string): Promise<void> {
    const began = performance.now();
    const soda = runSoda(label.split(" "), folder, env);
    const [, url] = await soda.printed(/Soda is ready at (\S+)\n/);
    await (await fetch(`${url}${path}`)).text();
    times.set(label, performance.now() - began);
    await soda.kill();
  }

  await writeChatFile(join(folder, "chat.jsonl"), IMPORTED_MESSAGES * site.scale, UNIT.threadMessages);
  await time("--help");
  await time("recall", ["recall", "--dataset", DATASET, newQuery()]);
  await time("export", ["export", "--dataset", DATASET, "archive.jsonl"]);
  await time("import, an archive", ["import", "--dataset", newName("copy"), "archive.jsonl"]);
  await time("import, chat history", ["import", "--dataset", newName("user"), "chat.jsonl"]);
  await site.server.kill();
  await time("migrate");
  await time("backup", ["backup", "backup.gz"]);
  const scratch = site.postgres ? await createScratchDatabase(site.postgres) : null;
  await time("restore", ["restore", "backup.gz"], { DATABASE_URL: scratch?.url, DATA_DIR: join(folder, "restored") });
  await scratch?.drop();
  await time("reset-password");
  await time("demo");
  await time("eval", ["eval", "--limit", "2"]);
  await runSoda(["build"], folder, env).exited;
  await time("build, already built", ["build"]);
  await timeStart("start --no-dashboard", "/health");
  await timeStart("start", "/sign-in");
  await rm(folder, { recursive: true });
  return times;
}
