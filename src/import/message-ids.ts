import { createHash } from "node:crypto";
import type { NewMessage } from "@/client/types";

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest().toString("base64url", 0, 16);
}

/**
 * Gives a thread's messages ids that are the same at every import, and that differ for a second "yes". They rest on
 * the time where there is one, so a later export that starts elsewhere gives the same ids too.
 */
export class MessageIds {
  /** How often the time ran backwards. Between two such steps, a time and a count name one place. */
  laps = 0;
  private time = -Infinity;
  private atThisTime = 0;
  private createdAt: string | undefined;
  /** How often each message with no time has been said. */
  private readonly repeats = new Map<string, number>();

  /**
   * `written` is its time in no particular zone. One with no time takes that of the message before: dated today, it
   * would overrule all that was said since.
   */
  stamp(message: NewMessage, written?: string | null): NewMessage {
    const { role, name, content, parts, tool_calls } = message;
    const createdAt = message.createdAt ?? this.createdAt;
    this.createdAt = createdAt;
    const time = written ? Date.parse(written) : this.time;
    if (time < this.time) this.laps++;
    this.atThisTime = time === this.time ? this.atThisTime + 1 : 0;
    this.time = time;
    if (message.id) return { ...message, createdAt };
    // No id rests on another message's words, which may be deleted while this one stays.
    const said = [role, name, content, parts, tool_calls];
    const place = createdAt ? [this.laps, time, this.atThisTime] : this.count(digestOf(said));
    return { ...message, id: digestOf([place, ...said]), createdAt };
  }

  private count(digest: string): number {
    const count = (this.repeats.get(digest) ?? 0) + 1;
    this.repeats.set(digest, count);
    return count;
  }
}
