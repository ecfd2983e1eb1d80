import { type MessageBody, piecesOf, roleOf } from "@/contract/messages/pieces";
import { userMessage } from "@/contract/messages/rewrite";
import { isHuman } from "@/contract/messages/spoken-text";
import { withoutSignedThinking } from "@/contract/messages/thinking";
import type { CompactionSettings } from "@/contract/settings/compaction";
import type { Reference } from "@/contract/working-memory";
import type { ThreadRow } from "@/memory/log/find-thread";
import { type Exchange, exchangesOf } from "./exchanges";
import { messageTokens } from "./message-tokens";
import type { Shown } from "./show-message";
import { tokensOf, type Window } from "./window";

/** Opens a chat in which the assistant spoke first, which Gemini and Bedrock would refuse. */
export const OPENING = "[The conversation begins.]";
const OPENING_TOKENS = 20;

/** Messages that a checkpoint must not separate: an exchange, and any that lie between a call and its late result. */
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
  for (const { first, last, bodies, isPending, hasLateResult } of exchanges) {
    const tokens = bodies.reduce((total, body) => total + (counted.get(body) ?? messageTokens(body, settings)), 0);
    const previous = groups.at(-1);
    if (previous && first <= previous.last) {
      previous.bodies.push(...bodies);
      previous.hasLateResult ||= hasLateResult;
      Object.assign(previous, { last: Math.max(last, previous.last), tokens: previous.tokens + tokens, isPending });
    } else {
      groups.push({ first, last, bodies: [...bodies], isPending, hasLateResult, tokens });
    }
  }
  return groups;
}

export function checkpointMessage(text: string): MessageBody {
  return { role: "user", content: text };
}

/** The last message that is not part of a tool loop: a human's, or a reply that made no call. */
export function toolLoopStart(tail: Shown[]): number {
  const isPlainReply = (body: MessageBody): boolean =>
    roleOf(body) === "assistant" && !piecesOf(body).some(({ kind, link }) => kind === "call" && link);
  return tail.findLast(({ body }) => isHuman(body) || isPlainReply(body))?.sequence ?? 0;
}

interface PromptParts {
  thread: ThreadRow;
  system: Shown[];
  /** What stands between the system messages and the tail. */
  head: Pick<Shown, "body" | "tokens">[];
  tail: Shown[];
  /** Those of the tail's groups that the prompt shows. */
  groups: Group[];
  /** The last message at which the caller may have moved the tail's start. */
  movedAt?: number;
}

/**
 * Puts a prompt together. Signed thinking stays only in the tool loop under way, and only if the prompt has not changed
 * since it was written. Between turns apps change their own text, such as the recalled block, and Soda cannot see that.
 */
export function assemble({
  thread,
  system,
  head,
  tail,
  groups,
  movedAt = 0,
}: PromptParts): Pick<Layout, "messages" | "tokens"> {
  const changedAt = Math.max(
    movedAt,
    toolLoopStart(tail),
    thread.promptChangedSequence,
    system.at(-1)?.sequence ?? 0,
    groups.findLast((group) => group.hasLateResult)?.last ?? 0,
  );
  const said = groups.flatMap(({ first, bodies }) =>
    first > changedAt ? bodies : bodies.flatMap(withoutSignedThinking),
  );
  const needsOpening = head.length === 0 && said[0] && roleOf(said[0]) !== "user" && said.some(isHuman);
  const opening = needsOpening ? [{ body: userMessage(OPENING, said), tokens: OPENING_TOKENS }] : [];
  const ahead = [...system, ...opening, ...head];
  return { messages: [...ahead.map((message) => message.body), ...said], tokens: tokensOf(ahead) + tokensOf(groups) };
}

/** System messages, the checkpoint, the human message that it kept, then the tail. */
export function layOut({ found, system, checkpoint, kept, tail }: Window): Layout {
  const groups = groupsOf(tail, found.settings.compaction);
  const beside = (kept ? [kept, ...tail] : tail).map((message) => message.body);
  const standIn = checkpoint && { body: userMessage(checkpoint.text, beside), tokens: checkpoint.tokens };
  const head = [standIn, kept].filter((message) => message != null);
  const previewed = checkpoint?.previews.map(({ ref, sequenceNumber, chars }) => ({ ref, sequenceNumber, chars }));
  return {
    ...assemble({ thread: found.thread, system, head, tail, groups }),
    references: [...(previewed ?? []), ...tail.flatMap((message) => message.setAside)],
    groups,
  };
}
