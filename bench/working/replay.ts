import { isDeepStrictEqual } from "node:util";
import { pino } from "pino";
import { appRouter } from "@/api/router";
import type { NewMessage } from "@/contract/messages/message";
import { Caches } from "@/db/caches";
import type { Database } from "@/db/database";
import type { Services } from "@/memory/core/context";
import { bodyOf } from "@/memory/log/live-messages";
import { runCheckpointStep } from "@/memory/working/checkpoints/run-step";
import type { LanguageModel } from "@/models/models";
import { createApiKey } from "@/projects/api-keys";
import { createProject } from "@/projects/projects";
import { scriptedModel } from "@/testing/scripted-models";
import { coveredBy, promptFaults, realTokens } from "@/testing/working/prompt-faults";

export interface Replayed {
  steps: number;
  checkpoints: number;
  /** The largest prompt, as a share of the budget. */
  peak: number;
  faults: string[];
  /** Over all steps: the tokens sent, and what the whole history would have cost. */
  sentTokens: number;
  wholeTokens: number;
  /** The mean share of a prompt's tokens that repeat the start of the prompt before. */
  prefix: number;
}

/** Writes as many words as it is allowed, and other ones each time. */
function summariser(): LanguageModel {
  let summaries = 0;
  return scriptedModel(({ instructions }) => {
    const words = Number(/at most (\d+) words/.exec(instructions)?.[1]);
    return `Summary ${++summaries}:${" booking-42".repeat(words / 2)}`;
  });
}

/** Counts each distinct message once. The sum over a prompt is a little above the count of its whole JSON. */
function tokenCounter(): (json: string) => number {
  const known = new Map<string, number>();
  return (json) => {
    const tokens = known.get(json) ?? realTokens(JSON.parse(json));
    known.set(json, tokens);
    return tokens;
  };
}

const tokensOf = tokenCounter();

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function repeatedShare(previous: string[], prompt: string[], tokens: number[]): number {
  const changed = prompt.findIndex((json, index) => json !== previous[index]);
  return changed === -1 ? 1 : sum(tokens.slice(0, changed)) / sum(tokens);
}

/** How many messages the thread holds at each step: before each of the model's replies, and at the end. */
function stepsOf(run: NewMessage[]): number[] {
  return [...run.flatMap((message, index) => (message.role === "assistant" ? [index] : [])), run.length];
}

/** An app that sends the whole history still sends its system prompt only once. */
function withSystemOnce(run: NewMessage[]): (message: NewMessage) => boolean {
  const firsts = new Map(
    run
      .filter(({ role }) => role === "system")
      .toReversed()
      .map((message) => [message.content, message]),
  );
  return (message) => message.role !== "system" || firsts.get(message.content) === message;
}

/** At each step, adds what is new and calls prepare(), under default settings. Due summaries are written between steps. */
export async function replay(db: Database, run: NewMessage[], window: number, summarise: boolean): Promise<Replayed> {
  const model = summarise ? summariser() : null;
  let isDue = false;
  const services: Services = {
    caches: new Caches(),
    db,
    models: { language: () => model, embedder: null },
    log: pino({ level: "warn" }),
    now: () => new Date(),
    wake: ({ kind }) => (isDue ||= kind === "checkpoint"),
  };
  const project = await createProject(db, "Replay", new Date());
  const { key } = await createApiKey(db, { projectId: project.id, name: "Replay" }, new Date());
  const api = appRouter.createCaller({ services, token: key });
  const { threadId } = await api.createThread({
    settings: { episodic: { enabled: false }, compaction: { enabled: true } },
  });

  const result = { peak: 0, faults: [] as string[], sentTokens: 0, wholeTokens: 0 };
  const steps = stepsOf(run);
  const isInHistory = withSystemOnce(run);
  const covered = new Set([0]);
  let previous: string[] = [];
  let repeated = 0;
  let historyTokens = 0;
  for (const [step, count] of steps.entries()) {
    const messages = run.slice(steps[step - 1] ?? 0, count);
    await api.addMessages({ threadId, messages });
    const prepared = await api.prepare({ threadId, modelContextWindow: window });
    const prompt = prepared.messages.map((shown) => JSON.stringify(shown));
    const tokens = prompt.map(tokensOf);
    const faults = promptFaults(run.slice(0, count), prepared, sum(tokens));
    if (prepared.overBudget) faults.push("overBudget");
    result.faults.push(...faults.map((fault) => `step ${step + 1}: ${fault}`));
    result.peak = Math.max(result.peak, sum(tokens) / Number(prepared.budget));
    covered.add(coveredBy(prepared));

    historyTokens += sum(messages.filter(isInHistory).map((message) => tokensOf(JSON.stringify(message))));
    result.sentTokens += sum(tokens);
    result.wholeTokens += historyTokens;
    repeated += repeatedShare(previous, prompt, tokens);
    previous = prompt;
    while (isDue) isDue = (await runCheckpointStep(services, threadId)).status === "more";
  }

  const exported = [];
  for await (const message of await api.exportThread({ threadId })) exported.push(bodyOf(message));
  if (!isDeepStrictEqual(exported, run)) result.faults.push("the export differs from the input");
  const { compactionError } = await api.getThread({ threadId });
  if (compactionError) result.faults.push(compactionError);
  return { ...result, steps: steps.length, checkpoints: covered.size - 1, prefix: repeated / (steps.length - 1) };
}
