import { SodaError } from "@/contract/errors";
import { limits } from "@/contract/limits";
import type { ApiRequest } from "./exchange";

// It drops a byte order mark, and refuses broken UTF-8, which would otherwise be stored with characters replaced.
const utf8 = new TextDecoder("utf-8", { fatal: true });

function refuseOversize(bytes: number): void {
  if (bytes <= limits.requestBytes) return;
  throw new SodaError("too_large", `A request may be ${limits.requestBytes / 2 ** 20} MB at most. Send it in parts.`);
}

export async function readText(request: ApiRequest): Promise<string> {
  refuseOversize(Number(request.header("content-length")));
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of request.body()) {
    bytes += chunk.length;
    refuseOversize(bytes);
    chunks.push(chunk);
  }
  try {
    return utf8.decode(Buffer.concat(chunks));
  } catch {
    throw new SodaError("invalid", "The body is not UTF-8. Encode it as UTF-8, and do not compress it.");
  }
}

/** Counts brackets outside strings, so that deep nesting is refused before anything recurses into it. */
function nestsDeeperThan(json: string, maxDepth: number): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length && depth <= maxDepth; at++) {
    const char = json[at];
    if (char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if (char === "{" || char === "[") depth++;
    else if (char === "}" || char === "]") depth--;
  }
  return depth > maxDepth;
}

/** Undefined for an empty body. `wrapping` is the levels that a transport adds around the caller's own JSON. */
export function parseJson(text: string, wrapping = 0): unknown {
  if (text.trim() === "") return undefined;
  if (nestsDeeperThan(text, limits.jsonDepth + wrapping)) {
    throw new SodaError(
      "invalid",
      `JSON may nest ${limits.jsonDepth} levels deep at most. Flatten it, or send it as text.`,
    );
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position \d+/.exec(String(error));
    throw new SodaError("invalid", `The body is not valid JSON${position ? `, ${position[0]}` : ""}.`);
  }
}
