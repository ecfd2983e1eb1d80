import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { tryLock, waitForLockSync } from "fs-native-extensions";
import { errorCode } from "@/db/outage";
import { bootError } from "@/server/boot-error";
import { sourceHash } from "../../bin/source-hash.js";

const BUILDS = ".next-builds";
/** Written once a build is whole. Each server that uses the build holds a shared lock on it. */
const READY = "ready";

/** What Next.js writes into a build, so that each choice has its own. */
export interface BuildSettings {
  basePath: string;
  /** Leaves out the server, which the soda command brings. Next.js's own server cannot run such a build. */
  pagesOnly: boolean;
  /** Adds a copy of all that the build needs at run time. */
  standalone?: boolean;
}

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

export function runBuild(root: string, distDir: string, settings: BuildSettings): void {
  const next = createRequire(join(root, "package.json")).resolve("next/dist/bin/next");
  const env = { ...process.env, SODA_BUILD_DIR: distDir, SODA_BUILD_SETTINGS: JSON.stringify(settings) };
  const { status, stdout, stderr } = spawnSync(process.execPath, [next, "build"], {
    cwd: root,
    env,
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw bootError(`The dashboard did not build:\n${stdout}${stderr}`);
}

function isBuilt(root: string, distDir: string): boolean {
  return existsSync(join(root, distDir, READY));
}

/** Locks the builds folder. If the build exists, a shared lock is enough, and that works in a read-only folder. */
function takeTurn(root: string, distDir: string): number {
  const lock = join(root, BUILDS, "lock");
  if (isBuilt(root, distDir)) {
    const turn = openSync(lock, "r");
    waitForLockSync(turn, { shared: true });
    if (isBuilt(root, distDir)) return turn;
    closeSync(turn);
  }
  try {
    mkdirSync(join(root, BUILDS), { recursive: true });
    const turn = openSync(lock, "a+");
    waitForLockSync(turn);
    return turn;
  } catch (error) {
    throw bootError(
      `The dashboard needs building, and ${root} cannot be written (${errorCode(error)}). Run \`soda build\` where it can ` +
        "be, with the same path in AUTH_URL, or install the tarball that `npm pack` makes, or start with --no-dashboard.",
    );
  }
}

/**
 * The folder that holds the build of today's sources, which stays until this process ends. One process builds at a
 * time, and the others wait and use what it made.
 */
export function holdBuild(root: string, settings: BuildSettings): string {
  const distDir = join(BUILDS, sourceHash(root, JSON.stringify([settings.basePath, settings.pagesOnly])));
  const turn = takeTurn(root, distDir);
  try {
    if (!isBuilt(root, distDir)) {
      removeUnusedBuilds(join(root, BUILDS));
      console.log("Building the dashboard. This happens once, and again when the sources change.");
      runBuild(root, distDir, settings);
      writeFileSync(join(root, distDir, READY), "");
    }
    waitForLockSync(openSync(join(root, distDir, READY), "r"), { shared: true });
    return distDir;
  } finally {
    closeSync(turn);
  }
}
