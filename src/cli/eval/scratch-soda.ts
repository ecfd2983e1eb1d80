import { join } from "node:path";
import { eq } from "drizzle-orm";
import { pino } from "pino";
import { appRouter } from "@/api/router";
import { SodaError } from "@/contract/errors";
import { Caches } from "@/db/caches";
import type { Database } from "@/db/database";
import { openEmbedded } from "@/db/embedded";
import { migrate } from "@/db/migrate";
import { projects } from "@/db/schema/projects";
import { createModels } from "@/models/create-models";
import type { Usage } from "@/models/models";
import type { ModelVariables } from "@/models/variables";
import { startInProcessRunner } from "@/pipeline/in-process-runner";
import { createApiKey } from "@/projects/api-keys";
import { createProject } from "@/projects/projects";
import type { Caller } from "@/server/boot";
import { packageRoot } from "@/server/package-root";
import { SCORING_TIME } from "./case";

export interface ScratchSoda {
  api: Caller;
  model: string;
  embedder: string;
  /** The language model's calls since this was last asked. */
  takeUsage(): Usage[];
  close(): Promise<void>;
}

/** With no retries, so that a model's failures are counted and not hidden. */
async function createKey(db: Database, now: Date): Promise<string> {
  const { id: projectId } = await createProject(db, "Eval", now);
  await db
    .update(projects)
    .set({ settings: { episodic: { maxRetries: 0 } } })
    .where(eq(projects.id, projectId));
  return (await createApiKey(db, { projectId, name: "Eval" }, now)).key;
}

/** The real router, pipeline and models, on a database in memory, with a clock that starts at `SCORING_TIME`. */
export async function openScratchSoda(env: ModelVariables): Promise<ScratchSoda> {
  const { db, close: closeDatabase } = await openEmbedded();
  await migrate(db, join(packageRoot(), "drizzle"));
  const shiftMs = Date.parse(SCORING_TIME) - Date.now();
  const now = (): Date => new Date(Date.now() + shiftMs);
  const usage: Usage[] = [];
  const models = await createModels({
    env,
    db,
    root: packageRoot(),
    log: pino({}, { write: (line) => console.error(JSON.parse(line).msg) }),
    recordUsage: (call) => usage.push(call),
  });
  const base = { db, caches: new Caches(), models, now, log: pino({ level: "silent" }) };
  const runner = startInProcessRunner(base);

  async function close(): Promise<void> {
    await runner.stop();
    models.close();
    await closeDatabase();
  }

  try {
    const model = models.language();
    if (!model) throw new SodaError("invalid", "There is no model to evaluate. Set MODEL, or pass --model.");
    await models.ready();
    return {
      api: appRouter.createCaller({ services: { ...base, wake: runner.wake }, token: await createKey(db, now()) }),
      model: model.name,
      embedder: models.embedder?.name ?? "none",
      takeUsage: () => usage.splice(0).filter(({ purpose }) => purpose !== "embed"),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
