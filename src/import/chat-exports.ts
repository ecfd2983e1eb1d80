import { groupBy } from "@/contract/group-by";
import { isItem, isRecord } from "@/contract/messages/pieces";
import { formatTime, MINUTE_MS } from "@/contract/time";
import { type FileRecord, type Item, type Problem, textOf, Unreadable } from "./entries";
import { fieldsAmong } from "./fields";

/** One conversation of another app's export, as plain messages. */
export interface Exported {
  /** Its id, title and user, under the names that a plain conversation has. */
  about: FileRecord;
  messages: FileRecord[];
  /** The ids of messages on branches that its user left. */
  replaced: string[];
  /** Its other records, which no person wrote or was shown as a reply. */
  leftOut: { what: string; count: number };
}

function fieldsOf(value: unknown): FileRecord {
  return isRecord(value) ? value : {};
}

function recordsIn(value: unknown): FileRecord[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

interface Tree {
  nodes: FileRecord;
  current: unknown;
  parentOf(node: FileRecord): unknown;
  messageOf(node: FileRecord): unknown;
  timeOf(message: FileRecord): unknown;
}

/** Edits and regenerated replies make a conversation a tree. What its user last saw leads up from the current node. */
function currentBranch({
  current,
  parentOf,
  messageOf,
  timeOf,
  ...tree
}: Tree): [shown: FileRecord[], others: FileRecord[]] {
  const nodes = new Map(Object.entries(tree.nodes).map(([id, node]) => [id as unknown, fieldsOf(node)]));
  const time = (node: FileRecord): number => Number(textOf(timeOf(fieldsOf(messageOf(node))) ?? 0));
  const parents = new Set([...nodes.values()].map((node) => nodes.get(parentOf(node))));
  const leaves = [...nodes.values()].filter((node) => !parents.has(node));
  const last = nodes.get(current) ?? leaves.sort((a, b) => time(a) - time(b)).at(-1);
  const branch = new Set<FileRecord>();
  for (let node = last; node; node = nodes.get(parentOf(node))) {
    if (branch.has(node)) throw new Unreadable("its messages form a loop.");
    branch.add(node);
  }
  const others = [...nodes.values()].filter((node) => !branch.has(node));
  return [recordsIn([...branch].reverse().map(messageOf)), recordsIn(others.map(messageOf))];
}

function exported(about: FileRecord, what: string, read: FileRecord[], offBranch: FileRecord[] = []): Exported {
  const messages = read.filter(({ content }) => typeof content === "string" && content.trim() !== "");
  const count = read.length - messages.length + offBranch.length;
  return { about, messages, replaced: offBranch.flatMap(({ id }) => (id ? textOf(id) : [])), leftOut: { what, count } };
}

const SPOKEN_TYPES = new Set<unknown>(["text", "multimodal_text"]);

/** What a person typed or spoke, or was shown as the reply. Reasoning, tool traffic and images are not. */
function spokenInChatGpt(message: FileRecord): string {
  const { content_type, parts } = fieldsOf(message.content);
  const isSpeaker = ["user", "assistant"].includes(textOf(fieldsOf(message.author).role));
  const isShown =
    !fieldsOf(message.metadata).is_visually_hidden_from_conversation && (message.recipient ?? "all") === "all";
  if (!isSpeaker || !isShown || !SPOKEN_TYPES.has(content_type) || !Array.isArray(parts)) return "";
  const texts = parts.map((part) => (isRecord(part) ? part.text : part));
  return texts.filter((text) => typeof text === "string" && text.trim() !== "").join("\n");
}

function fromChatGpt(conversation: FileRecord): Exported {
  const [shown, others] = currentBranch({
    nodes: fieldsOf(conversation.mapping),
    current: conversation.current_node,
    parentOf: (node) => node.parent,
    messageOf: (node) => node.message,
    timeOf: (message) => message.create_time,
  });
  let createdAt = conversation.create_time;
  const read = shown.map((message) => {
    createdAt = message.create_time || createdAt;
    const { role } = fieldsOf(message.author);
    const model = role === "assistant" ? fieldsOf(message.metadata).model_slug : undefined;
    return { id: message.id, role, content: spokenInChatGpt(message), createdAt, model: model || null };
  });
  return exported(conversation, "hidden, tool or replaced ChatGPT messages", read, others);
}

/** Open WebUI writes a reply's reasoning and tool calls into its text. */
const FOLDED = /<details\s+type="(?:reasoning|tool_calls|code_interpreter)"[\s\S]*?(?:<\/details>\s*|$)/g;

function fromOpenWebUi(record: FileRecord, chat: FileRecord): Exported {
  const { messages: nodes, currentId } = fieldsOf(chat.history);
  const [shown, others] = isRecord(nodes)
    ? currentBranch({
        nodes,
        current: currentId,
        parentOf: (node) => node.parentId,
        messageOf: (node) => node,
        timeOf: (message) => message.timestamp,
      })
    : [recordsIn(chat.messages), []];
  const read = shown.map(({ id, role, content, timestamp, model }) => {
    const text = Array.isArray(content) ? textParts(content).join("\n") : textOf(content ?? "");
    const isReply = role === "assistant";
    return { id, role, content: isReply ? text.replace(FOLDED, "") : text, createdAt: timestamp, model: model || null };
  });
  const about = { id: record.id || chat.id || undefined, title: record.title ?? chat.title, user_id: record.user_id };
  return exported(about, "empty or replaced Open WebUI messages", read, others);
}

function textParts(content: unknown): string[] {
  if (typeof content === "string") return [content];
  return recordsIn(content).flatMap(({ type = "text", text, thought }) =>
    type === "text" && typeof text === "string" && !thought ? [text] : [],
  );
}

function fromAiStudio(record: FileRecord): Exported {
  const read = recordsIn(fieldsOf(record.chunkedPrompt).chunks).map(({ role, text, parts, isThought, createTime }) => ({
    role,
    content: isThought ? "" : (text ?? textParts(parts).join("")),
    createdAt: createTime,
  }));
  return exported({ title: record.title }, "thoughts and attachments of AI Studio", read);
}

/** Telegram writes the exporter's clock time beside the Unix time, and the difference is their offset. */
function telegramTime({ date, date_unixtime }: FileRecord): unknown {
  const at = Number(textOf(date_unixtime)) * 1000;
  const offset = (Date.parse(`${textOf(date)}Z`) - at) / MINUTE_MS;
  return Number.isInteger(offset) && Math.abs(offset) <= 14 * 60 ? formatTime(at, offset) : (date_unixtime ?? date);
}

/** Only a chat with a bot says which speaker is one. Elsewhere the name has to. */
const BOT_NAME = /(?:\b|_)[bB][oO][tT]$|Bot$|GPT/;

/**
 * A chat of two has the other party's id, so the remaining speaker is the user. All other people keep their names, as
 * in any group chat. `given` has the names that `--role` speaks of, in lower case.
 */
function fromTelegram(chat: FileRecord, given: Map<string, unknown>): Exported {
  const all = recordsIn(chat.messages);
  const isOtherParty = ({ from, from_id }: FileRecord): boolean =>
    from_id == null ? from === chat.name : textOf(from_id).replace(/^user/, "") === textOf(chat.id);
  const spoken = all.filter(({ type }) => type !== "service");
  const remaining = new Set(
    spoken.filter((message) => !isOtherParty(message)).map(({ from_id, from }) => from_id ?? from),
  );
  const isOfTwo = /^(personal_chat|bot_chat|saved_messages)$/.test(textOf(chat.type)) && remaining.size <= 1;

  function speakerOf(message: FileRecord): FileRecord {
    const name = textOf(message.from ?? message.from_id ?? chat.name);
    if (given.has(name.trim().toLowerCase())) return { role: name };
    if (chat.type === "saved_messages" || (isOfTwo && !isOtherParty(message))) return { role: "user" };
    if (BOT_NAME.test(name) || (chat.type === "bot_chat" && isOtherParty(message))) return { role: "assistant" };
    // One of these is the bot, and only `--role` can say which.
    return chat.type === "bot_chat" ? { role: name } : { role: "user", name };
  }
  const read = all.map((message) => {
    const { id, type, text } = message;
    const isOwnWords = type !== "service" && !("forwarded_from" in message || "via_bot" in message);
    const content = [text ?? ""].flat().map((part) => textOf(isRecord(part) ? (part.text ?? "") : part));
    return { id, ...speakerOf(message), content: isOwnWords ? content.join("") : "", createdAt: telegramTime(message) };
  });
  const about = { id: chat.id == null ? undefined : `telegram-chat-${textOf(chat.id)}`, title: chat.name };
  return exported(about, "forwarded, service or wordless Telegram messages", read);
}

/** What Claude Code itself writes in the user's name: commands, their output, and notes for the model. */
const INJECTED =
  /<(system-reminder|(?:local-)?command-\w+|bash-\w+|ide_\w+|task-notification|user-prompt-submit-hook)>[\s\S]*?(?:<\/\1>\s*|$)|^\[Request interrupted by user.*\]$/g;

/** A line of a Claude Code session, less its tool traffic, which is most of its size. */
function claudeCodeLine(line: FileRecord): FileRecord {
  const { type: role, uuid: id, timestamp: createdAt } = line;
  const { content, model } = fieldsOf(line.message);
  // A subagent's "user" is the model that started it, and a summary is the model's too.
  const isAside = line.isSidechain || line.isMeta || line.isCompactSummary || line.isApiErrorMessage;
  const texts = !isAside && (role === "user" || role === "assistant") ? textParts(content) : [];
  const spoken = texts.map((text) => (role === "user" ? text.replace(INJECTED, "") : text)).filter(Boolean);
  return { id, role, content: spoken.join("\n"), createdAt, model: model ?? null, parent: line.parentUuid };
}

/** After a rewind, two of the user's messages have one parent, and the later one holds. */
function fromClaudeCode(id: unknown, lines: FileRecord[]): Exported {
  const asked = lines.filter(({ role, content, parent }) => role === "user" && content !== "" && parent);
  const siblings = [...groupBy(asked, ({ parent }) => parent).values()];
  const undone = new Set(siblings.flatMap((all) => all.filter(({ id }) => id !== all.at(-1)?.id).map(({ id }) => id)));
  for (const line of lines) if (line.id && undone.has(line.parent)) undone.add(line.id);
  const read = lines.filter((line) => !undone.has(line.id)).map(({ parent: _, ...message }) => message);
  const others = lines.filter((line) => undone.has(line.id));
  return exported({ id }, "tool calls, notes and rewound messages of Claude Code", read, others);
}

/** The key under which a session's lines are passed on as one record. No file can have it. */
const SESSION = Symbol("Claude Code session");

function isClaudeCodeLine(value: unknown): value is FileRecord {
  if (!isRecord(value) || typeof value.type !== "string" || "role" in value) return false;
  const isMessage = isRecord(value.message) && "role" in value.message && "sessionId" in value;
  return (
    isMessage || ["parentUuid", "leafUuid", "snapshot"].some((key) => key in value) || value.type === "queue-operation"
  );
}

/** Claude Code writes a line for each event. Gives each session as one record, and any other record as it is. */
export async function* withSessionsJoined(items: AsyncIterable<Item | Problem>): AsyncGenerator<Item | Problem> {
  const sessions = new Map<unknown, { line: number; value: { id: unknown; [SESSION]: FileRecord[] } }>();
  // Its kinds of line grow with each release, and any may come first.
  const undecided: Item[] = [];
  for await (const item of items) {
    if ("cause" in item) yield item;
    else if (isClaudeCodeLine(item.value)) {
      const id = item.value.sessionId;
      const session = sessions.get(id) ?? { line: item.line, value: { id, [SESSION]: [] } };
      sessions.set(id, session);
      session.value[SESSION].push(claudeCodeLine(item.value));
    } else if (!isBareEvent(item.value)) yield item;
    else if (undecided.push(item) > MOST_UNDECIDED && sessions.size === 0) yield* undecided.splice(0);
  }
  yield* sessions.size > 0 ? sessions.values() : undecided;
}

const MOST_UNDECIDED = 100;

function isBareEvent(value: unknown): boolean {
  if (isRecord(value) && isItem(value)) return false;
  return (
    isRecord(value) &&
    "type" in value &&
    !fieldsAmong(Object.keys(value)).role &&
    !["messages", "name", "predicate", "memory"].some((key) => key in value)
  );
}

/** Null for a record that is no conversation of these apps. */
export function fromChatExport(record: FileRecord, speakers: Map<string, unknown>): Exported | null {
  const lines = (record as { [SESSION]?: FileRecord[] })[SESSION];
  if (lines) return fromClaudeCode(record.id, lines);
  if (isRecord(record.mapping)) return fromChatGpt(record);
  if (isRecord(record.chunkedPrompt)) return fromAiStudio(record);
  const chat = isRecord(record.chat) ? record.chat : record;
  if (isRecord(fieldsOf(chat.history).messages) || (chat !== record && Array.isArray(chat.messages))) {
    return fromOpenWebUi(record, chat);
  }
  const isTelegram = /_(chat|\w*group|channel|messages)$/.test(textOf(record.type)) && Array.isArray(record.messages);
  return isTelegram && !recordsIn(record.messages).some((message) => "role" in message)
    ? fromTelegram(record, speakers)
    : null;
}
