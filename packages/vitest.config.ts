import { defineConfig } from "vitest/config";
import base from "../vitest.config.js";

const MINUTES = 60_000;

// These install from a registry and build, which takes minutes, so `npm test` leaves them out.
export default defineConfig({
  resolve: base.resolve,
  test: {
    include: ["packages/*.test.ts"],
    testTimeout: 20 * MINUTES,
    hookTimeout: 20 * MINUTES,
    fileParallelism: false,
  },
});
