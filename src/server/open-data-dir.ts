import { type ExecException, execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { type FileHandle, mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { tryLock } from "fs-native-extensions";
import { workerEntry } from "@/contract/worker-entry";
import type { Connection } from "@/db/database";
import { openEmbedded } from "@/db/embedded";
import { errorCode } from "@/db/outage";
import { startUpkeep } from "@/db/upkeep";
import { bootError } from "./boot-error";
import { createLog } from "./create-log";
import { packageRoot } from "./package-root";

const DRAFT = "postgres.draft";

/** The system holds the lock for as long as this process lives, however busy it is, and no longer. */
async function tryLockFolder(folder: string): Promise<FileHandle | null> {
  const lock = await mkdir(folder, { recursive: true, mode: 0o700 })
    .then(() => open(join(folder, "lock"), "a+"))
    .catch((error: unknown) => {
      throw bootError(`DATA_DIR ${folder} cannot be written (${errorCode(error)}). Name a folder that can be.`);
    });
  if (tryLock(lock.fd)) return lock;
  await lock.close();
  return null;
}

/** Throws if the folder cannot be written. */
export async function dataDirState(dataDir: string): Promise<"new" | "in use" | "free"> {
  const lock = await tryLockFolder(resolve(/* turbopackIgnore: true */ dataDir));
  if (!lock) return "in use";
  await lock.close();
  return existsSync(resolve(/* turbopackIgnore: true */ dataDir, "postgres")) ? "free" : "new";
}

async function lockFolder(folder: string): Promise<FileHandle> {
  const lock = await tryLockFolder(folder);
  if (lock) return lock;
  throw bootError(
    `DATA_DIR ${folder} is in use by another Soda process. Stop it, name another DATA_DIR, or share a DATABASE_URL.`,
  );
}

/** The next start replays the log, so every write that was answered is still there. */
function exitOnPanic(cause: string): never {
  createLog("error").error({ cause }, "The embedded database stopped, so Soda exits.");
  process.exit(1);
}

/**
 * Makes the database in a draft folder and then renames that, so a killed first boot leaves no half-made database. A
 * child process does it, because it takes over 100 MB that are never freed. The child may outlive a killed boot, so
 * each draft has its own name.
 */
async function createDatabase(folder: string): Promise<void> {
  const dataDir = dirname(folder);
  for (const name of await readdir(dataDir)) {
    if (name.startsWith(DRAFT)) await rm(join(dataDir, name), { recursive: true, force: true, maxRetries: 10 });
  }
  const draft = join(dataDir, `${DRAFT}-${crypto.randomUUID()}`);
  const { file, execArgv } = workerEntry(packageRoot(), "src/server/create-database-worker.ts");
  // The child is too short-lived to gain from optimising its WebAssembly.
  await promisify(execFile)(process.execPath, [...execArgv, "--liftoff-only", file, draft], {
    cwd: packageRoot(),
  }).catch(({ stdout, signal, code }: ExecException) => {
    const cause = stdout?.trim() || `Its process ended (${signal ?? code}).`;
    throw bootError(`A database could not be made in DATA_DIR ${dataDir}. ${cause}`);
  });
  await rename(draft, folder);
}

/** Opens the embedded database in `dataDir`, for this process alone. */
export async function openDataDir(dataDir: string): Promise<Connection> {
  const lock = await lockFolder(resolve(/* turbopackIgnore: true */ dataDir));
  try {
    const folder = resolve(/* turbopackIgnore: true */ dataDir, "postgres");
    if (!existsSync(folder)) await createDatabase(folder);
    const connection = await openEmbedded(folder, exitOnPanic);
    const stopUpkeep = await startUpkeep(connection.db);
    async function close(): Promise<void> {
      await stopUpkeep();
      await connection.close().finally(() => lock.close());
    }
    return { ...connection, close };
  } catch (error) {
    await lock.close();
    throw error;
  }
}
