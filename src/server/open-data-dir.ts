import { existsSync } from "node:fs";
import { type FileHandle, mkdir, open, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { tryLock } from "fs-native-extensions";
import type { Connection } from "@/db/database";
import { openEmbedded } from "@/db/embedded";
import { errorCode } from "@/db/outage";
import { startUpkeep } from "@/db/upkeep";
import { bootError } from "./boot-error";
import { createLog } from "./create-log";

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

/** Made aside and then moved, so that a first boot that is killed leaves no half of a database. */
async function createDatabase(folder: string): Promise<void> {
  const draft = `${folder}.draft`;
  await rm(draft, { recursive: true, force: true });
  await (await openEmbedded(draft, exitOnPanic)).close();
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
