import { SodaError } from "@/contract/errors";
import type { ModelVariables } from "./variables";

export interface ModelName {
  provider: "google" | "anthropic" | "openai" | "local";
  id: string;
}

export interface EmbeddingModelName extends ModelName {
  dimensions?: number;
}

export const PROVIDER_VARIABLES = {
  google: { key: "GOOGLE_GENERATIVE_AI_API_KEY", url: "GOOGLE_BASE_URL" },
  anthropic: { key: "ANTHROPIC_API_KEY", url: "ANTHROPIC_BASE_URL" },
  openai: { key: "OPENAI_API_KEY", url: "OPENAI_BASE_URL" },
} as const;

/** The most that pgvector stores. */
const MAX_DIMENSIONS = 16_000;
const GEMINI_DIMENSIONS = 768;

/** `source` is what the error blames, such as `MODEL`. */
export function parseModelName(text: string, source: string): ModelName {
  // Gemini's id goes into the path of a request that carries the key, so it holds no `/`, `?` or `#`.
  const match = /^(google):([\w.-]+)$/.exec(text) ?? /^(anthropic|openai|local):(\S.*)$/.exec(text);
  if (!match?.[2]) {
    throw new SodaError(
      "invalid",
      `${source} must be google:<id>, anthropic:<id>, openai:<id>, local:<hub id or folder> or none.`,
    );
  }
  return { provider: match[1] as ModelName["provider"], id: match[2] };
}

export function parseEmbeddingModelName(text: string, source: string): EmbeddingModelName {
  const [, rest = text, size] = /^(.+)@(\d+)$/.exec(text) ?? [];
  const name = parseModelName(rest, source);
  if (name.provider === "anthropic") {
    throw new SodaError(
      "invalid",
      `${source} names Anthropic, which has no embedder. Choose google:, openai: or local:.`,
    );
  }
  if (size === undefined) return name.provider === "google" ? { ...name, dimensions: GEMINI_DIMENSIONS } : name;
  if (name.provider === "local") {
    throw new SodaError("invalid", `${source} gives a size to a local model, whose size is fixed. Remove "@${size}".`);
  }
  const dimensions = Number(size);
  if (dimensions < 1 || dimensions > MAX_DIMENSIONS) {
    throw new SodaError("invalid", `The size after "@" in ${source} must be from 1 to ${MAX_DIMENSIONS}.`);
  }
  return { ...name, dimensions };
}

export function formatModelName({ provider, id, dimensions }: EmbeddingModelName): string {
  return `${provider}:${id}${dimensions ? `@${dimensions}` : ""}`;
}

/** Why a model cannot run here and what would let it, or null if it can. */
export function obstacleTo({ provider }: ModelName, env: ModelVariables, serverless: boolean): string | null {
  if (provider === "google" && !env.GOOGLE_GENERATIVE_AI_API_KEY) {
    return "names a Gemini model, so set GOOGLE_GENERATIVE_AI_API_KEY.";
  }
  if (provider === "anthropic" && !env.ANTHROPIC_API_KEY) return "names a Claude model, so set ANTHROPIC_API_KEY.";
  if (provider === "openai" && !env.OPENAI_BASE_URL && !env.OPENAI_API_KEY) {
    return "names an openai: model, so set OPENAI_BASE_URL, OPENAI_API_KEY or both.";
  }
  if (provider === "local" && serverless) {
    return "names a local model, which a serverless host cannot run. Choose a google: or openai: model.";
  }
  return null;
}
