import type { NewMessage } from "@/client/types";
import { SodaError } from "@/contract/errors";
import { ROLES as DIALECT_ROLES, isItem, isRecord, type Role } from "@/contract/messages/pieces";
import { quoted, textOf, UnknownRecord, Unreadable } from "./entries";
import { fieldsAmong } from "./fields";
import type { TimeReader } from "./time-reader";

const ROLES: Record<Role, string[]> = {
  user: ["user", "human", "customer", "client", "visitor"],
  assistant: ["assistant", "ai", "bot", "model", "agent", "gpt", "chatgpt", "chatbot", "claude", "gemini", "copilot"],
  system: ["system", "developer"],
  tool: ["tool", "function"],
};

export const usualRoles = new Map(
  Object.entries(ROLES).flatMap(([role, words]) => words.map((word) => [word, role as Role])),
);

/** What Soda's exports add to a message. */
const EXPORT_FIELDS = ["messageId", "sequenceNumber", "compactedAt"];

export interface Reading {
  times: TimeReader;
  /** From `--role`, by the name in lower case. */
  speakers: Map<string, Role>;
}

export function speakersFrom(options: string[] = []): Map<string, Role> {
  const pairs = options.map((option): [string, Role] => {
    const [, name = "", role = ""] = /^(.+)=(\w+)$/.exec(option) ?? [];
    if (Object.hasOwn(ROLES, role)) return [name.trim().toLowerCase(), role as Role];
    throw new SodaError(
      "invalid",
      `--role takes a name and one of ${Object.keys(ROLES).join(", ")}, as in Helper=assistant.`,
    );
  });
  return new Map(pairs);
}

function speakerIn(written: unknown, { speakers }: Reading): { role: Role; name?: string } {
  const word = isRecord(written) ? written.role : written;
  if (typeof word !== "string" || word.trim() === "") throw new UnknownRecord("it has no role.");
  const name = word.trim();
  const given = speakers.get(name.toLowerCase());
  if (given) return given === "user" ? { role: given, name } : { role: given };
  const role = usualRoles.get(name.toLowerCase());
  if (role) return { role };
  // Facts are taken from the user's words, so the example is the choice that can do no harm.
  const cure = `--role ${quoted(`${name}=assistant`)}. Give the role user only to a person`;
  throw new Unreadable(`${quoted(name)} is not a role. Say which it is, as in ${cure}.`);
}

/** A date in one column and a clock time in another are one time. */
function timeIn(date: unknown, time: unknown): unknown {
  if (date == null || date === "") return time;
  if (time == null || time === "") return date;
  return /^\d\d?[:.]\d\d(?![./]\d{4})/.test(textOf(time)) ? `${textOf(date)} ${textOf(time)}` : time;
}

export interface ReadMessage {
  message: NewMessage;
  /** The thread and the user that the record names, if it does. */
  thread: string | null;
  user: string | null;
  /** Its time, as the file writes it. */
  said: unknown;
}

/** A record as a message. Its role, text and time may go by other names, and its other fields are its dialect's. */
export function toMessage(record: unknown, reading: Reading): ReadMessage {
  if (!isRecord(record))
    throw new UnknownRecord(`${quoted(record)} is not a message, which has a role and its content.`);
  const fields = fieldsAmong(Object.keys(record));
  const rest = { ...record };
  function take(key: string | undefined): unknown {
    if (key === undefined) return undefined;
    const value = rest[key];
    delete rest[key];
    return value;
  }
  // A thread's own export, and an item of OpenAI's Responses API, are in a dialect that Soda stores as it is.
  const isAsStored =
    isItem(record) || ("sequenceNumber" in record && Object.hasOwn(DIALECT_ROLES, textOf(record.role)));
  if (!isAsStored && fields.text === undefined && !("parts" in record || "role" in record)) {
    throw new UnknownRecord(fields.role ? "it has no text." : "it has no role.");
  }
  const { role, name: speaker } = isAsStored ? {} : speakerIn(take(fields.role), reading);
  const [content, name, thread, user] = [fields.text, fields.name, fields.thread, fields.user].map(take);
  const said = timeIn(take(fields.date), take(fields.time));
  const id = take("id") ?? record.messageId;
  for (const field of EXPORT_FIELDS) take(field);

  const message = {
    ...(role ? { role } : {}),
    ...(content === undefined ? {} : { content: typeof content === "number" ? textOf(content) : content }),
    ...rest,
    ...((name ?? speaker) ? { name: name ?? speaker } : {}),
    ...(id == null || id === "" ? {} : { id: textOf(id) }),
    ...(said == null || said === "" ? {} : { createdAt: reading.times.read(said) }),
  } as NewMessage;
  return { message, said, thread: thread == null ? null : textOf(thread), user: user == null ? null : textOf(user) };
}
