import { createHash } from "node:crypto";
import { checkedEmbedder } from "@/models/embedding/checked-embedder";
import { checkedLanguageModel } from "@/models/language/checked-language-model";
import type { Call, Embedder, LanguageModel, Prompt, Purpose } from "@/models/models";

export interface ScriptedCall extends Prompt {
  purpose: Purpose;
}

/** A string is the reply's text, an error is thrown, and anything else is sent as JSON. It may be a promise. */
export type Script = (call: ScriptedCall) => unknown;

export interface ScriptedModel extends LanguageModel {
  calls: ScriptedCall[];
}

/** A language model that answers as told. Its replies pass through the same checks as a real model's. */
export function scriptedModel(script: Script, { inputBudget = 32_000 } = {}): ScriptedModel {
  const calls: ScriptedCall[] = [];
  const model = checkedLanguageModel(
    {
      name: "scripted:model",
      inputBudget,
      async generate({ instructions, input, maxOutputTokens }, { purpose }) {
        const call = { instructions, input, maxOutputTokens, purpose };
        calls.push(call);
        const reply = await script(call);
        if (reply instanceof Error) throw reply;
        return { text: replyText(reply), finish: "stop", inputTokens: 0, outputTokens: 0 };
      },
    },
    () => {},
  );
  return { ...model, calls };
}

export function replyText(reply: unknown): string {
  return typeof reply === "string" ? reply : (JSON.stringify(reply) ?? "");
}

/** A vector that is near another when their texts share words. It is never zero, and not of unit length. */
export function wordVector(text: string, dimensions = 64): number[] {
  const vector = new Array<number>(dimensions).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [text]) {
    const bytes = createHash("shake256", { outputLength: dimensions }).update(word).digest();
    bytes.forEach((byte, index) => {
      vector[index] = (vector[index] ?? 0) + byte - 127.5;
    });
  }
  return vector;
}

export interface ScriptedEmbedderOptions {
  name?: string;
  dimensions?: number;
  /** Gives a text's vector, of any length but zero. Undefined falls back to `wordVector`. It may wait or throw. */
  vectorOf?(text: string): number[] | undefined | Promise<number[] | undefined>;
}

export interface ScriptedEmbedder extends Embedder {
  calls: { texts: string[]; kind: "query" | "document"; call: Call }[];
}

export function scriptedEmbedder(options: ScriptedEmbedderOptions = {}): ScriptedEmbedder {
  const { name = "scripted:embedder", dimensions, vectorOf } = options;
  const calls: ScriptedEmbedder["calls"] = [];
  const embedder = checkedEmbedder(
    {
      name,
      symmetric: true,
      async embed(texts, kind, call) {
        calls.push({ texts, kind, call });
        const vectors = texts.map(async (text) => (await vectorOf?.(text)) ?? wordVector(text, dimensions));
        return { vectors: await Promise.all(vectors), inputTokens: 0 };
      },
    },
    () => {},
  );
  return { ...embedder, calls };
}
