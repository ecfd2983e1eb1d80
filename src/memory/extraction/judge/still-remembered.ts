import { and, eq, inArray, isNull } from "drizzle-orm";
import { addToGroup } from "@/contract/group-by";
import { oneLine } from "@/contract/text";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { tellings } from "@/db/schema/facts";
import { messages, threads } from "@/db/schema/threads";
import { overlaps, type Stretch } from "@/memory/core/text/sentences";
import { quotedStretch, type Statement } from "@/memory/facts/statement";
import { loadWithheld } from "@/memory/log/remembered-text";

/**
 * The statements that may still be learnt. One is dropped if its message is gone or retired, or if its words were
 * withheld, or gave a fact that a person has corrected: extracting them again must not undo that.
 */
export async function stillRemembered<Item extends Statement>(
  db: Queryable,
  datasetId: string,
  statements: Item[],
): Promise<Item[]> {
  const worded = statements.filter(({ subject, predicate, object }) =>
    [subject.name, predicate, object.name].every((part) => oneLine(part) !== ""),
  );
  const messageIds = [...new Set(worded.flatMap(({ source }) => source?.messageId ?? []))];
  if (messageIds.length === 0) return worded;

  const live = await db
    .select({ id: messages.id })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .where(and(isAnyOf(messages.id, messageIds), eq(threads.datasetId, datasetId), isNull(messages.retiredAt)));
  const liveIds = new Set(live.map((message) => message.id));
  const barred: Map<string | null, Stretch[]> = await loadWithheld(db, messageIds);
  const corrected = await db
    .select({ messageId: tellings.messageId, quote: tellings.quote, quoteStart: tellings.quoteStart })
    .from(tellings)
    .where(and(isAnyOf(tellings.messageId, messageIds), inArray(tellings.withdrawal, ["retracted", "edited"])));
  for (const telling of corrected) addToGroup(barred, telling.messageId, quotedStretch(telling));

  return worded.filter(({ source }) => {
    if (!source) return true;
    const isBarred = barred.get(source.messageId)?.some((stretch) => overlaps(stretch, quotedStretch(source)));
    return liveIds.has(source.messageId) && !isBarred;
  });
}
