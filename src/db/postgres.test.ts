import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { setUpTestApp } from "@/testing/test-app";
import { rowsOf } from "./database";
import { isOutage } from "./outage";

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

test.runIf(process.env.TEST_DATABASE_URL)(
  "an instance that falls silent loses its locks, and meets an outage",
  async (t) => {
    const { db } = (await newApp()).services;
    t.skip(!db.$client.options.prepare, "A pooler has a timeout of its own.");
    expect(await rowsOf(db, sql`select current_setting('idle_in_transaction_session_timeout') as after`)).toEqual([
      { after: "1min" },
    ]);
    const lock = sql`select pg_advisory_xact_lock(1)`;
    const silent = db.transaction(async (tx) => {
      await tx.execute(
        sql`select pg_advisory_xact_lock(1), set_config('idle_in_transaction_session_timeout', '50', true)`,
      );
      await db.execute(lock);
      await tx.execute(lock);
    });
    await expect(silent).rejects.toSatisfy(isOutage);
  },
);

test("a query that is run again gives the same answers, whatever kinds of value it is given", async () => {
  const { db } = (await newApp()).services;
  const echo = (from, value, list) =>
    rowsOf(from, sql`select ${value}::text as value, ${sql.param(list)}::text[] as list`);
  const cases = [
    ["it's", ["a,b", '"']],
    [null, null],
    [7, []],
    ["false", ["1"]],
  ];
  for (const [value, list] of [...cases, ...cases]) {
    const expected = [{ value: value === null ? null : String(value), list }];
    expect(await echo(db, value, list)).toEqual(expected);
    expect(await db.transaction((tx) => tx.transaction((inner) => echo(inner, value, list)))).toEqual(expected);
  }
});
