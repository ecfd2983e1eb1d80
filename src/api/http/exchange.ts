/** A request, free of the server that took it. On Node, a fetch `Request` and `Response` cost more than a recall. */
export interface ApiRequest {
  method: string;
  /** Still URL-encoded. */
  path: string;
  /** The query string, without its question mark. */
  query: string;
  header(name: string): string | null;
  headers(): Headers;
  /** The body's chunks. A reader that stops early must leave the connection able to carry the refusal. */
  body(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface ApiReply {
  status: number;
  headers: Record<string, string>;
  body: string | AsyncIterable<string | Uint8Array>;
}

export type ApiHandler = (request: ApiRequest) => Promise<ApiReply>;

export function jsonReply(status: number, value: unknown): ApiReply {
  return { status, headers: { "content-type": "application/json; charset=utf-8" }, body: JSON.stringify(value) };
}

export function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
