import { and, eq, gt, isNotNull, isNull } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { groupBy } from "@/contract/group-by";
import { spokenText } from "@/contract/messages/spoken-text";
import { isAnyOf } from "@/db/many";
import { tellings } from "@/db/schema/facts";
import { messages } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import { overlaps, type Stretch } from "@/memory/core/text/sentences";
import { quotedStretch } from "@/memory/facts/statement";
import { splitPassages } from "@/memory/passages/split-passages";

export interface MessageStretch extends Stretch {
  messageId: string;
}

/** Reaches the end of any message. */
const WHOLE: Stretch = { start: 0, end: 2 ** 31 - 1 };

/** The words that these facts cite. */
export async function sourcesOf({ tx }: Change, factIds: string[]): Promise<MessageStretch[]> {
  const told = await tx
    .select({ messageId: tellings.messageId, quote: tellings.quote, quoteStart: tellings.quoteStart })
    .from(tellings)
    .where(and(isAnyOf(tellings.factId, factIds), isNotNull(tellings.messageId)));
  return told.flatMap(({ messageId, ...cited }) => (messageId ? [{ messageId, ...quotedStretch(cited) }] : []));
}

/** The whole passages that these stretches lie in. What stands beside a statement tends to go on about it. */
export async function passagesAround({ tx }: Change, sources: MessageStretch[]): Promise<MessageStretch[]> {
  const byMessage = groupBy(sources, (source) => source.messageId);
  const rows = await tx
    .select({ id: messages.id, body: messages.body })
    .from(messages)
    .where(isAnyOf(messages.id, byMessage.keys()));
  return rows.flatMap(({ id, body }) =>
    splitPassages(spokenText(body))
      .filter((passage) => byMessage.get(id)?.some((source) => overlaps(source, passage)))
      .map((passage) => ({ messageId: id, ...passage })),
  );
}

/** The assistant's next message after each source, whole: it takes up what was said in words of its own. */
export async function repliesTo({ tx }: Change, sources: MessageStretch[]): Promise<MessageStretch[]> {
  const reply = alias(messages, "reply");
  const next = subquery
    .select({ id: reply.id })
    .from(reply)
    .where(
      and(
        eq(reply.threadId, messages.threadId),
        gt(reply.sequence, messages.sequence),
        eq(reply.role, "assistant"),
        isNull(reply.retiredAt),
      ),
    )
    .orderBy(reply.sequence)
    .limit(1)
    .as("next");
  const sourceIds = sources.map((source) => source.messageId);
  const replies = await tx
    .selectDistinct({ messageId: next.id })
    .from(messages)
    .crossJoinLateral(next)
    .where(and(isAnyOf(messages.id, sourceIds), eq(messages.role, "user")));
  return replies.map(({ messageId }) => ({ messageId, ...WHOLE }));
}
