import type { z } from "zod";
import type { NewFact, NewMessage } from "@/client/types";
import { newFact } from "@/contract/fact-writes";
import { scope, name as threadKey } from "@/contract/fields";
import { limits } from "@/contract/limits";
import { newMessage } from "@/contract/messages/message";
import { isRecord } from "@/contract/messages/pieces";
import { fromChatExport } from "./chat-exports";
import type { FileRecord } from "./entries";
import {
  type Entry,
  type Item,
  type Problem,
  quoted,
  type ReadOptions,
  type ThreadHeading,
  textOf,
  UnknownRecord,
  Unreadable,
} from "./entries";
import { digestOf, MessageIds } from "./message-ids";
import { TimeReader } from "./time-reader";
import { fromMem0, fromMemorySoda } from "./to-fact";
import { type Reading, speakersFrom, toMessage } from "./to-message";

/** With no times, a conversation is known by its first exchange. */
const OPENING_MESSAGES = 2;

/** How many conversations that open alike are tried for one that has moved in its file. */
const MOST_ALIKE = 8;

/** A shorter id, such as 1 or chat-7, may name another conversation in another file. */
const UNIQUE_ID_CHARS = 16;

/** What a request's limit leaves, once the lists of threads and messages are around a record. */
const DEEPEST = limits.jsonDepth - 4;

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

function checked<T>(shape: z.ZodType, value: T, what = "it"): T {
  const [issue] = shape.safeParse(value).error?.issues ?? [];
  if (!issue) return value;
  const subject = issue.path.length > 0 ? `its ${issue.path.join(".")}` : what;
  throw new Unreadable(`${subject} is not valid. ${issue.message.replace(/\.?$/, ".")}`);
}

function namedThread(key: string): ThreadHeading {
  return { key, file: { keyMayRepeat: key.length < UNIQUE_ID_CHARS } };
}

function numbered(key: string, count: number): string {
  return count === 1 ? key : `${key}-${count}`;
}

/** A record that cannot be read costs only itself. */
function attempt(place: string, read: () => Entry[]): Entry[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable)
      return [{ kind: "problem", place, cause: error.message, isUnknown: error instanceof UnknownRecord }];
    throw error;
  }
}

/** Turns a file's records into entries. It reads the file twice: what the first reading learns, the second uses. */
export class FileReader {
  readonly times: TimeReader;
  /** Where the first date stands that could be read in two ways. */
  doubtfulPlace: string | null = null;
  private readonly reading: Reading;
  private readonly entityTypes = new Map<string, unknown>();
  private readonly opening: unknown[] = [];
  private looseKey: string | undefined;
  private looseFile: ThreadHeading["file"];
  private isSecondReading = false;
  private user: string | undefined;
  private ids = new Map<string, MessageIds>();
  /** The user who was last named in each thread. A message that names none is theirs, or a reply to them. */
  private lastUsers = new Map<string | null, string>();
  private conversations = 0;
  /** How many conversations with no id have opened in each way. */
  private openings = new Map<string, number>();
  /** Reads times as if no zone were named. Ids and keys rest on those, so that `--timezone` changes neither. */
  private readonly zoneless: TimeReader | null;

  constructor(private readonly options: ReadOptions) {
    this.times = new TimeReader(options);
    this.reading = { times: this.times, speakers: speakersFrom(options.role) };
    this.user = options.user;
    this.zoneless = options.timezone === undefined ? null : new TimeReader({ dateOrder: options.dateOrder });
  }

  /** How many messages were dated before the one above them in their thread. */
  get outOfOrder(): number {
    return [...this.ids.values()].reduce((sum, ids) => sum + ids.laps, 0);
  }

  async *read(items: AsyncIterable<Item | Problem>): AsyncGenerator<Entry> {
    this.ids = new Map();
    this.lastUsers = new Map();
    this.conversations = 0;
    this.openings = new Map();
    this.looseKey = this.options.thread;
    this.looseFile = undefined;
    for await (const item of items) {
      yield* "cause" in item ? [item] : this.at(`Line ${item.line}`, (place) => this.entriesOf(item.value, place));
    }
    this.isSecondReading = true;
  }

  private at(place: string, read: (place: string) => Entry[]): Entry[] {
    const entries = attempt(place, () => read(place));
    if (this.times.doubt) this.doubtfulPlace ??= place;
    return entries;
  }

  private entriesOf(value: unknown, place: string): Entry[] {
    if (nestsDeeperThan(value, DEEPEST)) throw new Unreadable(`it nests more than ${DEEPEST} levels deep.`);
    if (Array.isArray(value)) return this.conversation({}, value, place);
    if (!isRecord(value) || "role" in value) return this.message(value, place, null);
    const exported = fromChatExport(value, this.reading.speakers);
    if (exported) {
      const { about, messages, replaced, leftOut } = exported;
      const others = Array<Entry>(leftOut.count).fill({ kind: "left out", what: leftOut.what });
      return [...this.conversation(about, messages, place, replaced), ...others];
    }
    const messages = value.messages ?? value.chat_messages ?? value.conversations;
    if (Array.isArray(messages)) return this.conversation(value, messages, place);
    if ("predicate" in value) return this.fact(fromMemorySoda(value, this.times, this.entityTypes), place);
    if ("memory" in value || ("state" in value && "content" in value)) return this.memory(value, place);
    if (!("entityId" in value)) return this.message(value, place, null);
    this.entityTypes.set(textOf(value.name).toLowerCase(), value.type);
    return [];
  }

  private conversation(about: FileRecord, messages: unknown[], line: string, replaced: string[] = []): Entry[] {
    const place = `${line}, conversation ${++this.conversations}`;
    if (!this.isUser(about.user_id ?? about.userId)) return [{ kind: "left out", what: "records of other users" }];
    const id = about.threadId ?? about.conversation_id ?? about.thread_id ?? about.session_id ?? about.id ?? about.uuid;
    const title = about.title ?? about.name;
    const { key, file } = id == null ? this.unnamedThread(messages) : namedThread(textOf(id));
    const thread: ThreadHeading = {
      key,
      file: { ...file, replaced: replaced.filter((id) => threadKey.safeParse(id).success).slice(-limits.batchItems) },
      scope: typeof about.scope === "string" && about.threadId ? checked(scope, about.scope, "its scope") : undefined,
      tags: Array.isArray(about.tags) ? about.tags.map((tag) => checked(threadKey, tag, "a tag")) : undefined,
      metadata: isRecord(about.metadata) ? about.metadata : title ? { title } : undefined,
    };
    this.ids.delete(thread.key);
    return messages.flatMap((message, index) =>
      this.at(`${place}, message ${index + 1}`, (inner) => this.message(message, inner, thread)),
    );
  }

  /** A conversation with no id is named by how it opens, so that it is found again when it has grown. */
  private unnamedThread(messages: unknown[]): ThreadHeading {
    const spoken = messages.filter((message) => !isRecord(message) || message.role !== "system");
    const keyAfter = (count: number): string => `import-${digestOf(spoken.slice(0, count))}`;
    const opening = keyAfter(OPENING_MESSAGES);
    const count = (this.openings.get(opening) ?? 0) + 1;
    this.openings.set(opening, count);
    // It may have been imported before it had a reply, under the digest of all its messages, or ahead of one alike.
    const alike = Array.from({ length: Math.min(count + 1, MOST_ALIKE) }, (_, index) => numbered(opening, index + 1));
    const key = numbered(opening, count);
    const otherKeys = [keyAfter(1), `import-${digestOf(messages)}`, ...alike].filter((other) => other !== key);
    return { key, file: { keyMayRepeat: true, otherKeys } };
  }

  private message(record: unknown, place: string, within: ThreadHeading | null): Entry[] {
    if (isRecord(record) && record.retiredAt) return [{ kind: "left out", what: "retired messages" }];
    const { message, said, thread: named, user } = toMessage(record, this.reading);
    const whose = this.ownerOf(message, user, within?.key ?? named);
    if (!this.isUser(whose)) return [{ kind: "left out", what: "records of other users" }];
    checked(newMessage, message);
    if (message.content === "" && message.tool_calls === undefined && message.role !== "tool") {
      return [{ kind: "left out", what: "empty messages" }];
    }
    const time = (message.createdAt && this.zoneless?.read(said)) || message.createdAt;
    const thread = within ?? (named ? namedThread(named) : this.looseThread({ ...message, createdAt: time }));
    const ids = this.ids.get(thread.key) ?? new MessageIds();
    if (!this.ids.has(thread.key)) this.ids.set(checked(threadKey, thread.key, "its thread's id"), ids);
    return [{ kind: "message", place, thread, message: ids.stamp(message, time) }];
  }

  private ownerOf({ role }: NewMessage, user: string | null, threadKey: string | null): string | null {
    // A reply may bear the assistant's own id, which makes it no second user.
    if (this.options.user === undefined) return role === "user" ? user : null;
    if (user) this.lastUsers.set(threadKey, user);
    return this.lastUsers.get(threadKey) ?? null;
  }

  /** The thread of messages that name none is named by how they open, so a renamed or longer file finds it again. */
  private looseThread({ role, content, parts, createdAt }: NewMessage): ThreadHeading {
    if (role !== "system" && this.opening.length < OPENING_MESSAGES && !this.isSecondReading) {
      this.opening.push([role, content, parts]);
    }
    this.looseKey ??= `import-${digestOf(createdAt ? [createdAt, role, content, parts] : this.opening)}`;
    if (this.options.thread !== undefined) return { key: this.looseKey };
    this.looseFile ??= { keyMayRepeat: true, otherKeys: [`import-${digestOf(this.opening.slice(0, 1))}`] };
    return { key: this.looseKey, file: this.looseFile };
  }

  private memory(memory: FileRecord, place: string): Entry[] {
    if (!this.isUser(memory.user_id ?? memory.userId)) return [{ kind: "left out", what: "records of other users" }];
    if (memory.state === "deleted") return [{ kind: "left out", what: "deleted memories" }];
    checked(newFact.shape.object, memory.memory ?? memory.content, "its memory");
    return this.fact(fromMem0(memory, this.times), place);
  }

  private fact(fact: NewFact, place: string): Entry[] {
    return [{ kind: "fact", place, fact: checked(newFact, fact) }];
  }

  /** A dataset is one user's memory, so a file of several is never poured into it unasked. */
  private isUser(id: unknown): boolean {
    if (id == null || id === "") return true;
    this.user ??= textOf(id);
    if (this.user === textOf(id) || this.options.user !== undefined) return this.user === textOf(id);
    const users = `${quoted(this.user)} and ${quoted(textOf(id))}`;
    throw new Unreadable(
      `the file holds more than one user, ${users}. Import each with --user ID and its own --dataset.`,
    );
  }
}
