import { setImmediate as nextTurn } from "node:timers/promises";
import { and, eq, isNull } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { speakerOf } from "@/contract/messages/spoken-text";
import { defaultSettings, resolveSettings, type Settings } from "@/contract/settings/settings";
import { oneLine } from "@/contract/text";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf, ROWS_PER_PART } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { passages } from "@/db/schema/passages";
import { projects } from "@/db/schema/projects";
import { type MessageRow, messages, threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { Wake } from "@/memory/core/context";
import { type SearchedPassage, searchColumnsOf } from "@/memory/core/text/search-columns";
import { outside, type Stretch, trimmed } from "@/memory/core/text/sentences";
import { type MarkdownPassage, splitMarkdown } from "@/memory/core/text/split-markdown";
import { splitPassages } from "@/memory/core/text/split-passages";
import type { FoundThread } from "@/memory/log/find-thread";
import { loadWithheld, maskedText, rememberedText } from "@/memory/log/remembered-text";
import { quotedTokens } from "./quote-line";

export type PassageRow = typeof passages.$inferInsert;
type Stamp = Pick<Change, "datasetId" | "at" | "version">;
type Thread = Pick<FoundThread["thread"], "id" | "scope">;

/** A message with more passages would hold up its write, so a background job works out their search columns. */
const MOST_READ_AT_ONCE = 200;

const NOT_READ = { words: null, sketch: null, traits: null, profileCues: null, replaces: null };

function isQuotable({ memory, role }: MessageRow, { semantic }: Settings): boolean {
  if (memory !== "semantic") return false;
  return role === "assistant" ? semantic.quoteAssistant : semantic.extractRoles.some((quoted) => quoted === role);
}

/** The whole text is cut first, so that withholding a sentence changes no passage but its own. */
function* passagesOfMessage(
  change: Stamp,
  thread: Thread,
  message: MessageRow,
  settings: Settings,
  hidden: Stretch[] = [],
): Generator<PassageRow> {
  const spoken = maskedText(message.body, settings);
  const text = rememberedText(spoken, hidden);
  const role = message.role === "assistant" ? "assistant" : "user";
  const cuts: MarkdownPassage[] =
    role === "assistant"
      ? splitMarkdown(spoken)
      : splitPassages(spoken).map((at) => ({ ...at, heading: null, item: null }));
  for (const { heading, item, ...cut } of cuts) {
    for (const { start, end } of outside(cut, hidden).map((stretch) => trimmed(text, stretch))) {
      if (start >= end) continue;
      const row: PassageRow & SearchedPassage = {
        id: newId(),
        datasetId: change.datasetId,
        messageId: message.id,
        threadId: thread.id,
        sequence: message.sequence,
        start,
        text: text.slice(start, end),
        tokens: quotedTokens(text.slice(start, end)),
        heading: (heading && oneLine(text.slice(heading.start, heading.end).replace(/^#+|\*\*/g, ""))) || null,
        item,
        role,
        speaker: speakerOf(message.body),
        scope: thread.scope,
        saidAt: message.createdAt,
        utcOffset: message.utcOffset,
        recordedAt: change.at,
        version: change.version,
      };
      yield { ...row, ...(cuts.length <= MOST_READ_AT_ONCE ? searchColumnsOf(row) : NOT_READ) };
    }
  }
}

/** Each is worked out only as it is asked for. */
export function* passagesOf(
  change: Stamp,
  { thread, settings }: FoundThread,
  rows: MessageRow[],
): Generator<PassageRow> {
  for (const message of rows) {
    if (isQuotable(message, settings)) yield* passagesOfMessage(change, thread, message, settings);
  }
}

export function wakesAfterPassages(added: PassageRow[]): Wake[] {
  return added.some(({ role }) => role === "user") ? [{ kind: "embeddings" }] : [];
}

/** Makes new messages quotable, in the transaction that stores them. Other requests get a turn after each few passages. */
export async function indexPassages(change: Change, rows: Iterable<PassageRow>): Promise<void> {
  const part: PassageRow[] = [];
  async function store(): Promise<void> {
    for (const wake of wakesAfterPassages(part)) change.wake(wake);
    await insertMany(change.tx, passages, part.splice(0));
  }
  for (const row of rows) {
    // Cutting a long message has taken a while by itself.
    if (part.length === 0) await nextTurn();
    if (part.push(row) === ROWS_PER_PART) await store();
  }
  await store();
}

/**
 * Brings the passages of stored messages into line with what may now be remembered of them: none for one that is
 * retired, and none of its withheld words. A passage that is unchanged keeps its id and its vector.
 */
export async function rewritePassages(change: Change, messageIds: string[]): Promise<void> {
  if (messageIds.length === 0) return;
  const { tx } = change;
  const live = await tx
    .select({ message: messages, thread: threads, projectSettings: projects.settings })
    .from(messages)
    .innerJoin(threads, eq(threads.id, messages.threadId))
    .innerJoin(datasets, eq(datasets.id, threads.datasetId))
    .innerJoin(projects, eq(projects.id, datasets.projectId))
    .where(and(isAnyOf(messages.id, messageIds), isNull(messages.retiredAt)));
  const { id, messageId, start, text, heading, recordedAt } = passages;
  const stored = await tx
    .select({ id, messageId, start, text, heading, recordedAt })
    .from(passages)
    .where(isAnyOf(messageId, messageIds));
  const storedBy = groupBy(stored, (passage) => passage.messageId);
  const withheld = await loadWithheld(tx, messageIds);

  const wanted = live.flatMap(({ message, thread, projectSettings }) => {
    const [earlier] = storedBy.get(message.id) ?? [];
    const settings = resolveSettings(resolveSettings(defaultSettings, projectSettings), thread.settings);
    if (!earlier && !isQuotable(message, settings)) return [];
    // Soda has known the words since they were stored, so `asOf` an earlier time finds them too.
    const known = earlier?.recordedAt ?? message.recordedAt;
    return [...passagesOfMessage({ ...change, at: known }, thread, message, settings, withheld.get(message.id))];
  });
  const keyOf = (row: Pick<PassageRow, "messageId" | "start" | "text" | "heading">): string =>
    JSON.stringify([row.messageId, row.start, row.text, row.heading]);
  const stale = new Map(stored.map((row) => [keyOf(row), row.id]));
  const fresh = wanted.filter((row) => !stale.delete(keyOf(row)));
  if (stale.size > 0) await tx.delete(passages).where(isAnyOf(id, stale.values()));
  await indexPassages(change, fresh);
}
