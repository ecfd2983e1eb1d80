import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { runSoda } from "@/testing/launch-server";

// The demo makes an embedded database of its own, so a run on Postgres would only repeat this.
test.skipIf(process.env.TEST_DATABASE_URL)(
  "with no model, the demo says so, supersedes the Civic, and finds it again with asOf",
  async () => {
    const demo = runSoda(["demo"], tmpdir(), { DATABASE_URL: "not to be used" });
    expect(await demo.exited, demo.output()).toBe(0);
    const [opening, , quoted, , now, before, sources] = demo.output().split(/^\d\. /m);
    expect(opening).toContain("No model is set");
    expect(quoted).toContain("I drive a Honda Civic.");
    expect([/model 3/i.test(now), /civic/i.test(now)]).toEqual([true, false]);
    expect([/model 3/i.test(before), /civic/i.test(before)]).toEqual([false, true]);
    expect(sources).toMatch(/civic +\(superseded\)\s+from message [\da-f-]{36}/i);
  },
  120_000,
);
