import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { tryLock, waitForLockSync } from "fs-native-extensions";
import { bootError } from "@/server/boot-error";
import { packageRoot } from "@/server/package-root";
import { sourceHash } from "./source-hash";

const BUILDS = ".next-builds";
/** Written once a build is whole. Each server that uses the build holds a shared lock on it. */
const READY = "ready";

function isInUse(build: string): boolean {
  if (!existsSync(join(build, READY))) return false;
  const fd = openSync(join(build, READY), "r+");
  const free = tryLock(fd);
  closeSync(fd);
  return !free;
}

function removeUnusedBuilds(builds: string): void {
  const folders = readdirSync(builds, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const folder of folders.map(({ name }) => join(builds, name))) {
    if (!isInUse(folder)) rmSync(folder, { recursive: true });
  }
}

function runBuild(root: string, distDir: string): void {
  console.log("Building the dashboard. This happens once, and again when the sources change.");
  const next = createRequire(import.meta.url).resolve("next/dist/bin/next");
  const env = { ...process.env, SODA_BUILD_DIR: distDir };
  const { status, stdout, stderr } = spawnSync(process.execPath, [next, "build"], {
    cwd: root,
    env,
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw bootError(`The dashboard did not build:\n${stdout}${stderr}`);
  writeFileSync(join(root, distDir, READY), "");
}

/**
 * The folder that holds the build of today's sources, which stays until this process ends. One process builds at a
 * time, and the others wait and use what it made.
 */
export function holdBuild(): string {
  const root = packageRoot();
  const distDir = join(BUILDS, sourceHash(root));
  mkdirSync(join(root, BUILDS), { recursive: true });
  const turn = openSync(join(root, BUILDS, "lock"), "a+");
  try {
    waitForLockSync(turn);
    if (!existsSync(join(root, distDir, READY))) {
      removeUnusedBuilds(join(root, BUILDS));
      runBuild(root, distDir);
    }
    waitForLockSync(openSync(join(root, distDir, READY), "r"), { shared: true });
    return distDir;
  } finally {
    closeSync(turn);
  }
}
