import { desc, type SQL, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { speakerOf, spokenText } from "@/contract/messages/spoken-text";
import { MINUTE_MS } from "@/contract/time";
import type { Database } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { type MessageRow, messages } from "@/db/schema/threads";

const LONG_CHARS = 100_000;

interface Said {
  speaker: string;
  spoken: string;
}

export type SaidMessage = Said & Pick<MessageRow, "id" | "sequence" | "role" | "memory" | "createdAt" | "utcOffset">;

/**
 * A long message is read in parts, a step for each, and loading all of it for every part would take quadratic time. A
 * message's text never changes within its dataset, so long ones are kept by dataset and id while they are in use.
 */
const longMessages = new LRUCache<string, Said & { id: string; datasetId: string }>({
  maxSize: 16_000_000,
  sizeCalculation: ({ spoken }) => spoken.length,
  ttl: 5 * MINUTE_MS,
  ttlAutopurge: true,
});

/** What was said in the last messages that match, oldest first. */
export async function loadSaid(
  db: Database,
  datasetId: string,
  where: SQL | undefined,
  last: number,
): Promise<SaidMessage[]> {
  const kept = [...longMessages.values()].filter((said) => said.datasetId === datasetId);
  const known = new Map(kept.map((said) => [said.id, said]));
  const { id, sequence, role, memory, createdAt, utcOffset } = messages;
  const body = sql`case when ${isAnyOf(id, known.keys())} then '{}' else ${messages.body} end`.mapWith(messages.body);
  const rows = await db
    .select({ id, sequence, role, memory, createdAt, utcOffset, body })
    .from(messages)
    .where(where)
    .orderBy(desc(sequence))
    .limit(last);
  return rows.reverse().map(({ body, ...row }) => {
    const { speaker, spoken } = known.get(row.id) ?? { speaker: speakerOf(body), spoken: spokenText(body) };
    if (spoken.length > LONG_CHARS) longMessages.set(row.id, { id: row.id, datasetId, speaker, spoken });
    return { ...row, speaker, spoken };
  });
}
