import { execFile, execFileSync, spawn } from "node:child_process";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type SodaProcess, watch } from "@/testing/launch-server";
import { withSql } from "./database";
import { endOnExit } from "./exit";
import { freePort } from "./service";

/** A Postgres server that a run has made for itself, and so may stop. */
export interface OwnPostgres {
  url: string;
  /** A crash drops all that the server held in memory, and the next start recovers from the log. */
  restart(how: "clean" | "crash", downMs: number): Promise<void>;
  remove(): Promise<void>;
}

const SIGNALS = { clean: "SIGINT", crash: "SIGQUIT" } as const;

/** Postgres refuses to run as root. */
function owner(): { uid: number; gid: number } | null {
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  return process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : null;
}

/** `binaries` is the folder that holds `initdb` and `postgres`. The server has its default settings. */
export async function startOwnPostgres(binaries: string): Promise<OwnPostgres> {
  const folder = await mkdtemp(join(tmpdir(), "soda-postgres-"));
  const user = owner();
  if (user) await chown(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const setUp = ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
  await promisify(execFile)(join(binaries, "initdb"), setUp, options);
  const port = String(await freePort());
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;

  async function start(): Promise<SodaProcess> {
    const args = ["-D", folder, "-h", "127.0.0.1", "-p", port, "-k", ""];
    const child = spawn(join(binaries, "postgres"), args, options);
    const started = watch(child);
    endOnExit(() => started.kill(SIGNALS.crash), started.exited);
    while (!(await withSql(url, (sql) => sql`select 1`).catch(() => null))) {
      if (child.exitCode !== null) throw new Error(`Postgres stopped while starting:\n${started.output()}`);
      await sleep(100);
    }
    return started;
  }

  let server = await start();
  return {
    url,
    async restart(how, downMs) {
      await server.kill(SIGNALS[how]);
      await sleep(downMs);
      server = await start();
    },
    async remove() {
      await server.kill(SIGNALS.crash);
      await rm(folder, { recursive: true });
    },
  };
}
