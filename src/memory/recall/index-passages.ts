import { speakerOf, spokenText } from "@/contract/messages/spoken-text";
import { passages } from "@/db/schema/passages";
import type { messages } from "@/db/schema/threads";
import type { Change } from "../datasets/change-dataset";
import type { FoundThread } from "../working/find-thread";
import { quotedTokens } from "./block/lines";
import { splitPassages } from "./text/split-passages";

/** Keeps one insert well under Postgres's limit on parameters. */
const ROWS_PER_INSERT = 2000;

/** Makes new messages quotable, in the transaction that stores them. */
export async function indexPassages(
  change: Change,
  { thread, settings }: FoundThread,
  rows: (typeof messages.$inferSelect)[],
): Promise<void> {
  const roles: string[] = settings.semantic.extractRoles;
  const quotable = rows.filter((message) => message.memory === "semantic" && roles.includes(message.role));
  const values = quotable.flatMap((message) => {
    const text = spokenText(message.body);
    return splitPassages(text).map(({ start, end }) => ({
      datasetId: change.datasetId,
      messageId: message.id,
      threadId: thread.id,
      sequence: message.sequence,
      start,
      text: text.slice(start, end),
      tokens: quotedTokens(text.slice(start, end)),
      speaker: speakerOf(message.body),
      scope: thread.scope,
      saidAt: message.createdAt,
      utcOffset: message.utcOffset,
      recordedAt: change.at,
      version: change.version,
    }));
  });
  for (let first = 0; first < values.length; first += ROWS_PER_INSERT) {
    await change.tx.insert(passages).values(values.slice(first, first + ROWS_PER_INSERT));
  }
  if (values.length > 0) change.wake({ kind: "embeddings" });
}
