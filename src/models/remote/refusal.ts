import { APICallError } from "ai";
import { isRecord } from "@/contract/messages/pieces";

/** Why a request failed, read alike from every provider. Its text may repeat the prompt or the key. */
export interface Refusal {
  /** The HTTP status, or the one that an error inside a 200 states. Undefined if nothing answered. */
  status: number | undefined;
  body: string;
  /** The provider's own sentence, or a blank. */
  message: string;
  headers: Record<string, string | undefined>;
}

/** An error inside a 200 that states no status of its own. */
const UNSTATED_STATUS = 400;

export const TOO_LONG = /context.(length|size|window|limit)|too (long|large)|exceeds the maximum|max_model_len/i;

export function jsonOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

/** Gateways wrap the error of the provider behind them, and FastAPI servers list what was wrong with each field. */
function messageIn(value: unknown): string {
  if (typeof value === "string") return messageIn(jsonOf(value)) || value;
  if (Array.isArray(value)) return value.map(messageIn).join("; ");
  if (!isRecord(value)) return "";
  const field = Array.isArray(value.loc) ? value.loc.join(".") : value.param;
  const behind = isRecord(value.metadata) ? value.metadata.raw : null;
  const said = [value.error, value.message, value.detail, value.msg, behind].map(messageIn).filter(Boolean).join(": ");
  return typeof field === "string" && !said.includes(field) ? `${said} (${field})` : said;
}

function statusIn(error: unknown): number {
  const stated = isRecord(error) ? [error.code, error.status].map(Number) : [];
  return stated.find((status) => status >= 400 && status < 600) ?? UNSTATED_STATUS;
}

/** `error` is what the AI SDK threw, or the error object that a stream or a choice carried. */
export function readRefusal(error: unknown): Refusal {
  if (!(error instanceof Error)) {
    return { status: statusIn(error), body: JSON.stringify(error) ?? "", message: messageIn(error), headers: {} };
  }
  if (!APICallError.isInstance(error)) return { status: 200, body: "", message: "", headers: {} };
  const { statusCode, responseBody: body = "", responseHeaders: headers = {} } = error;
  const json = jsonOf(body);
  if (statusCode !== undefined && statusCode < 300) {
    const inside = isRecord(json) ? (json.error ?? (json.object === "error" ? json : null)) : null;
    return inside ? { ...readRefusal(inside), headers } : { status: statusCode, body: "", message: "", headers };
  }
  const plain = body.trimStart().startsWith("<") ? "" : body;
  return { status: statusCode, body, message: json ? messageIn(json) : plain, headers };
}
