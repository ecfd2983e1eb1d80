import { randomUUID } from "node:crypto";
import type { Fact } from "@/contract/facts";
import type { Life } from "./life";
import type { Cost } from "./result";
import { ScratchDataset, type ScratchSoda } from "./scratch-soda";

export interface Block {
  context: string;
  factIds: string[];
}

/** What one life left behind, unscored. */
export interface LifeResult extends Cost {
  facts: (Fact & { /** The last conversation that it cites, counted from 1. */ lastToldIn: number })[];
  /** One for each question, with no extraction and then with it. */
  before: Block[];
  after: Block[];
}

async function blocksOf(scratch: ScratchDataset, { questions }: Life): Promise<Block[]> {
  await scratch.embed();
  const blocks: Block[] = [];
  for (const { ask } of questions) {
    const { context, facts } = await scratch.api.recall({ dataset: scratch.dataset, query: ask, include: ["raw"] });
    blocks.push({ context, factIds: facts?.map(({ factId }) => factId) ?? [] });
  }
  return blocks;
}

/** A summary depends on nothing that was learnt, so all of a life's can be asked for at once. */
export async function askForSummaries(soda: ScratchSoda, life: Life): Promise<void> {
  const summarised = life.conversations.map(async ({ at, messages }) => {
    const scratch = new ScratchDataset(soda, randomUUID(), life.askedAt);
    await scratch.extract(await scratch.store(messages, at), 1);
  });
  await Promise.all(summarised);
}

/** Runs a life's conversations through the pipeline in order, and asks its questions with default settings. */
export async function runLife(soda: ScratchSoda, life: Life): Promise<LifeResult> {
  const unextracted = new ScratchDataset(soda, randomUUID(), life.askedAt);
  const scratch = new ScratchDataset(soda, randomUUID(), life.askedAt);
  const conversationOf = new Map<string, number>();
  for (const [index, { at, messages }] of life.conversations.entries()) {
    await unextracted.store(messages, at);
    await scratch.extract(await scratch.store(messages, at));
    for (const id of scratch.said.keys()) if (!conversationOf.has(id)) conversationOf.set(id, index + 1);
  }

  const facts: Fact[] = [];
  let cursor: string | undefined;
  do {
    const page = await scratch.api.listFacts({
      dataset: scratch.dataset,
      includeInvalidated: true,
      limit: 200,
      cursor,
    });
    facts.push(...page.facts);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return {
    facts: facts.reverse().map((fact) => ({
      ...fact,
      lastToldIn: Math.max(0, ...fact.sources.map(({ messageId }) => conversationOf.get(messageId) ?? 0)),
    })),
    before: await blocksOf(unextracted, life),
    after: await blocksOf(scratch, life),
    ...(await scratch.cost()),
  };
}
