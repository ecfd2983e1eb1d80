import type { z } from "zod";
import type { NewFact, NewMessage } from "@/client/types";
import { newFact } from "@/contract/fact-writes";
import { scope, name as threadKey } from "@/contract/fields";
import { limits } from "@/contract/limits";
import { newMessage } from "@/contract/messages/message";
import { isRecord } from "@/contract/messages/pieces";
import type { FileRecord } from "./entries";
import {
  type Entry,
  type Item,
  type Problem,
  quoted,
  type ReadOptions,
  type ThreadHeading,
  textOf,
  Unreadable,
} from "./entries";
import { fromChatGpt } from "./from-chatgpt";
import { digestOf, MessageIds } from "./message-ids";
import { TimeReader } from "./time-reader";
import { fromMem0, fromMemorySoda } from "./to-fact";
import { type Reading, speakersFrom, toMessage } from "./to-message";

/** With no times, a conversation is known by its first exchange. */
const OPENING_MESSAGES = 2;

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

/** A record that cannot be read costs only itself. */
function attempt(place: string, read: () => Entry[]): Entry[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return [{ kind: "problem", place, cause: error.message }];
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
  private isSecondReading = false;
  private user: string | undefined;
  private ids = new Map<string, MessageIds>();
  /** The user who was last named in each thread. A message that names none is theirs, or a reply to them. */
  private lastUsers = new Map<string | null, string>();
  private conversations = 0;

  constructor(private readonly options: ReadOptions) {
    this.times = new TimeReader(options);
    this.reading = { times: this.times, speakers: speakersFrom(options.role) };
    this.user = options.user;
  }

  /** How many messages were dated before the one above them in their thread. */
  get outOfOrder(): number {
    return [...this.ids.values()].reduce((sum, ids) => sum + ids.laps, 0);
  }

  async *read(items: AsyncIterable<Item | Problem>): AsyncGenerator<Entry> {
    this.ids = new Map();
    this.lastUsers = new Map();
    this.conversations = 0;
    this.looseKey = this.options.thread;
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
    if (isRecord(value.mapping)) {
      const { messages, others } = fromChatGpt(value);
      const leftOut: Entry = { kind: "left out", what: "hidden, tool or replaced ChatGPT messages" };
      return [...this.conversation(value, messages, place), ...Array<Entry>(others).fill(leftOut)];
    }
    const messages = value.messages ?? value.chat_messages ?? value.conversations;
    if (Array.isArray(messages)) return this.conversation(value, messages, place);
    if ("predicate" in value) return this.fact(fromMemorySoda(value, this.times, this.entityTypes), place);
    if ("memory" in value || ("state" in value && "content" in value)) return this.memory(value, place);
    if (!("entityId" in value)) return this.message(value, place, null);
    this.entityTypes.set(textOf(value.name).toLowerCase(), value.type);
    return [];
  }

  private conversation(about: FileRecord, messages: unknown[], line: string): Entry[] {
    const place = `${line}, conversation ${++this.conversations}`;
    if (!this.isUser(about.user_id ?? about.userId)) return [{ kind: "left out", what: "records of other users" }];
    const id = about.threadId ?? about.conversation_id ?? about.thread_id ?? about.session_id ?? about.id ?? about.uuid;
    const title = about.title ?? about.name;
    const thread: ThreadHeading = {
      key: id == null ? `import-${digestOf(messages)}` : textOf(id),
      scope: typeof about.scope === "string" && about.threadId ? checked(scope, about.scope, "its scope") : undefined,
      tags: Array.isArray(about.tags) ? about.tags.map((tag) => checked(threadKey, tag, "a tag")) : undefined,
      metadata: isRecord(about.metadata) ? about.metadata : title ? { title } : undefined,
    };
    this.ids.delete(thread.key);
    return messages.flatMap((message, index) =>
      this.at(`${place}, message ${index + 1}`, (inner) => this.message(message, inner, thread)),
    );
  }

  private message(record: unknown, place: string, within: ThreadHeading | null): Entry[] {
    if (isRecord(record) && record.retiredAt) return [{ kind: "left out", what: "retired messages" }];
    const { message, thread: named, user } = toMessage(record, this.reading);
    const whose = this.ownerOf(message, user, within?.key ?? named);
    if (!this.isUser(whose)) return [{ kind: "left out", what: "records of other users" }];
    checked(newMessage, message);
    if (message.content === "" && message.tool_calls === undefined && message.role !== "tool") {
      return [{ kind: "left out", what: "empty messages" }];
    }
    const thread = within ?? { key: named || this.looseThread(message) };
    const ids = this.ids.get(thread.key) ?? new MessageIds();
    if (!this.ids.has(thread.key)) this.ids.set(checked(threadKey, thread.key, "its thread's id"), ids);
    return [{ kind: "message", place, thread, message: ids.stamp(message) }];
  }

  private ownerOf({ role }: NewMessage, user: string | null, threadKey: string | null): string | null {
    // A reply may bear the assistant's own id, which makes it no second user.
    if (this.options.user === undefined) return role === "user" ? user : null;
    if (user) this.lastUsers.set(threadKey, user);
    return this.lastUsers.get(threadKey) ?? null;
  }

  /** The thread of messages that name none is named by how they open, so a renamed or longer file finds it again. */
  private looseThread({ role, content, parts, createdAt }: NewMessage): string {
    if (role !== "system" && this.opening.length < OPENING_MESSAGES && !this.isSecondReading) {
      this.opening.push([role, content, parts]);
    }
    this.looseKey ??= `import-${digestOf(createdAt ? [createdAt, role, content, parts] : this.opening)}`;
    return this.looseKey;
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
