import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, stop } from "esbuild";

const DAY_MS = 86_400_000;

/** Recent files stay, since a process that started from older sources may be about to load them. */
function removeOldFiles(folder, current) {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (!current.includes(path) && Date.now() - written > DAY_MS) rmSync(path, { force: true });
  }
}

/**
 * Compiles the command from its sources, and gives the file to run. That takes a tenth of what a TypeScript loader adds
 * to a start. Files are named by their content and appear whole, so any number of processes can do this at once.
 */
export async function compile(root) {
  const outdir = join(root, ".next-command");
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ["src/cli/main.ts"],
    // Inside node_modules, esbuild ignores the paths in tsconfig.json.
    alias: { "@": "./src" },
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outdir,
    entryNames: "soda-[hash]",
    write: false,
  });
  await stop();
  const paths = outputFiles.map(({ path }) => path);
  const missing = outputFiles.filter(({ path }) => !existsSync(path));
  mkdirSync(outdir, { recursive: true });
  for (const { path, contents } of missing) {
    writeFileSync(`${path}.${process.pid}`, contents);
    renameSync(`${path}.${process.pid}`, path);
  }
  if (missing.length > 0) removeOldFiles(outdir, paths);
  return paths.find((path) => path.startsWith(join(outdir, "soda-")));
}
