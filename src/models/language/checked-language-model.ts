import type { ZodType } from "zod";
import { SodaError } from "@/contract/errors";
import { maskSecrets } from "@/contract/secrets/mask";
import { storableText } from "@/contract/text";
import { metered, type Tokens } from "../metered";
import type { Call, LanguageModel, Prompt, RecordUsage } from "../models";
import { tooLong } from "../waits";
import { flatSchema, type JsonSchema } from "./flat-schema";

export interface Generation extends Prompt {
  /** The shape to hold the reply to. Without it, the reply is prose. */
  schema?: JsonSchema;
}

export interface Reply extends Tokens {
  text: string;
  finish: "stop" | "length" | "blocked" | "looping" | "other";
}

/** A provider's part of a language model: one call, unchecked. */
export interface LanguageBackend {
  name: string;
  inputBudget: number;
  generate(generation: Generation, call: Call): Promise<Reply>;
}

const UNFINISHED = {
  blocked: "was blocked by the provider's safety filter",
  looping: "kept repeating itself",
  other: "ended before it was complete",
};

/** Lets through only a whole, well-formed reply, so that no failure can be read as "nothing to remember". */
export function checkedLanguageModel(
  backend: LanguageBackend,
  record: RecordUsage,
  admit?: (call: Call) => Promise<void>,
): LanguageModel {
  const { name } = backend;

  function badReply(problem: string): SodaError {
    return new SodaError("unavailable", `The reply from ${name} ${problem}.`);
  }

  function ask<T>(generation: Generation, call: Call, read: (text: string) => T): Promise<T> {
    return metered(name, call, record, async (tokens) => {
      await admit?.(call);
      // Messages come masked. This is for the rest of a prompt, such as a note or a fact that the app wrote.
      const sendable = (text: string): string => storableText(call.keepsSecrets ? text : maskSecrets(text));
      const [instructions, input] = [sendable(generation.instructions), sendable(generation.input)];
      const { text: raw, finish, ...spent } = await backend.generate({ ...generation, instructions, input }, call);
      Object.assign(tokens, spent);
      if (finish === "length") throw tooLong(`The reply from ${name} was cut off at the token limit.`);
      if (finish !== "stop") throw badReply(UNFINISHED[finish]);
      const text = storableText(raw).trim();
      if (text === "") throw badReply("was empty");
      return read(text);
    });
  }

  function readJson(text: string): unknown {
    try {
      return JSON.parse(text, (_, value) => (typeof value === "string" ? storableText(value) : value));
    } catch {
      throw badReply("was not JSON");
    }
  }

  function readObject<T>(text: string, schema: ZodType<T>): T {
    const parsed = schema.safeParse(readJson(text));
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join(".");
    throw badReply(`did not have the shape that was asked for${field ? `, at ${field}` : ""}`);
  }

  return {
    name,
    get inputBudget() {
      return backend.inputBudget;
    },
    text: (prompt, call) => ask(prompt, call, (text) => text),
    object: (prompt, schema, call) =>
      ask({ ...prompt, schema: flatSchema(schema) }, call, (text) => readObject(text, schema)),
  };
}
