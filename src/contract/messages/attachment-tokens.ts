import { isItem, isMedia, isRecord, type MessageBody, partsOf, toolField } from "./pieces";

/** About the most that providers charge for one image, whatever its bytes. No attachment counts for less. */
const IMAGE_TOKENS = 1600;

/** Claude and OpenAI's models read a page both as text and as an image. Gemini charges far less. */
const PAGE_TOKENS = 3000;

/** Gemini's rates for speech at 32 kbit/s and for video at 250 kbit/s. Better recordings cost less for their size. */
const BYTES_PER_TOKEN = 100;

/** Enough of a file's start to tell what kind it is. */
const HEAD_BYTES = 1024;

const DATA_URL_START = /^data:[^,]{0,200},/;

/** Decompresses a PDF's stream, or gives null if it cannot. Bytes are given as a string of one character each. */
export type Inflate = (bytes: string) => string | null;

function countOf(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** A page is an object of type `/Page`, which stands either in the file itself or in a compressed object stream. */
function pagesOf(pdf: string, inflate?: Inflate): number {
  const page = /\/Type\s{0,9}\/Page\b/g;
  const streams = pdf.split("endstream");
  let pages = countOf(pdf, page);
  for (const stream of streams.filter((each) => each.includes("/ObjStm"))) {
    const start = stream.indexOf("stream", stream.lastIndexOf("/ObjStm")) + "stream".length;
    const objects = inflate?.(stream.slice(start).replace(/^\r?\n/, ""));
    // Each page also has a stream of its own, and those can always be counted.
    if (objects == null) return streams.filter((each) => !/\/(Image|Form|ObjStm|XRef|Length1)\b/.test(each)).length;
    pages += countOf(objects, page);
  }
  return pages;
}

/** In every dialect, a file's content or address is the longest string in its part. */
function longestIn(value: unknown): string {
  if (typeof value === "string") return value;
  const strings = isRecord(value) ? Object.values(value).map(longestIn) : [];
  return strings.reduce((longest, each) => (each.length > longest.length ? each : longest), "");
}

function isImage(part: unknown, content: string): boolean {
  const labels = JSON.stringify(part, (key, value) => {
    if (value === content) return DATA_URL_START.exec(content)?.[0] ?? "";
    return ["filename", "name", "title", "context"].includes(key) ? "" : value;
  });
  return /image|screenshot/.test(labels);
}

function decoded(content: string): string | null {
  try {
    return content.includes(" ")
      ? null
      : atob(content.replace(DATA_URL_START, "").replace(/-/g, "+").replace(/_/g, "/"));
  } catch {
    return null;
  }
}

/** What a model reads of an attachment as text, and what the rest of it costs. */
function read(part: unknown, inflate?: Inflate): { text?: string; tokens?: number } {
  const content = longestIn(part);
  if (isImage(part, content)) return {};
  const bytes = decoded(content);
  if (bytes === null) return { text: content };
  const head = bytes.slice(0, HEAD_BYTES);
  if (head.includes("%PDF-")) return { tokens: pagesOf(bytes, inflate) * PAGE_TOKENS };
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells a binary file from text.
  if (/[\x00-\x08]/.test(head)) return { tokens: Math.ceil(bytes.length / BYTES_PER_TOKEN) };
  return { text: new TextDecoder().decode(new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at))) };
}

/** Only parts can be attachments: an object of the same shape inside a tool's JSON reaches the model as text. */
function attachmentsOf(parts: unknown): unknown[] {
  if (!Array.isArray(parts)) return [];
  return parts.filter(isRecord).flatMap((part) => {
    if (isMedia(part)) return [part];
    const { content, output } = part;
    const tool = part[toolField(part) ?? ""];
    if (isRecord(tool)) return attachmentsOf(tool.content ?? tool.parts);
    return attachmentsOf(isRecord(output) && output.type === "content" ? output.value : content);
  });
}

/** A message's JSON, with each attachment's text in place of its bytes, and what the attachments cost besides. */
export function splitAttachments(body: MessageBody, inflate?: Inflate): { json: string; tokens: number } {
  const parts = attachmentsOf(isItem(body) ? [body.output].flat() : partsOf(body));
  if (parts.length === 0) return { json: JSON.stringify(body), tokens: 0 };
  const files = new Map(parts.map((part) => [part, read(part, inflate)]));
  return {
    json: JSON.stringify(body, (_, value) => (files.has(value) ? (files.get(value)?.text ?? 0) : value)),
    tokens: parts.reduce((total: number, part) => total + Math.max(IMAGE_TOKENS, files.get(part)?.tokens ?? 0), 0),
  };
}
