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
  private lastId = "";

  /** One with no time takes that of the message before: dated today, it would overrule all that was said since. */
  stamp(message: NewMessage): NewMessage {
    const { role, name, content, parts, tool_calls } = message;
    const createdAt = message.createdAt ?? this.createdAt;
    this.createdAt = createdAt;
    const time = createdAt ? Date.parse(createdAt) : this.time;
    if (time < this.time) this.laps++;
    this.atThisTime = time === this.time ? this.atThisTime + 1 : 0;
    this.time = time;
    // With no time, only the same conversation up to here makes it the same message.
    const place = createdAt ? [this.laps, time, this.atThisTime] : this.lastId;
    this.lastId = message.id ?? digestOf([place, role, name, content, parts, tool_calls]);
    return { ...message, id: this.lastId, createdAt };
  }
}
