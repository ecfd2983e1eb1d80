import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { restoreBackup } from "@/db/backup/restore-backup";
import { rowsOf } from "@/db/database";
import { changeDataset } from "@/memory/core/change-dataset";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { dataset, said, setUpFactsApp } from "@/testing/facts-app";
import { MIGRATIONS } from "@/testing/repository";
import { openTestDatabase } from "@/testing/test-database";

const newApp = setUpFactsApp();
const first = "2020-01-10T12:00:00-07:00";
const later = "2021-06-01T00:00:00+09:00";

/** Facts that were told on one clock, and then superseded, ended, cancelled or told again on another. */
async function travelled() {
  const app = await newApp();
  await app.add(
    { predicate: "lives in", object: "Tartu", exclusive: true, saidAt: first },
    { predicate: "works at", object: "Norvik", saidAt: first },
    { predicate: "keeps", object: "bees", saidAt: first },
    { predicate: "will visit", object: "Oslo", kind: "plan", validAt: "2021-08-01", saidAt: first },
  );
  await app.add(
    { predicate: "lives in", object: "Ghent", exclusive: true, saidAt: later },
    { predicate: "works at", object: "Norvik", saidAt: later, validUntil: later, ends: true },
    { predicate: "keeps", object: "bees", saidAt: later, validAt: "2015-01-01" },
  );
  const cancelling = { saidAt: later, utcOffset: 540, occasion: "2021-08-01", voids: "cancelled" };
  await app.learn([said("will visit", "Oslo", cancelling)]);
  return app;
}

async function restoreCopy({ api }, amend) {
  const records = [];
  for await (const record of await api.archiveDataset({ dataset })) records.push(amend(record));
  const lines = records.slice(0, -1).map((record) => `${JSON.stringify(record)}\n`);
  const sha256 = createHash("sha256").update(lines.join("")).digest("hex");
  const text = lines.join("") + JSON.stringify({ kind: "end", records: lines.length, sha256 });
  await api.restoreArchive({ dataset: "copy", text });
}

async function expectSameDates({ api, ctx }) {
  const datesIn = async (name) => {
    const { facts } = await api.listFacts({ dataset: name, includeInvalidated: true });
    const { context } = await api.recall({ dataset: name, query: "Was I going to visit Oslo before?" });
    expect(context).toContain("cancelled by 2021-06-01");
    return facts.map(({ object, validAt, validUntil }) => [object, validAt, validUntil]).sort();
  };
  expect(await datesIn("copy")).toEqual(await datesIn(dataset));

  const { facts } = await api.listFacts({ dataset: "copy", includeInvalidated: true });
  const factIds = facts.map(({ factId }) => factId);
  const { id } = await findOrCreateDataset(ctx, "copy");
  const { changed } = await changeDataset(ctx, id, (change) => recomputeTimeline(change, factIds));
  expect([...changed]).toEqual([]);
}

test("an archive keeps the clock of each end, and the restored timeline needs no rewriting", async () => {
  const app = await travelled();
  await app.add({ predicate: "plays", object: "cello", validAt: first, validUntil: later });
  await restoreCopy(app, (record) => record);
  await expectSameDates(app);
});

test("an archive without those clocks has them worked out from its spans and tellings", async () => {
  const app = await travelled();
  await restoreCopy(app, ({ untilOffset, ...record }) => record);
  await expectSameDates(app);
});

test("a backup from the first release has its superseded spans end on their successors' clocks", async () => {
  const { db, close } = await openTestDatabase();
  onTestFinished(close);
  for (const statement of ["drop schema public, soda_migrations cascade", "create schema public"])
    await db.execute(sql.raw(statement));
  const backup = readFileSync(new URL("../../../testing/first-format/exclusive-backup.jsonl", import.meta.url), "utf8");
  const [successorId] = /(?<="superseded_by":")[^"]+/.exec(backup);
  const moved = backup.replace(new RegExp(`("fact_id":"${successorId}".*"utc_offset"):0`, "g"), "$1:540");
  await restoreBackup(db, MIGRATIONS, [moved]);
  const filled = sql`select superseded_by, utc_offset, until_offset from spans where until_offset is not null`;
  expect(await rowsOf(db, filled)).toEqual([{ superseded_by: successorId, utc_offset: 0, until_offset: 540 }]);
});
