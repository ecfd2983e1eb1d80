import type { LanguageModelMiddleware } from "ai";

// `ai` does not export its providers' types by name, and their names change with each major version.
type Hook<Name extends "wrapGenerate" | "wrapStream"> = NonNullable<LanguageModelMiddleware[Name]>;

export type Prompt = Parameters<Hook<"wrapGenerate">>[0]["params"]["prompt"];
export type PromptMessage = Prompt[number];
export type UserMessage = Extract<PromptMessage, { role: "user" }>;
export type Generated = Awaited<ReturnType<Hook<"wrapGenerate">>>;
export type Reply = Pick<Generated, "content" | "usage" | "finishReason">;
export type StreamPart =
  Awaited<ReturnType<Hook<"wrapStream">>>["stream"] extends ReadableStream<infer Part> ? Part : never;
