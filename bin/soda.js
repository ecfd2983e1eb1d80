#!/usr/bin/env node
import { fileURLToPath, pathToFileURL } from "node:url";
import { compile } from "./compile.js";

const root = fileURLToPath(new URL("..", import.meta.url));
process.env.SODA_ROOT = root;
process.env.NODE_ENV = "production";
process.env.NEXT_TELEMETRY_DISABLED = "1";

await import(pathToFileURL(await compile(root)).href);
