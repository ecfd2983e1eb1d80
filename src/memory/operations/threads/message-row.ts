import { createHash } from "node:crypto";
import type { NewMessage } from "@/contract/messages/message";
import { type MessageBody, piecesOf, roleOf } from "@/contract/messages/pieces";
import { isHuman } from "@/contract/messages/spoken-text";
import type { Settings } from "@/contract/settings/settings";
import { parseTime } from "@/contract/time";
import { newId } from "@/db/columns";
import type { MessageRow } from "@/db/schema/threads";
import type { FoundThread } from "@/memory/log/find-thread";
import { bodyOf } from "@/memory/log/live-messages";
import { type Shown, showingKey } from "@/memory/working/prompt/show-message";
import { wholeText } from "@/memory/working/references/ref";

function memoryOf({ episodic, semantic }: Settings): MessageRow["memory"] {
  if (!episodic.enabled) return "none";
  return semantic.enabled ? "semantic" : "episodic";
}

function hashOfText(body: MessageBody): string {
  return createHash("sha256")
    .update(wholeText(piecesOf(body)), "utf16le")
    .digest("base64url");
}

export function messageRow(
  { thread, settings }: FoundThread,
  message: NewMessage,
  shown: Shown,
  now: Date,
): MessageRow {
  const body = bodyOf(message);
  const said = message.createdAt ? parseTime(message.createdAt) : { at: now, utcOffset: 0 };
  const hasPreviews = shown.setAside.length > 0;
  return {
    id: newId(),
    threadId: thread.id,
    sequence: shown.sequence,
    clientId: message.id ?? null,
    role: roleOf(body),
    body,
    shown: hasPreviews ? shown.body : null,
    shownTokens: shown.tokens,
    shownUnder: showingKey(settings.compaction),
    setAside: hasPreviews ? shown.setAside : null,
    isHuman: isHuman(body),
    systemHash: roleOf(body) === "system" ? hashOfText(body) : null,
    metadata: message.metadata ?? null,
    tokens: message.tokens ?? null,
    model: message.model ?? null,
    latencyMs: message.latencyMs ?? null,
    memory: memoryOf(settings),
    createdAt: said.at,
    utcOffset: said.utcOffset,
    recordedAt: now,
    retiredAt: null,
    leftAt: null,
    follows: null,
  };
}
