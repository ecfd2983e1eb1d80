import { groupBy } from "@/contract/group-by";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { withheld } from "@/db/schema/facts";
import type { Stretch } from "@/memory/core/text/sentences";

/** What deletions took out of each of these messages. A message that lost nothing has no entry. */
export async function loadWithheld(db: Queryable, messageIds: string[]): Promise<Map<string, Stretch[]>> {
  if (messageIds.length === 0) return new Map();
  const rows = await db.select().from(withheld).where(isAnyOf(withheld.messageId, messageIds));
  return groupBy(rows, (row) => row.messageId);
}

/** A message's spoken text as long-term memory may see it. What is withheld becomes spaces, so offsets stay true. */
export function rememberedText(spoken: string, hidden: Stretch[] = []): string {
  let text = "";
  for (const { start, end } of hidden.toSorted((a, b) => a.start - b.start)) {
    text += spoken.slice(text.length, start);
    text = text.padEnd(Math.min(end, spoken.length));
  }
  return text + spoken.slice(text.length);
}
