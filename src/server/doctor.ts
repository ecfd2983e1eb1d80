import { pino } from "pino";
import { embedderCheck, languageCheck } from "@/admin/doctor/check-models";
import { DATABASE_CHECK, queryDatabase } from "@/admin/doctor/check-server";
import { runCheck } from "@/admin/doctor/run-check";
import type { Check, Finding } from "@/contract/doctor";
import type { Database } from "@/db/database";
import { explainFailure } from "@/db/describe-error";
import { needsMigrating } from "@/db/migrate";
import { createModels, type RunningModels } from "@/models/create-models";
import { rememberedEmbeddingModel } from "@/models/embedding/remembered-model";
import type { ModelVariables } from "@/models/variables";
import { inngestCheck } from "./check-inngest";
import { type Config, readConfig } from "./config";
import { dataDirState } from "./open-data-dir";
import { migrationsFolder, openUnmigrated } from "./open-database";
import { packageRoot } from "./package-root";

type Env = Record<string, string | undefined>;

/** Names that other tools use for a key, which Soda does not read. */
const OTHER_NAMES = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];

const UNOPENED = {
  new: { status: "ok", message: "DATA_DIR can be written, and the first start will make the embedded database there." },
  "in use": {
    status: "warning",
    message:
      "A running Soda holds the embedded database, so it was not checked. Run the checks on the dashboard's overview page.",
  },
} as const;

/** Settings that are valid, but do not do what whoever set them meant. */
function mistakeIn(env: Env): string | undefined {
  const misnamed = OTHER_NAMES.find((name) => env[name]);
  const hasModel = env.MODEL || env.GOOGLE_GENERATIVE_AI_API_KEY;
  if (!hasModel && misnamed) return `Soda does not read ${misnamed}. Name it GOOGLE_GENERATIVE_AI_API_KEY.`;
  if (!hasModel && env.ANTHROPIC_API_KEY) return "ANTHROPIC_API_KEY is set, but unused. Set MODEL=anthropic:<id>.";
  if (!hasModel && (env.OPENAI_API_KEY || env.OPENAI_BASE_URL))
    return "An OpenAI server is set, but unused. Set MODEL=openai:<id>.";
  if (env.OPENAI_BASE_URL && /\/(completions|embeddings|responses)\/?$/.test(env.OPENAI_BASE_URL)) {
    return "OPENAI_BASE_URL names one call. It should end before that, usually in /v1.";
  }
  return undefined;
}

async function inspectDatabase(config: Config, db: Database): Promise<Finding & { embeddingModel?: string | null }> {
  const isBehind = await needsMigrating(db, migrationsFolder());
  const found = await queryDatabase(db, !config.DATABASE_URL);
  // Before the first migration there is no table to read.
  const embeddingModel = await rememberedEmbeddingModel(db).catch(() => null);
  if (!isBehind || found.status !== "ok") return { ...found, embeddingModel };
  return config.MIGRATE_ON_START && !config.serverless
    ? { status: "ok", message: `${found.message} The next start will migrate it.`, embeddingModel }
    : { status: "problem", message: "It has migrations to run. Run `soda migrate`.", embeddingModel };
}

/**
 * Checks a set-up without starting Soda, so that one fault hides no other. It migrates nothing, and leaves the database's
 * embedding model as it is.
 */
export async function runDoctor(env: Env, timeoutMs: number): Promise<Check[]> {
  let config: Config;
  try {
    config = readConfig(env);
  } catch (error) {
    return [{ part: "Settings", status: "problem", message: explainFailure(error), ms: 0 }];
  }
  const opened: RunningModels[] = [];
  async function openModels(only: ModelVariables): Promise<RunningModels> {
    const host = { serverless: config.serverless, root: packageRoot(), log: pino({ level: "silent" }) };
    const models = await createModels({ ...host, env: { ...config, ...only }, db: null, recordUsage: () => {} });
    opened.push(models);
    await models.ready();
    return models;
  }

  let remembered: string | null | undefined;
  async function findInDatabase(): Promise<Finding> {
    const state = config.DATABASE_URL ? "free" : await dataDirState(config.DATA_DIR);
    if (state !== "free") return UNOPENED[state];
    const { db, close } = await openUnmigrated(config);
    const { embeddingModel, ...finding } = await inspectDatabase(config, db).finally(close);
    remembered = embeddingModel;
    return finding;
  }
  const database = runCheck({ ...DATABASE_CHECK, find: findInDatabase }, timeoutMs);
  async function checkEmbedder(): Promise<Check> {
    // With no variable, the server uses the model that the database has.
    if (!config.EMBEDDING_MODEL) await database;
    const only = { MODEL: "none", EMBEDDING_MODEL: config.EMBEDDING_MODEL ?? remembered ?? undefined };
    return runCheck(
      embedderCheck(() => openModels(only), { projectId: "" }),
      timeoutMs,
    );
  }

  const checks = await Promise.all([
    database,
    runCheck(
      languageCheck(() => openModels({ EMBEDDING_MODEL: "none" }), { projectId: "" }),
      timeoutMs,
    ),
    checkEmbedder(),
    runCheck(inngestCheck(config), timeoutMs),
  ]);
  for (const models of opened) models.close();
  const mistake = mistakeIn(env);
  return mistake ? [{ part: "Settings", status: "warning", message: mistake, ms: 0 }, ...checks] : checks;
}
