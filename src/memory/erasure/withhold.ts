import { and, between, eq, isNotNull, isNull } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { NOT_EMBEDDED } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { episodes } from "@/db/schema/episodes";
import { facts, tellings, withheld } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { messages } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import { overlaps } from "@/memory/core/text/sentences";
import { rebuildSummaries } from "@/memory/episodes/rebuild-summaries";
import type { TellingRow } from "@/memory/facts/rows";
import { quotedStretch } from "@/memory/facts/statement";
import { eraseQueries } from "./erase-queries";
import type { MessageStretch } from "./find-mentions";
import type { ObjectFinder } from "./object-finder";

export interface Withholding {
  /** Words that show what was deleted. */
  mentions: MessageStretch[];
  /** Words around them. Other facts may go on quoting these. */
  context: MessageStretch[];
  find: ObjectFinder | null;
}

/** Takes words out of long-term memory: its passages, other facts' quotes, and summaries. The transcript keeps them. */
export async function withhold(change: Change, { mentions, context, find }: Withholding): Promise<void> {
  const { tx } = change;
  const stretches = [...mentions, ...context].filter(({ start, end }) => start < end);
  const messageIds = [...new Set(stretches.map((stretch) => stretch.messageId))];
  await insertMany(tx, withheld, stretches, { skipConflicts: true });

  const quotable = await tx
    .select({ id: passages.id, messageId: passages.messageId, quote: passages.text, quoteStart: passages.start })
    .from(passages)
    .where(isAnyOf(passages.messageId, messageIds));
  const passageIds = quotable.filter(quotesAnyOf(stretches)).map(({ id }) => id);
  await tx.delete(passages).where(isAnyOf(passages.id, passageIds));

  const { id, factId, messageId, quote, quoteStart } = tellings;
  const cited = await tx
    .select({ id, factId, messageId, quote, quoteStart })
    .from(tellings)
    .where(and(isAnyOf(messageId, messageIds), isNotNull(quote)));
  const showing = cited.filter(quotesAnyOf(mentions));
  await clearQuotes(change, [...showing, ...(find ? await outlivingQuotes(change, find) : [])]);

  await eraseQueries(change, { messages: isAnyOf(messages.id, messageIds), find });

  const summarised = find ? await blankSummaries(change, find) : [];
  await rebuildSummaries(change, [...messageIds, ...summarised]);
}

function quotesAnyOf(
  stretches: MessageStretch[],
): (row: Pick<TellingRow, "messageId" | "quote" | "quoteStart">) => boolean {
  const byMessage = groupBy(stretches, (stretch) => stretch.messageId);
  return (row) => byMessage.get(row.messageId ?? "")?.some((stretch) => overlaps(stretch, quotedStretch(row))) ?? false;
}

/** A quote stays with its fact when its message expires, so it is searched by itself. */
async function outlivingQuotes(change: Change, find: ObjectFinder): Promise<{ id: string; factId: string }[]> {
  const quotes = await change.tx
    .select({ id: tellings.id, factId: tellings.factId, quote: tellings.quote })
    .from(tellings)
    .where(and(eq(tellings.datasetId, change.datasetId), isNull(tellings.messageId), isNotNull(tellings.quote)));
  return quotes.filter(({ quote }) => find(quote ?? "").length > 0);
}

async function clearQuotes({ tx, version }: Change, told: { id: string; factId: string }[]): Promise<void> {
  if (told.length === 0) return;
  const [ids, factIds] = [told.map(({ id }) => id), told.map(({ factId }) => factId)];
  await tx.update(tellings).set({ quote: null, quoteStart: null }).where(isAnyOf(tellings.id, ids));
  await tx.update(facts).set({ version }).where(isAnyOf(facts.id, factIds));
}

/** A summary may name what its messages only hint at, or outlive them. Returns a message of each, to rebuild it from. */
async function blankSummaries({ tx, datasetId, version }: Change, find: ObjectFinder): Promise<string[]> {
  const summaries = await tx
    .select({ id: episodes.id, summary: episodes.summary, keyLearnings: episodes.keyLearnings })
    .from(episodes)
    .where(and(eq(episodes.datasetId, datasetId), isNotNull(episodes.summary)));
  const ids = summaries
    .filter(({ summary, keyLearnings }) => find([summary, ...keyLearnings].join("\n")).length > 0)
    .map(({ id }) => id);
  if (ids.length === 0) return [];
  await tx
    .update(episodes)
    .set({ summary: null, keyLearnings: [], embedding: null, embeddingModel: NOT_EMBEDDED, version })
    .where(isAnyOf(episodes.id, ids));
  const isCovered = between(messages.sequence, episodes.fromSequence, episodes.toSequence);
  const covered = await tx
    .selectDistinctOn([episodes.id], { id: messages.id })
    .from(episodes)
    .innerJoin(messages, and(eq(messages.threadId, episodes.threadId), isCovered))
    .where(isAnyOf(episodes.id, ids));
  return covered.map(({ id }) => id);
}
