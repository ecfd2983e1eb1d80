import { type LoggedOptions, loggedOptions } from "@/contract/inspect/recalls";
import type { Recall } from "@/contract/recall";
import type { Served } from "@/db/schema/recalls";
import { sentencesOf } from "@/memory/core/text/sentences";
import type { Block, KeptQuote } from "../block/block";

function servedQuote({ candidate: { passage, reason }, text }: KeptQuote): Served["quotes"][number] {
  if (text === passage.text) return { id: passage.id, reason };
  const parts = sentencesOf(passage.text).filter(({ start, end }) => text.includes(passage.text.slice(start, end)));
  return { id: passage.id, reason, parts };
}

export function servedIn(block: Block, { episodes }: Recall): Served {
  return {
    facts: block.facts.map(({ fact, reason }) => ({ id: fact.id, reason })),
    quotes: block.quotes.map(servedQuote),
    episodes: episodes?.episodes.map(({ episodeId }) => episodeId) ?? [],
  };
}

const OPTION_NAMES = loggedOptions.keyof().options;

/** A turn's input holds its messages too, which must not wait in memory for the log. */
export function loggedOptionsIn(input: LoggedOptions): LoggedOptions {
  return Object.fromEntries(OPTION_NAMES.map((name) => [name, input[name]]));
}
