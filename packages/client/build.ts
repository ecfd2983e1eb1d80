import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { BUNDLED, copyTypes } from "./copy-types";

const ENTRIES = ["src/client/index", "src/client/ai", "src/client/agents"];

const root = fileURLToPath(new URL("../..", import.meta.url));
const dist = join(root, "packages/client/dist");
rmSync(dist, { recursive: true, force: true });

// A neutral platform fails on any import of Node's own modules, which keeps the client fit for edge runtimes.
await build({
  absWorkingDir: root,
  entryPoints: ENTRIES.map((entry) => `${entry}.ts`),
  bundle: true,
  splitting: true,
  platform: "neutral",
  target: "es2023",
  outdir: dist,
});

const emitted = mkdtempSync(join(tmpdir(), "soda-types-"));
try {
  execSync(`tsc -p packages/client/tsconfig.types.json --outDir "${emitted}"`, { cwd: root, stdio: "inherit" });
  copyTypes(ENTRIES, { emitted, out: join(dist, "types") });
} finally {
  rmSync(emitted, { recursive: true });
}

cpSync(join(root, "LICENSE"), join(dist, "LICENSE"));
for (const name of BUNDLED) {
  cpSync(join(root, "node_modules", name, "LICENSE"), join(dist, "types/bundled", name, "LICENSE"));
}
