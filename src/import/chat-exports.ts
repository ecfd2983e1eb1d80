import { isRecord } from "@/contract/messages/pieces";
import type { FileRecord } from "./entries";
import { textOf, Unreadable } from "./entries";

const SPOKEN_TYPES = new Set<unknown>(["text", "multimodal_text"]);

function fieldsOf(value: unknown): FileRecord {
  return isRecord(value) ? value : {};
}

/** Edits and regenerated replies make a conversation a tree. What its user last saw leads up from `current_node`. */
function currentBranch({ mapping, current_node }: FileRecord): FileRecord[] {
  const nodes = new Map(Object.entries(fieldsOf(mapping)).map(([id, node]) => [id as unknown, fieldsOf(node)]));
  const timeOf = (node: FileRecord): number => Number(textOf(fieldsOf(node.message).create_time ?? 0));
  const parents = new Set([...nodes.values()].map((node) => nodes.get(node.parent)));
  const leaves = [...nodes.values()].filter((node) => !parents.has(node));
  const last = nodes.get(current_node) ?? leaves.sort((a, b) => timeOf(a) - timeOf(b)).at(-1);
  const branch = new Set<FileRecord>();
  for (let node = last; node; node = nodes.get(node.parent)) {
    if (branch.has(node)) throw new Unreadable("its messages form a loop.");
    branch.add(node);
  }
  return [...branch].reverse().flatMap((node) => (isRecord(node.message) ? [node.message] : []));
}

/** What a person typed or spoke, or was shown as the reply. Reasoning, tool traffic and images are not. */
function spokenIn(message: FileRecord): string {
  const { content_type, parts } = fieldsOf(message.content);
  const isSpeaker = ["user", "assistant"].includes(textOf(fieldsOf(message.author).role));
  const isShown =
    !fieldsOf(message.metadata).is_visually_hidden_from_conversation && (message.recipient ?? "all") === "all";
  if (!isSpeaker || !isShown || !SPOKEN_TYPES.has(content_type) || !Array.isArray(parts)) return "";
  const texts = parts.map((part) => (isRecord(part) ? part.text : part));
  return texts.filter((text) => typeof text === "string" && text.trim() !== "").join("\n");
}

/** One conversation of ChatGPT's conversations.json as plain messages, and how many others it has. */
export function fromChatGpt(conversation: FileRecord): { messages: FileRecord[]; others: number } {
  let createdAt = conversation.create_time;
  const messages = currentBranch(conversation).flatMap((message) => {
    createdAt = message.create_time || createdAt;
    const content = spokenIn(message);
    const { role } = fieldsOf(message.author);
    const model = role === "assistant" ? fieldsOf(message.metadata).model_slug : undefined;
    return content === "" ? [] : [{ id: message.id, role, content, createdAt, model: model || null }];
  });
  const all = Object.values(fieldsOf(conversation.mapping)).filter((node) => isRecord(fieldsOf(node).message));
  return { messages, others: all.length - messages.length };
}
