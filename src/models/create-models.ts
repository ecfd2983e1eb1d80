import { LRUCache } from "lru-cache";
import { SodaError } from "@/contract/errors";
import type { Database } from "@/db/database";
import { chooseEmbeddingModel, chooseLanguageModel, type Host, requireUsable } from "./choose-models";
import { checkedEmbedder, type EmbeddingBackend } from "./embedding/checked-embedder";
import { reuseVectors } from "./embedding/reuse-vectors";
import { checkedLanguageModel } from "./language/checked-language-model";
import type { Loader, LoadState } from "./local/keep-loaded";
import { localEmbedding } from "./local/local-embedding";
import { localLanguage } from "./local/local-language";
import type { LocalHost } from "./local/worker-options";
import { type EmbeddingModelName, formatModelName, type ModelName, parseModelName } from "./model-name";
import type { Call, Embedder, LanguageModel, Models, RecordUsage } from "./models";
import { remoteEmbedding } from "./remote/remote-embedding";
import { remoteLanguage } from "./remote/remote-language";

const KEPT_MODELS = 100;

export interface ModelsConfig extends Host, LocalHost {
  /** Where the choice of embedding model is kept. Null chooses by the variables alone. */
  db: Database | null;
  recordUsage: RecordUsage;
  /** Asked before each call to a language model. It refuses the call by throwing. */
  admit?(call: Call): Promise<void>;
}

/** A remote model counts as ready: its failures show on the calls that meet them. */
export type ModelStatus = { name: string } & LoadState;

export interface RunningModels extends Models {
  status(): { language: ModelStatus | null; embedder: ModelStatus | null };
  /** Waits for local models to load, and rejects if one cannot. A server never waits for this. */
  ready(): Promise<void>;
  /** Ends local models' processes. */
  close(): void;
}

/** Reads the environment's choice of models. It calls none of them, so a model that is down cannot block a boot. */
export async function createModels(config: ModelsConfig): Promise<RunningModels> {
  const { env, db, log, recordUsage, admit } = config;
  const languageName = chooseLanguageModel(config);
  const embeddingName = await chooseEmbeddingModel(config, db, log);
  // Kept, since a model learns what its provider takes.
  const named = new LRUCache<string, LanguageModel>({ max: KEPT_MODELS });
  const loaders = new Map<string, Loader>();

  function tracked<Backend extends Loader & { name: string }>(backend: Backend): Backend {
    loaders.set(backend.name, backend);
    return backend;
  }

  function openLanguage(name: ModelName): LanguageModel {
    const backend = name.provider === "local" ? tracked(localLanguage(name, config)) : remoteLanguage(name, env);
    return checkedLanguageModel(backend, recordUsage, admit);
  }

  function openEmbedder(name: EmbeddingModelName): Embedder {
    const backend: EmbeddingBackend =
      name.provider === "local" ? tracked(localEmbedding(name, config)) : remoteEmbedding(name, env);
    return reuseVectors(checkedEmbedder(backend, recordUsage), backend.symmetric);
  }

  function statusOf(model: EmbeddingModelName | null): ModelStatus | null {
    if (!model) return null;
    const name = formatModelName(model);
    return { name, ...(loaders.get(name)?.status() ?? { state: "ready" }) };
  }

  const defaultModel = languageName && openLanguage(languageName);

  function language(text?: string | null): LanguageModel | null {
    if (!text || text === defaultModel?.name) return defaultModel;
    if (text === "none") return null;
    const name = parseModelName(text, "The model");
    // Otherwise anyone with an API key could make the server download and run a file of their choosing.
    if (name.provider === "local") throw new SodaError("invalid", "Only the server's MODEL may name a local model.");
    const model = named.get(text) ?? openLanguage(requireUsable(name, "The setting", config));
    named.set(text, model);
    return model;
  }

  return {
    language,
    embedder: embeddingName && openEmbedder(embeddingName),
    status: () => ({ language: statusOf(languageName), embedder: statusOf(embeddingName) }),
    async ready() {
      await Promise.all([...loaders.values()].map((loader) => loader.ready()));
    },
    close() {
      for (const loader of loaders.values()) loader.close();
    },
  };
}
