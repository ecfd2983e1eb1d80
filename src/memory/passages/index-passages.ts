import { speakerOf, spokenText } from "@/contract/messages/spoken-text";
import { newId } from "@/db/columns";
import { insertMany } from "@/db/many";
import { passages } from "@/db/schema/passages";
import type { MessageRow } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { FoundThread } from "@/memory/log/find-thread";
import { quotedTokens } from "./quote-line";
import { splitPassages } from "./split-passages";

type PassageRow = typeof passages.$inferInsert;

export function passagesOf(change: Change, { thread, settings }: FoundThread, rows: MessageRow[]): PassageRow[] {
  const roles: string[] = settings.semantic.extractRoles;
  const quotable = rows.filter((message) => message.memory === "semantic" && roles.includes(message.role));
  return quotable.flatMap((message) => {
    const text = spokenText(message.body);
    return splitPassages(text).map(({ start, end }) => ({
      id: newId(),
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
}

/** Makes new messages quotable, in the transaction that stores them. */
export async function indexPassages(change: Change, values: PassageRow[]): Promise<void> {
  await insertMany(change.tx, passages, values);
  if (values.length > 0) change.wake({ kind: "embeddings" });
}
