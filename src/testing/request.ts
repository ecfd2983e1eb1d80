export interface Sent {
  token?: string;
  /** Sent as JSON, unless it is text or bytes already. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Received {
  status: number;
  headers: Headers;
  text: string;
  /** The body as JSON, if it is that. */
  // biome-ignore lint/suspicious/noExplicitAny: a test reads whatever came over the wire.
  json: any;
}

/** One HTTP request, such as `request(url, "POST /v1/threads", { token })`. */
export async function request(baseUrl: string, line: string, { token, body, headers }: Sent = {}): Promise<Received> {
  const [method, path] = line.split(" ");
  const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
  const response = await fetch(`${baseUrl}${path}`, {
    method,
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body: raw ? (body as BodyInit | undefined) : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = text !== "" && response.headers.get("content-type")?.startsWith("application/json");
  return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
}
