import { createReadStream } from "node:fs";
import { SodaError } from "@/contract/errors";
import { linesOf } from "@/contract/lines-of";

export interface Source {
  path: string;
  encoding?: string;
  onProgress?(bytesRead: number): void;
  /** Whether the records are in Markdown code blocks, as when they are copied from a chat. */
  isFenced?: boolean;
}

export const FENCE = /^[ \t]*(?:```|~~~)/;

function decoderFor(start: Buffer, encoding: string | undefined): TextDecoder {
  const mark = start.toString("hex", 0, 2);
  if (mark === "504b" && start[2] === 3)
    throw new SodaError("invalid", "This is a zip file. Unpack it, and import the file inside.");
  if (mark === "1f8b") throw new SodaError("invalid", "This is a gzip file. Unpack it, and import the result.");
  const name = { fffe: "utf-16le", feff: "utf-16be" }[mark] ?? encoding ?? "utf-8";
  try {
    return new TextDecoder(name, { fatal: true });
  } catch {
    throw new SodaError("invalid", `--encoding does not know ${name}. Give one such as windows-1252 or shift_jis.`);
  }
}

function lineBreaksIn(text: string): number {
  return text.split("\n").length - 1;
}

/** A file's text in parts, less any byte order mark. Wrong bytes are refused, since replacing them would lose words. */
async function* decodedText({ path, encoding, onProgress }: Source): AsyncGenerator<string> {
  const stream = createReadStream(path);
  let decoder: TextDecoder | undefined;
  let line = 1;
  function decode(chunk?: Buffer): string {
    try {
      return decoder?.decode(chunk, { stream: chunk !== undefined }) ?? "";
    } catch {
      const [readable = ""] = new TextDecoder(decoder?.encoding).decode(chunk).split(/(?<=[^\ufffd])\ufffd/);
      const cause = `the text is not ${decoder?.encoding.toUpperCase()}`;
      const cure = "Name its encoding, as in --encoding windows-1252.";
      throw new SodaError("invalid", `Line ${line + lineBreaksIn(readable)}: ${cause}. ${cure}`);
    }
  }
  for await (const chunk of stream) {
    decoder ??= decoderFor(chunk, encoding);
    const text = decode(chunk);
    line += lineBreaksIn(text);
    onProgress?.(stream.bytesRead);
    yield text;
  }
  yield decode();
}

/** Lines outside the code blocks are left empty, so that the others keep their numbers. */
async function* insideFences(text: AsyncIterable<string>): AsyncGenerator<string> {
  let isInside = false;
  for await (const line of linesOf(text)) {
    if (FENCE.test(line)) isInside = !isInside;
    yield isInside && !FENCE.test(line) ? `${line}\n` : "\n";
  }
}

export function readText(source: Source): AsyncGenerator<string> {
  return source.isFenced ? insideFences(decodedText(source)) : decodedText(source);
}

/** The first 64 kB, by which the format is known. */
export async function readHead(source: Source): Promise<string> {
  for await (const text of readText({ ...source, onProgress: undefined })) return text;
  return "";
}
