import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runSoda } from "@/testing/launch-server";
import { createScratchDatabase } from "@/testing/test-database";
import { writeChatFile } from "../import/chat-file";
import { timed } from "../latency/timing";
import { newPage } from "./invent";
import { DATASET, type Site, UNIT, untilIdle } from "./site";

const IMPORTED = "imported";
const IMPORTED_MESSAGES = 100;

export interface Command {
  /** What follows `soda`. */
  line: string;
  label?: string;
  /** It calls the site's server, opens its database with the server stopped, or needs a new database or none. */
  needs: "server" | "database" | "new database" | "nothing";
  /** For a server: it is timed until it has answered a request for this. */
  path?: string;
  exitCode?: number;
}

/** In order, since each may read the file that an earlier one wrote. */
export const COMMANDS: Command[] = [
  { line: `recall --dataset ${DATASET} what is new`, label: "recall", needs: "server" },
  { line: `export --dataset ${DATASET} archive.jsonl`, label: "export", needs: "server" },
  { line: `import --dataset ${IMPORTED} archive.jsonl`, label: "import, an archive", needs: "server" },
  { line: `import --dataset ${IMPORTED} pages`, label: "import, documents", needs: "server" },
  { line: `import --dataset ${IMPORTED} chat.jsonl`, label: "import, chat history", needs: "server" },
  { line: "migrate", needs: "database" },
  // It rightly finds fault with the scripted embedder.
  { line: "doctor", needs: "database", exitCode: 1 },
  { line: "backup backup.gz", label: "backup", needs: "database" },
  { line: "restore backup.gz", label: "restore", needs: "new database" },
  { line: "reset-password", needs: "database" },
  { line: "build", label: "build, already built", needs: "nothing" },
  { line: "start --no-dashboard", needs: "database", path: "/health" },
  { line: "start", needs: "database", path: "/sign-in" },
  { line: "--help", needs: "nothing" },
  { line: "demo", needs: "nothing" },
  { line: "eval --limit 2", label: "eval", needs: "nothing" },
];

export const labelOf = ({ line, label = line }: Command): string => `soda ${label}`;

/** Milliseconds for each command, from its process's start to its end. It may stop the site's server. */
export async function timeCommands(site: Site, commands: Command[], seed: number): Promise<Map<Command, number>> {
  const folder = await mkdtemp(join(tmpdir(), "soda-bench-"));
  const env = { ...site.env, PORT: "0", MEMORY_SODA_BASE_URL: site.url, MEMORY_SODA_API_KEY: site.apiKey };
  await writeChatFile(join(folder, "chat.jsonl"), IMPORTED_MESSAGES * site.scale, UNIT.threadMessages, seed);
  await mkdir(join(folder, "pages"));
  for (let n = 0; n < UNIT.notes * site.scale; n++) await writeFile(join(folder, "pages", `${n}.md`), newPage());

  async function time({ line, needs, path, exitCode = 0 }: Command): Promise<number> {
    const scratch = needs === "new database" && site.postgres ? await createScratchDatabase(site.postgres) : null;
    const database = needs === "new database" && { DATABASE_URL: scratch?.url, DATA_DIR: join(folder, "restored") };
    const soda = runSoda(line.split(" "), folder, { ...env, ...database });
    const ms = await timed(async () => {
      if (path) await (await fetch(`${(await soda.printed(/Soda is ready at (\S+)\n/))[1]}${path}`)).text();
      else if ((await soda.exited) !== exitCode) throw new Error(`soda ${line} failed:\n${soda.output()}`);
    });
    await soda.kill();
    await scratch?.drop();
    return ms;
  }

  const times = new Map<Command, number>();
  for (const command of commands) {
    await (command.needs === "server" ? untilIdle(site) : site.server.kill());
    // The first may have to build.
    if (command.line === "build") await time(command);
    times.set(command, await time(command));
    // This spares the next command a wait for its embeddings and episodes.
    if (command.line.startsWith("import")) await site.trpc("forgetDataset", { dataset: IMPORTED });
  }
  await rm(folder, { recursive: true });
  return times;
}
