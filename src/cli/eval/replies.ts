import { createHash } from "node:crypto";
import { appendFile, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ZodType, z } from "zod";
import { SodaError } from "@/contract/errors";
import { checkedLanguageModel, type Generation } from "@/models/language/checked-language-model";
import type { Call, LanguageModel, Prompt } from "@/models/models";
import { countTokens } from "@/models/tokens";

const recordedReply = z.object({ model: z.string(), prompt: z.string(), reply: z.string() });

const FROM_FILES = "files";
/** The budget of a hosted model, so that recorded prompts are cut as they would be for one. */
const INPUT_TOKENS = 32_000;
const POLL_MS = 1000;

export interface ReplySources {
  /** The model that is asked for a reply which is not recorded. */
  live: LanguageModel | null;
  /** A JSON Lines file of replies, which is read and added to. */
  replies?: string;
  /** A folder in which a prompt with no reply is written, and its reply awaited. */
  prompts?: string;
}

export interface RecordedModel extends LanguageModel {
  /** Why the run cannot go on, once a reply was needed that nothing could give. */
  missing(): SodaError | undefined;
}

export function fixedText({ instructions, examples = [] }: Prompt): string {
  return instructions + examples.map(({ input, reply }) => input + reply).join("");
}

/** By content, so a recorded reply stays good while only code changes. */
function nameOf(prompt: Prompt, { purpose }: Call): string {
  const hash = createHash("sha256").update(fixedText(prompt)).update(prompt.input).digest("hex");
  return `${purpose}-${hash.slice(0, 16)}`;
}

/** All that a model would be sent, and nothing else. */
function promptFile({ instructions, examples = [], input, schema }: Generation): string {
  const parts = [
    ["INSTRUCTIONS", instructions],
    ["THE REPLY MUST BE RAW JSON OF THIS SCHEMA", JSON.stringify(schema)],
    ...examples.flatMap((example) => [
      ["EXAMPLE INPUT", example.input],
      ["EXAMPLE REPLY", example.reply],
    ]),
    ["INPUT TO ANSWER", input],
  ];
  return parts.map(([heading, text]) => `===== ${heading} =====\n${text}\n`).join("\n");
}

async function askThroughFiles(folder: string, name: string, generation: Generation): Promise<string> {
  const read = (): Promise<string> => readFile(join(folder, `${name}.reply.txt`), "utf8").catch(() => "");
  let reply = await read();
  if (reply) return reply;
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, `${name}.part`), promptFile(generation));
  await rename(join(folder, `${name}.part`), join(folder, `${name}.prompt.txt`));
  // A reply is whole once it has stopped growing.
  for (let last = ""; !reply || reply !== last; reply = await read()) {
    last = reply;
    await sleep(POLL_MS);
  }
  return reply;
}

/** Reads a JSON Lines file that the eval also adds to, and creates it if need be. */
export async function readLines<Line>(file: string, shape: ZodType<Line>, flag: string): Promise<Line[]> {
  try {
    const text = await readFile(file, "utf8").catch(() => readFile(file, { encoding: "utf8", flag: "a+" }));
    return text.split("\n").flatMap((line) => (line.trim() ? shape.parse(JSON.parse(line)) : []));
  } catch {
    throw new SodaError(
      "invalid",
      `${flag} must name a new file that can be written, or one that it wrote before. ${file} is neither.`,
    );
  }
}

/** A model that replays what is recorded and records the rest. Every reply passes the checks that a provider's does. */
export async function recordedModel({ live, replies, prompts }: ReplySources): Promise<RecordedModel> {
  const lines = replies ? await readLines(replies, recordedReply, "--replies") : [];
  const name = live?.name ?? (prompts ? FROM_FILES : lines[0]?.model);
  if (!name) throw new SodaError("invalid", "There is no model to evaluate. Set MODEL, or pass --model.");
  const recorded = new Map(lines.filter(({ model }) => model === name).map((line) => [line.prompt, line.reply]));
  const awaited = new Map<string, Promise<string>>();
  let missing: SodaError | undefined;

  async function record(prompt: string, reply: string): Promise<string> {
    if (replies) await appendFile(replies, `${JSON.stringify({ model: name, prompt, reply })}\n`);
    recorded.set(prompt, reply);
    return reply;
  }

  async function replyTo(generation: Generation, prompt: string): Promise<string> {
    const known = recorded.get(prompt) ?? awaited.get(prompt);
    if (known !== undefined) return known;
    if (!prompts) {
      missing = new SodaError("invalid", `No reply to ${prompt} is recorded. Pass --model or --prompts to get one.`);
      throw missing;
    }
    const asked = askThroughFiles(prompts, prompt, generation).then((reply) => record(prompt, reply.trim()));
    awaited.set(prompt, asked);
    return asked;
  }

  const replayed = checkedLanguageModel(
    {
      name,
      inputBudget: INPUT_TOKENS,
      async generate(generation, call) {
        const text = await replyTo(generation, nameOf(generation, call));
        const inputTokens = countTokens(fixedText(generation) + generation.input);
        return { text, finish: "stop", inputTokens, outputTokens: countTokens(text) };
      },
    },
    () => {},
  );
  return {
    ...replayed,
    get inputBudget() {
      return live?.inputBudget ?? INPUT_TOKENS;
    },
    missing: () => missing,
    async object(prompt, schema, call) {
      if (!live || recorded.has(nameOf(prompt, call))) return replayed.object(prompt, schema, call);
      const reply = await live.object(prompt, schema, call);
      if (replies) await record(nameOf(prompt, call), JSON.stringify(reply));
      return reply;
    },
  };
}
