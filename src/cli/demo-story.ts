import { setTimeout as sleep } from "node:timers/promises";
import type { MemorySoda } from "@/client";
import { SodaError } from "@/contract/errors";

const DATASET = "user_42";
const QUESTION = "What car do I drive?";

interface Conversation {
  said: string;
  reply: string;
  /** What the app writes itself when no model can extract it. */
  car: string;
}

const FIRST: Conversation = { said: "I drive a Honda Civic.", reply: "A dependable choice.", car: "Honda Civic" };
const SECOND: Conversation = { said: "I switched to a Model 3.", reply: "How is the range?", car: "Model 3" };

function show(heading: string, lines: string[]): void {
  console.log(`\n${heading}\n`);
  for (const line of lines) console.log(`    ${line}`.trimEnd());
}

async function showRecall(memory: MemorySoda, heading: string, asOf?: string): Promise<void> {
  const { context } = await memory.recall({ dataset: DATASET, query: QUESTION, asOf });
  show(heading, context.split("\n"));
}

async function converse(
  memory: MemorySoda,
  heading: string,
  { said, reply }: Conversation,
): Promise<{ threadId: string; messageId: string }> {
  const { threadId } = await memory.createThread({ dataset: DATASET });
  const { messageId } = await memory.addMessage(threadId, { role: "user", content: said });
  await memory.addMessage(threadId, { role: "assistant", content: reply });
  show(heading, [`user: ${said}`, `assistant: ${reply}`]);
  return { threadId, messageId };
}

async function extract(memory: MemorySoda, threadId: string): Promise<void> {
  for (;;) {
    await memory.endThread(threadId, { wait: true });
    const { episodes } = await memory.listEpisodes(DATASET, { status: "all" });
    const error = episodes.find((episode) => episode.error)?.error;
    if (error) throw new SodaError("unavailable", `Extraction failed: ${error}`);
    if (episodes.every(({ status }) => status === "completed")) return;
    await sleep(500);
  }
}

async function showSources(memory: MemorySoda): Promise<void> {
  const { facts } = await memory.listFacts(DATASET, { includeInvalidated: true });
  const lines = facts.flatMap(({ subject, predicate, object, invalidAt, sources }) => [
    `${subject} ${predicate} ${object}  (${invalidAt ? "superseded" : "current"})`,
    ...sources.map(({ messageId, quote }) => `  from message ${messageId}${quote ? `: "${quote}"` : ""}`),
  ]);
  show("6. Nothing is overwritten, and each fact leads to its message.", lines);
}

/** Two conversations that disagree, and what Soda makes of them. `model` is null if there is none to extract facts. */
export async function tellStory(memory: MemorySoda, model: string | null): Promise<void> {
  console.log(
    model
      ? `Facts are extracted by ${model}.`
      : "No model is set, so the facts are written with addFacts(). Set MODEL, and they are extracted instead.",
  );

  async function learn(source: { threadId: string; messageId: string }, { car }: Conversation): Promise<void> {
    if (model) return extract(memory, source.threadId);
    const sources = [{ messageId: source.messageId }];
    await memory.addFacts(DATASET, [
      { predicate: "drives", object: car, objectType: "PRODUCT", exclusive: true, sources },
    ]);
  }

  const first = await converse(memory, "1. A conversation.", FIRST);
  await showRecall(memory, `2. recall("${QUESTION}") has the user's words at once.`);
  await learn(first, FIRST);
  const before = new Date().toISOString();

  await learn(await converse(memory, "3. Later, in a new thread.", SECOND), SECOND);
  await showRecall(memory, `4. recall("${QUESTION}") now.`);
  await showRecall(memory, `5. The same with asOf: "${before}", between the two.`, before);
  await showSources(memory);
}
