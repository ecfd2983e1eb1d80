import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { restoreBackup } from "@/db/backup/restore-backup";
import { projects } from "@/db/schema/projects";
import { createApiKey } from "@/projects/api-keys";
import { MIGRATIONS } from "@/testing/repository";
import { boot } from "./boot";
import { readConfig } from "./config";
import { openUnmigrated } from "./open-database";

// The first release wrote these after `Priya is allergic to cats`, as exclusive, had retired the user's peanut allergy.
const fixture = (name) =>
  readFileSync(new URL(`../testing/first-format/exclusive-${name}.jsonl`, import.meta.url), "utf8");

it("brings back what another subject's flag retired in the first release, and nothing else", async () => {
  const DATA_DIR = await mkdtemp(join(tmpdir(), "soda-stale-"));
  const config = readConfig({ DATA_DIR, MODEL: "none", EMBEDDING_MODEL: "none", LOG_LEVEL: "silent" });
  const stored = await openUnmigrated(config);
  await restoreBackup(stored.db, MIGRATIONS, [fixture("backup")]);
  const [{ id: projectId }] = await stored.db.select().from(projects);
  const { key } = await createApiKey(stored.db, { projectId, name: "Test" }, new Date());
  await stored.close();

  const server = await boot(config);
  onTestFinished(() => server.close().then(() => rm(DATA_DIR, { recursive: true })));
  const api = server.caller(key);
  await api.restoreArchive({ dataset: "restored", text: fixture("archive") });
  for (const dataset of ["user_7", "restored"]) {
    const objects = async (asOf) => (await api.listFacts({ dataset, asOf })).facts.map(({ object }) => object).sort();
    expect(await objects()).toEqual(["Tartu", "cats", "peanuts", "penicillin"]);
    expect(await objects("2026-08-15T12:00:20Z")).toEqual(["Tartu", "cats", "penicillin"]);
  }
}, 60_000);
