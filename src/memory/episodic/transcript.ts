import { and, between, desc, inArray, lt, type SQL } from "drizzle-orm";
import { speakerOf, spokenText } from "@/contract/messages/spoken-text";
import type { Settings } from "@/contract/settings/settings";
import type { Database } from "@/db/database";
import { messages } from "@/db/schema/threads";
import { loadWithheld, rememberedText } from "../semantic/remembered-text";
import { memorable } from "./cut-episodes";
import type { EpisodeRow } from "./queue";

const EARLIER_MESSAGES = 6;

/** A message, or a stretch of a long one, as long-term memory may see it. */
export interface Line {
  messageId: string;
  sequence: number;
  role: string;
  /** A group chat's name for the user, else the role. */
  speaker: string;
  createdAt: Date;
  utcOffset: number;
  /** Blank for a message that holds nothing a person or the assistant said. */
  text: string;
  /** Where `text` starts in the message's spoken text. */
  start: number;
  /** Whether a fact may rest on it. */
  citable: boolean;
}

/** One line for each message of the episode. */
export async function loadTranscript(db: Database, episode: EpisodeRow, settings: Settings): Promise<Line[]> {
  const { threadId, fromSequence, toSequence } = episode;
  // The message before tells whether the first one replies to something deleted.
  const where = and(memorable(threadId), between(messages.sequence, fromSequence - 1, toSequence));
  const lines = await loadLines(db, where, toSequence - fromSequence + 2, settings);
  return lines.filter((line) => line.sequence >= fromSequence);
}

/** The last few things said before a message, which say what "yes" or "she" refers to. */
export async function loadEarlier(db: Database, threadId: string, before: Line, settings: Settings): Promise<Line[]> {
  const spoken = inArray(messages.role, ["user", "assistant"]);
  const where = and(memorable(threadId), spoken, lt(messages.sequence, before.sequence));
  const lines = await loadLines(db, where, EARLIER_MESSAGES + 1, settings);
  return lines.slice(-EARLIER_MESSAGES).filter(isSpoken);
}

export function isSpoken(line: Line): boolean {
  return /\S/.test(line.text);
}

async function loadLines(db: Database, where: SQL | undefined, last: number, settings: Settings): Promise<Line[]> {
  const rows = await db.select().from(messages).where(where).orderBy(desc(messages.sequence)).limit(last);
  const withheld = await loadWithheld(
    db,
    rows.map((row) => row.id),
  );
  let answersWithheld = false;
  return rows.reverse().map(({ id, sequence, role, body, memory, createdAt, utcOffset }) => {
    const spoken = spokenText(body);
    if (role === "user" && spoken !== "") answersWithheld = withheld.has(id);
    const citable = memory === "semantic" && settings.semantic.extractRoles.some((extracted) => extracted === role);
    // A reply tends to repeat what it answers, so it would bring deleted words back into a summary.
    const hidden = role === "assistant" && answersWithheld;
    const text = hidden ? "" : rememberedText(spoken, withheld.get(id));
    return { messageId: id, sequence, role, speaker: speakerOf(body), createdAt, utcOffset, text, start: 0, citable };
  });
}
