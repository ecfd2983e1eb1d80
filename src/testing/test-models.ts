import { pino } from "pino";
import { onTestFinished } from "vitest";
import type { Database } from "@/db/database";
import { createModels, type ModelsConfig, type RunningModels } from "@/models/create-models";
import type { Usage } from "@/models/models";
import { REPOSITORY } from "./repository";

export interface TestModels extends RunningModels {
  usage: Usage[];
  /** The messages logged so far. */
  logged: string[];
}

/** The real providers, as a server with these variables would have them. They close when the test ends. */
export async function testModels(
  db: Database,
  env: ModelsConfig["env"],
  config: Partial<ModelsConfig> = {},
): Promise<TestModels> {
  const usage: Usage[] = [];
  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const models = await createModels({
    env,
    db,
    log,
    root: REPOSITORY,
    recordUsage: (call) => usage.push(call),
    ...config,
  });
  onTestFinished(() => models.close());
  return { ...models, usage, logged };
}
