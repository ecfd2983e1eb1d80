import type { NewMessage } from "@/client/types";
import { SodaError } from "@/contract/errors";
import { isRecord, type Role } from "@/contract/messages/pieces";
import { quoted, textOf, Unreadable } from "./entries";
import { fieldsAmong } from "./fields";
import type { TimeReader } from "./time-reader";

const ROLES: Record<Role, string[]> = {
  user: ["user", "human", "customer", "client", "visitor"],
  assistant: ["assistant", "ai", "bot", "model", "agent", "gpt", "chatgpt", "chatbot"],
  system: ["system", "developer"],
  tool: ["tool", "function"],
};

const usualRoles = new Map(Object.entries(ROLES).flatMap(([role, words]) => words.map((word) => [word, role as Role])));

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
      `--role takes a name and one of ${Object.keys(ROLES).join(", ")}, as in Alice=user.`,
    );
  });
  return new Map(pairs);
}

function speakerIn(written: unknown, { speakers }: Reading): { role: Role; name?: string } {
  const word = isRecord(written) ? written.role : written;
  if (typeof word !== "string" || word.trim() === "") throw new Unreadable("it has no role.");
  const name = word.trim();
  const given = speakers.get(name.toLowerCase());
  if (given) return given === "user" ? { role: given, name } : { role: given };
  const role = usualRoles.get(name.toLowerCase());
  if (role) return { role };
  throw new Unreadable(`${quoted(name)} is not a role. Say which it is, as in --role ${quoted(`${name}=user`)}.`);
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
}

/** A record as a message. Its role, text and time may go by other names, and its other fields are its dialect's. */
export function toMessage(record: unknown, reading: Reading): ReadMessage {
  if (!isRecord(record)) throw new Unreadable(`${quoted(record)} is not a message, which has a role and its content.`);
  const fields = fieldsAmong(Object.keys(record));
  const rest = { ...record };
  function take(key: string | undefined): unknown {
    if (key === undefined) return undefined;
    const value = rest[key];
    delete rest[key];
    return value;
  }
  const { role, name: speaker } = speakerIn(take(fields.role), reading);
  const [content, name, thread, user] = [fields.text, fields.name, fields.thread, fields.user].map(take);
  const said = timeIn(take(fields.date), take(fields.time));
  const id = take("id") ?? record.messageId;
  for (const field of EXPORT_FIELDS) take(field);

  const message = {
    role,
    ...(content === undefined ? {} : { content: typeof content === "number" ? textOf(content) : content }),
    ...rest,
    ...((name ?? speaker) ? { name: name ?? speaker } : {}),
    ...(id == null || id === "" ? {} : { id: textOf(id) }),
    ...(said == null || said === "" ? {} : { createdAt: reading.times.read(said) }),
  } as NewMessage;
  return { message, thread: thread == null ? null : textOf(thread), user: user == null ? null : textOf(user) };
}
