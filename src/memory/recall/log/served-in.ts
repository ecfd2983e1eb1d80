import { type LoggedOptions, loggedOptions } from "@/contract/inspect/recalls";
import type { Recall } from "@/contract/recall";
import type { Served } from "@/db/schema/recalls";
import type { Block } from "../block/block";
import { factsIn } from "../sources/fact-section";
import { notesIn } from "../sources/note-section";
import { type KeptQuote, quotesIn } from "../sources/quote-section";

function servedQuote({ candidate: { id, passage, reason }, text, parts }: KeptQuote): Served["quotes"][number] {
  return text === passage.text ? { id, reason } : { id, reason, parts };
}

export function servedIn(block: Block, { episodes }: Recall): Served {
  const { factIds, quotes, notePassageIds } = block.profile;
  const facts = factsIn(block).map(({ id, reason }) => ({ id, reason }));
  const unmatched = factIds.filter((id) => !block.ids.has(id)).map((id) => ({ id }));
  const inProfile = <Item>(item: Item): Item & { reason: "profile" } => ({ ...item, reason: "profile" });
  const notes = [
    ...notePassageIds.map((id) => inProfile({ id })),
    ...notesIn(block).flatMap(({ id, reason }) => (notePassageIds.includes(id) ? [] : { id, reason })),
  ];
  return {
    ...(notes.length > 0 && { notes }),
    facts: [...unmatched.map(inProfile), ...facts],
    quotes: [...quotes.filter(({ id }) => !block.ids.has(id)).map(inProfile), ...quotesIn(block).map(servedQuote)],
    episodes: episodes?.episodes.map(({ episodeId }) => episodeId) ?? [],
  };
}

const OPTION_NAMES = loggedOptions.keyof().options;

/** A turn's input holds its messages too, which must not wait in memory for the log. */
export function loggedOptionsIn(input: LoggedOptions): LoggedOptions {
  return Object.fromEntries(OPTION_NAMES.map((name) => [name, input[name]]));
}
