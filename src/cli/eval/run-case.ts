import { setTimeout as sleep } from "node:timers/promises";
import { SodaError } from "@/contract/errors";
import { MINUTE_MS } from "@/contract/time";
import type { Usage } from "@/models/models";
import type { Caller } from "@/server/boot";
import { type Case, EARLIER_TIME, LATER_TIME, type Message } from "./case";
import type { CaseResult, StoredFact } from "./result";
import type { ScratchSoda } from "./scratch-soda";

/** A wait longer than this is a spent quota, which is not worth sitting out. */
const LONGEST_WAIT_MS = 5 * MINUTE_MS;
/** The pipeline would wait for ever for a model that is down, or that refuses the key. */
const MOST_OUTAGES = 3;

async function extract(api: Caller, dataset: string, threadId: string): Promise<void> {
  for (;;) {
    const { status } = await api.endThread({ threadId, wait: true, timeoutMs: 5000 });
    if (status === "completed" || status === "failed") return;
    const { episodes } = await api.listEpisodes({ dataset, status: "pending" });
    for (const { nextAttemptAt, updatedAt, error, steps } of episodes) {
      if (steps.filter(({ outcome }) => outcome === "model_down").length >= MOST_OUTAGES) {
        throw new SodaError("unavailable", `The eval has stopped. ${error}`);
      }
      if (error && nextAttemptAt && Date.parse(nextAttemptAt) - Date.parse(updatedAt) > LONGEST_WAIT_MS) {
        throw new SodaError("rate_limited", `The eval has stopped. ${error}`);
      }
    }
    await sleep(1000);
  }
}

/** Stores and extracts one thread. Gives what the user said in it, by message id. */
async function converse(api: Caller, dataset: string, messages: Message[], time: string): Promise<[string, string][]> {
  const { threadId } = await api.createThread({ dataset });
  const dated = messages.map((message, index) => ({
    ...message,
    createdAt: new Date(Date.parse(time) + index * MINUTE_MS).toISOString(),
  }));
  const added = await api.addMessages({ threadId, messages: dated });
  await extract(api, dataset, threadId);
  return added.messages.flatMap(({ messageId, role }, index) =>
    role === "user" ? [[messageId, messages[index]?.content ?? ""]] : [],
  );
}

async function storedFacts(api: Caller, dataset: string, said: Map<string, string>): Promise<StoredFact[]> {
  const { facts } = await api.listFacts({ dataset, includeInvalidated: true, limit: 200 });
  return facts.reverse().map(({ subject, predicate, object, confidence, validAt, validUntil, sources }) => {
    const quoted =
      sources.length > 0 && sources.every(({ messageId, quote }) => quote && said.get(messageId)?.includes(quote));
    return { subject, predicate, object, confidence, validAt, validUntil, quoted };
  });
}

/** Runs one case through the pipeline, in a dataset of its own. */
export async function runCase(
  { api, model, takeUsage }: ScratchSoda,
  { name, earlier, later }: Case,
): Promise<CaseResult> {
  const dataset = name;
  const said = new Map([
    ...(earlier ? await converse(api, dataset, earlier, EARLIER_TIME) : []),
    ...(await converse(api, dataset, later, LATER_TIME)),
  ]);
  const { episodes } = await api.listEpisodes({ dataset, status: "all" });
  const calls = takeUsage();
  const total = (field: keyof Pick<Usage, "inputTokens" | "outputTokens" | "ms" | "cpuMs">): number =>
    Math.round(calls.reduce((sum, call) => sum + (call[field] ?? 0), 0));
  return {
    model,
    name,
    facts: await storedFacts(api, dataset, said),
    episodes: episodes.length,
    errors: episodes.filter(({ status }) => status === "failed").map(({ nextStep, error }) => `${nextStep}: ${error}`),
    calls: calls.length,
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    ms: total("ms"),
    cpuMs: total("cpuMs"),
  };
}
