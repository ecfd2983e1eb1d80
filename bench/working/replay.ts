import { isDeepStrictEqual } from "node:util";
import { pino } from "pino";
import { appRouter } from "@/api/router";
import type { NewMessage } from "@/contract/messages/message";
import type { Database } from "@/db/database";
import type { Services } from "@/memory/context";
import { runCheckpointStep } from "@/memory/working/checkpoints/run-step";
import { bodyOf } from "@/memory/working/messages/message-row";
import type { LanguageModel } from "@/models/models";
import { createApiKey } from "@/projects/api-keys";
import { createProject } from "@/projects/projects";
import { scriptedModel } from "@/testing/scripted-models";
import { coveredBy, promptFaults, realTokens } from "@/testing/working/prompt-faults";

export interface Replayed {
  checkpoints: number;
  /** The largest prompt, as a share of the budget. */
  peak: number;
  faults: string[];
  /** Over the model's calls: the tokens sent, and what the whole history would have cost. */
  sentTokens: number;
  wholeTokens: number;
  /** The mean share of a prompt's tokens that repeat the start of the prompt before. */
  prefixByStep: number;
  prefixByCall: number;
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

function meanPrefixShare(): { add(prompt: string[]): void; mean(): number } {
  const shares: number[] = [];
  let previous: string[] | undefined;
  return {
    add(prompt) {
      const changed = prompt.findIndex((json, index) => json !== previous?.[index]);
      const tokens = prompt.map(tokensOf);
      if (previous) shares.push(changed === -1 ? 1 : sum(tokens.slice(0, changed)) / sum(tokens));
      previous = prompt;
    },
    mean: () => sum(shares) / shares.length,
  };
}

/** Adds each message and calls prepare(), under default settings. Due summaries are written between steps. */
export async function replay(db: Database, run: NewMessage[], window: number, summarise: boolean): Promise<Replayed> {
  const model = summarise ? summariser() : null;
  let isDue = false;
  const services: Services = {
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
  const [byStep, byCall] = [meanPrefixShare(), meanPrefixShare()];
  const covered = new Set([0]);
  const systemSeen = new Set<unknown>();
  let historyTokens = 0;
  for (const [index, message] of run.entries()) {
    await api.addMessage({ ...message, threadId });
    const prepared = await api.prepare({ threadId, modelContextWindow: window });
    const prompt = prepared.messages.map((shown) => JSON.stringify(shown));
    const tokens = sum(prompt.map(tokensOf));
    const faults = [
      ...promptFaults(run.slice(0, index + 1), prepared, tokens),
      ...(prepared.overBudget ? ["overBudget"] : []),
    ];
    result.faults.push(...faults.map((fault) => `step ${index + 1}: ${fault}`));
    result.peak = Math.max(result.peak, tokens / Number(prepared.budget));
    covered.add(coveredBy(prepared));

    if (!systemSeen.has(message.content)) historyTokens += tokensOf(JSON.stringify(message));
    if (message.role === "system") systemSeen.add(message.content);
    byStep.add(prompt);
    if (run[index + 1]?.role === "assistant") {
      byCall.add(prompt);
      result.sentTokens += tokens;
      result.wholeTokens += historyTokens;
    }
    while (isDue) isDue = (await runCheckpointStep(services, threadId)).status === "more";
  }

  const exported = [];
  for await (const message of await api.exportThread({ threadId })) exported.push(bodyOf(message));
  if (!isDeepStrictEqual(exported, run)) result.faults.push("the export differs from the input");
  const { compactionError } = await api.getThread({ threadId });
  if (compactionError) result.faults.push(compactionError);
  return { ...result, checkpoints: covered.size - 1, prefixByStep: byStep.mean(), prefixByCall: byCall.mean() };
}
