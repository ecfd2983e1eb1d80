import { setImmediate } from "node:timers/promises";
import { and, eq, gt, gte, isNotNull, not, type SQL, sql } from "drizzle-orm";
import { chunksOf } from "@/contract/chunks";
import { groupBy } from "@/contract/group-by";
import { spokenText } from "@/contract/messages/spoken-text";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { withheld } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { type MessageRow, messages } from "@/db/schema/threads";
import { WHOLE_MESSAGE } from "@/memory/log/remembered-text";
import { echoFinder, wordLookup } from "./echo-finder";
import type { MessageStretch } from "./plan";

const THREADS_PER_READ = 20;
/** About a millisecond of searching, after which other requests get their turn. */
const PASSAGES_PER_TURN = 50;
/** A shorter message, such as "yes", is in others by chance. */
const SHORTEST_COPY = 12;
/** How far back a prompt is taken to reach. */
const PROMPT_MESSAGES = 1000;

/**
 * Finds the messages that quote a deleted one and have left the conversation, such as an app's request for a chat's
 * title.
 */
async function copiesOf(db: Queryable, threadIds: string[], said: string[]): Promise<string[]> {
  const left = await db
    .select({ id: messages.id, body: messages.body })
    .from(messages)
    .where(and(isAnyOf(messages.threadId, threadIds), messages.isHuman, isNotNull(messages.leftAt)));
  const long = said.filter(({ length }) => length >= SHORTEST_COPY);
  return left.filter(({ body }) => long.some((text) => spokenText(body).indexOf(text) > 0)).map(({ id }) => id);
}

/**
 * Where the assistant later took up what a person said in some messages, in their threads or in any other.
 *
 * @param goingThreadIds Threads that are deleted whole, and so need no search.
 */
export async function findEchoes(
  db: Queryable,
  datasetId: string,
  which: SQL | undefined,
  goingThreadIds: string[] = [],
): Promise<MessageStretch[]> {
  const going = await db
    .select({
      id: messages.id,
      threadId: messages.threadId,
      sequence: messages.sequence,
      at: messages.createdAt,
      body: messages.body,
    })
    .from(messages)
    .where(and(which, messages.isHuman))
    .orderBy(messages.sequence);
  if (going.length === 0) return [];
  const firstAt = going.reduce((first, each) => (each.at < first.at ? each : first)).at;
  const goingIn = groupBy(going, (message) => message.threadId);

  const { messageId, threadId, sequence, role, saidAt, start, text } = passages;
  const stays = and(eq(passages.datasetId, datasetId), not(isAnyOf(threadId, goingThreadIds)));
  const later = await db
    .selectDistinct({ threadId })
    .from(passages)
    .where(and(stays, eq(role, "assistant"), gte(saidAt, firstAt)))
    .orderBy(threadId);
  const said = going.map(({ body }) => spokenText(body).trim());
  const copies = goingThreadIds.length > 0 ? [] : await copiesOf(db, [...goingIn.keys()], said);
  const gone = new Set([...going.map(({ id }) => id), ...copies]);
  const echoes = copies.map((id) => ({ messageId: id, ...WHOLE_MESSAGE }));
  if (later.length === 0) return echoes;

  const find = echoFinder(said);
  for (const some of chunksOf(later, THREADS_PER_READ)) {
    const threadIds = some.map((thread) => thread.threadId);
    const rows = await db
      .select({ messageId, threadId, sequence, role, saidAt, start, text })
      .from(passages)
      .innerJoin(messages, eq(messages.id, messageId))
      .where(isAnyOf(messages.threadId, threadIds))
      .orderBy(threadId, sequence, start);
    for (const [id, inThread] of groupBy(rows, (row) => row.threadId)) {
      const sources: string[] = [];
      const [first] = goingIn.get(id) ?? [];
      const context = { isAccountedFor: wordLookup(sources), isSameThread: first !== undefined };
      for (const [index, row] of inThread.entries()) {
        if (index % PASSAGES_PER_TURN === 0) await setImmediate();
        if (gone.has(row.messageId)) continue;
        const isEarlier = first ? row.sequence < first.sequence : row.saidAt < firstAt;
        if (row.role === "user" || isEarlier) sources.push(row.text);
        else
          for (const at of find(row.text, context))
            echoes.push({ messageId: row.messageId, start: row.start + at.start, end: row.start + at.end });
      }
    }
  }
  return echoes;
}

function isAskedInPrompt(threadId: SQL, reply: SQL): SQL | undefined {
  const reach = sql`${reply} - ${sql.raw(String(PROMPT_MESSAGES))}`;
  return and(eq(messages.threadId, threadId), gt(messages.sequence, reach), messages.isHuman);
}

/** Whether the reply with this sequence number could take up withheld words, and so needs `findNewEchoes`. */
export function hasWithheldInPrompt(threadId: SQL, reply: SQL): SQL {
  return sql`exists (select from ${withheld} join ${messages} on ${messages.id} = ${withheld.messageId}
    where ${isAskedInPrompt(threadId, reply)})`;
}

/**
 * Where new replies take up words that were erased, but that their prompt still held: the thread's withheld sentences,
 * and the deleted messages of the app's own history.
 */
export async function findNewEchoes(db: Queryable, added: MessageRow[], deleted: string[]): Promise<MessageStretch[]> {
  const replies = added.filter(({ role }) => role === "assistant");
  const [first] = replies;
  if (!first) return [];
  const inPrompt = isAskedInPrompt(sql`${first.threadId}::uuid`, sql`${first.sequence}::int`);
  const hidden = await db
    .select({ body: messages.body, start: withheld.start, end: withheld.end })
    .from(withheld)
    .innerJoin(messages, eq(messages.id, withheld.messageId))
    .where(inPrompt);
  const erased = [...deleted, ...hidden.map(({ body, start, end }) => spokenText(body).slice(start, end))];
  if (erased.length === 0) return [];
  const find = echoFinder(erased);
  // Most replies use none of the erased words, and then it does not matter what else the thread said.
  const unaccounted = { isAccountedFor: () => false, isSameThread: true };
  if (replies.every(({ body }) => find(spokenText(body), unaccounted).length === 0)) return [];
  const stored = await db
    .select({ text: passages.text })
    .from(passages)
    .innerJoin(messages, eq(messages.id, passages.messageId))
    .where(inPrompt);
  const sources = [
    ...stored.map(({ text }) => text),
    ...added.filter((row) => row.isHuman).map(({ body }) => spokenText(body)),
  ];
  const context = { isAccountedFor: wordLookup(sources), isSameThread: true };
  return replies.flatMap(({ id, body }) => find(spokenText(body), context).map((at) => ({ messageId: id, ...at })));
}
