import type { Logger } from "pino";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { rememberEmbeddingModel, rememberedEmbeddingModel } from "./embedding/remembered-model";
import {
  type EmbeddingModelName,
  formatModelName,
  type ModelName,
  obstacleTo,
  parseEmbeddingModelName,
  parseModelName,
} from "./model-name";
import type { ModelVariables } from "./variables";

const GEMINI_MODEL = "google:gemini-3.5-flash-lite";
const GEMINI_EMBEDDING_MODEL = "google:gemini-embedding-001";
const LOCAL_EMBEDDING_MODEL = "local:Xenova/all-MiniLM-L6-v2";

export interface Host {
  env: ModelVariables;
  serverless?: boolean;
}

export function requireUsable<Name extends ModelName>(name: Name, source: string, host: Host): Name {
  const obstacle = obstacleTo(name, host.env, host.serverless ?? false);
  if (obstacle) throw new SodaError("invalid", `${source} ${obstacle}`);
  return name;
}

export function chooseLanguageModel(host: Host): ModelName | null {
  const text = host.env.MODEL ?? (host.env.GOOGLE_GENERATIVE_AI_API_KEY ? GEMINI_MODEL : "none");
  return text === "none" ? null : requireUsable(parseModelName(text, "MODEL"), "MODEL", host);
}

function firstEmbeddingModel({ env, serverless }: Host): string {
  if (env.GOOGLE_GENERATIVE_AI_API_KEY) return GEMINI_EMBEDDING_MODEL;
  return serverless ? "none" : LOCAL_EMBEDDING_MODEL;
}

/** Only EMBEDDING_MODEL changes a database's model. Adding or losing a key never starts everything being embedded again. */
export async function chooseEmbeddingModel(
  host: Host,
  db: Database | null,
  log: Logger,
): Promise<EmbeddingModelName | null> {
  const source = "EMBEDDING_MODEL";
  const remembered = host.env.EMBEDDING_MODEL || !db ? null : await rememberedEmbeddingModel(db);
  if (remembered) {
    const name = parseEmbeddingModelName(remembered, source);
    const obstacle = obstacleTo(name, host.env, host.serverless ?? false);
    if (!obstacle) return name;
    log.warn(`Recall is by keyword only. This database's ${source}, ${remembered}, ${obstacle}`);
    return null;
  }
  const text = host.env.EMBEDDING_MODEL ?? firstEmbeddingModel(host);
  if (text === "none") return null;
  const name = requireUsable(parseEmbeddingModelName(text, source), source, host);
  if (db) await rememberEmbeddingModel(db, formatModelName(name), new Date());
  return name;
}
