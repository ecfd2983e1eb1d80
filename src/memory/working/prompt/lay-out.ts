import type { MessageBody } from "@/contract/messages/pieces";
import { userMessage } from "@/contract/messages/rewrite";
import type { CompactionSettings } from "@/contract/settings/compaction";
import type { Reference } from "@/contract/working-memory";
import { type Exchange, exchangesOf } from "./exchanges";
import { messageTokens } from "./message-tokens";
import type { Shown } from "./show-message";
import { tokensOf, type Window } from "./window";

/** Messages that a cut may not part: an exchange, and any that lie between a call and its late result. */
export interface Group extends Omit<Exchange, "isStray"> {
  tokens: number;
}

export interface Layout {
  messages: MessageBody[];
  tokens: number;
  references: Reference[];
  groups: Group[];
}

/** Only what was repaired is counted here. The rest was counted when it was written. */
export function groupsOf(tail: Shown[], settings: CompactionSettings, exchanges = exchangesOf(tail)): Group[] {
  const counted = new Map(tail.map((message) => [message.body, message.tokens]));
  const groups: Group[] = [];
  for (const { first, last, bodies, isPending } of exchanges) {
    const tokens = bodies.reduce((total, body) => total + (counted.get(body) ?? messageTokens(body, settings)), 0);
    const previous = groups.at(-1);
    if (previous && first <= previous.last) {
      previous.bodies.push(...bodies);
      Object.assign(previous, { last: Math.max(last, previous.last), tokens: previous.tokens + tokens, isPending });
    } else {
      groups.push({ first, last, bodies: [...bodies], isPending, tokens });
    }
  }
  return groups;
}

export function checkpointMessage(text: string): MessageBody {
  return { role: "user", content: text };
}

/** System messages, the checkpoint, the human message that it kept, then the tail. */
export function layOut({ found, system, checkpoint, kept, tail }: Window): Layout {
  const groups = groupsOf(tail, found.settings.compaction);
  const beside = (kept ? [kept, ...tail] : tail).map((message) => message.body);
  const standIn = checkpoint && { body: userMessage(checkpoint.text, beside), tokens: checkpoint.tokens };
  const head = [...system, standIn, kept].filter((message) => message != null);
  const previewed = checkpoint?.previews.map(({ ref, sequenceNumber, chars }) => ({ ref, sequenceNumber, chars }));
  return {
    messages: [...head.map((message) => message.body), ...groups.flatMap((group) => group.bodies)],
    tokens: tokensOf(head) + tokensOf(groups),
    references: [...(previewed ?? []), ...tail.flatMap((message) => message.setAside)],
    groups,
  };
}
