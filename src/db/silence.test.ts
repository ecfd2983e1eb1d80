import { once } from "node:events";
import { connect, createServer } from "node:net";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { rowsOf } from "./database";
import { isOutage } from "./outage";
import { openPostgres } from "./postgres";

/** Postgres behind a relay. `drop` has it swallow all that its present connections carry, and close none. */
async function throughRelay() {
  const target = new URL(process.env.TEST_DATABASE_URL);
  const sockets = [];
  const relay = { isDown: false, drop: () => sockets.map((socket) => socket.unpipe().resume()) };
  relay.stallUploads = (ms) => {
    for (const near of sockets.filter((_, index) => index % 2 === 0)) setTimeout(() => near.resume(), ms, near.pause());
  };
  const server = createServer((near) => {
    const far = connect(Number(target.port || 5432), target.hostname);
    sockets.push(...[near, far].map((socket) => socket.on("error", () => {})));
    if (!relay.isDown) near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { db, close } = await openPostgres(
    Object.assign(new URL(target), { host: `127.0.0.1:${server.address().port}` }).href,
  );
  onTestFinished(async () => {
    await close();
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await db.execute(sql`select 1`);
  return { db, relay };
}

describe.runIf(process.env.TEST_DATABASE_URL)("a connection", () => {
  test("that goes silent fails as an outage, and the next query works", async () => {
    const { db, relay } = await throughRelay();
    relay.drop();
    await expect(db.transaction((tx) => tx.execute(sql`select 1`))).rejects.toSatisfy(isOutage);
    expect(await rowsOf(db, sql`select 1 as one`)).toEqual([{ one: 1 }]);
  });

  test("to a host that has gone altogether fails as an outage", async () => {
    const { db, relay } = await throughRelay();
    relay.isDown = true;
    relay.drop();
    await expect(db.execute(sql`select 1`)).rejects.toSatisfy(isOutage);
  });

  test("that takes a while to carry a large query is left alone", async () => {
    const { db, relay } = await throughRelay();
    relay.stallUploads(5000);
    const text = sql.raw(`'${"x".repeat(1_000_000)}'`);
    expect(await rowsOf(db, sql`select length(${text}) as chars`)).toEqual([{ chars: 1_000_000 }]);
  });

  test("that is only slow is left alone", async () => {
    const { db } = await throughRelay();
    expect(await rowsOf(db, sql`select 1 as one from pg_sleep(5)`)).toEqual([{ one: 1 }]);
  });
});
