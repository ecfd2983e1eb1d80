import { expect, test } from "vitest";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();

// Through PgBouncer, pipelined queries hung here, or got each other's replies.
test.skipIf(!process.env.TEST_DATABASE_URL)("more callers than connections each get their own answer", async () => {
  const { api } = await newApp();
  const names = Array.from({ length: 24 }, (_, index) => `user${index}`);
  const blocks = names.map(async (dataset) => {
    await api.turn({ dataset, messages: [{ role: "user", content: `I am ${dataset}.` }] });
    return (await api.recall({ dataset })).context;
  });
  expect((await Promise.all(blocks)).map((block) => /I am (\w+)/.exec(block)[1])).toEqual(names);
});
