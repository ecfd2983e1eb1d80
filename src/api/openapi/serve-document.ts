import { type ApiReply, type ApiRequest, jsonReply } from "../http/exchange";
import { wrongMethod } from "../http/rest";
import { openApiDocument } from "./document";
import { referencePage } from "./reference/page";

const document = openApiDocument();
const json = jsonReply(200, document);

const page: ApiReply = {
  status: 200,
  headers: {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
  },
  body: referencePage(document),
};

/** The OpenAPI document, or the page that is drawn from it. Both are public. */
export function serveDocument(request: ApiRequest, requestId: string): ApiReply {
  if (request.method !== "GET" && request.method !== "HEAD") return wrongMethod(["GET"], requestId);
  const reply = request.path.endsWith(".json") ? json : page;
  // The handler adds each request's own headers.
  return { ...reply, headers: { ...reply.headers } };
}
