#!/usr/bin/env node
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { register } from "tsx/esm/api";

const root = fileURLToPath(new URL("..", import.meta.url));
process.env.SODA_ROOT = root;
process.env.NODE_ENV = "production";
process.env.NEXT_TELEMETRY_DISABLED = "1";

register({ tsconfig: join(root, "tsconfig.json") });
await import("../src/cli/main.ts");
