import { defineConfig } from "vitest/config";
import base from "../vitest.config.js";

// These need the packages of this folder, which `npm ci` does not install, so `npm test` leaves them out.
export default defineConfig({
  resolve: base.resolve,
  test: {
    include: ["compat/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 600_000,
    // The clients report to their makers unless they are told not to.
    env: { MEM0_TELEMETRY: "false", OPENAI_AGENTS_DISABLE_TRACING: "1", LANGSMITH_TRACING: "false" },
  },
});
