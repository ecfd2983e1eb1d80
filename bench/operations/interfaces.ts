import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createTRPCUntypedClient, httpBatchStreamLink, httpLink } from "@trpc/client";
import { ROUTES } from "@/api/mem0/serve-mem0";
import { procedures } from "@/api/procedure-list";
import { PROJECT_HEADER } from "@/contract/headers";

export type Input = Record<string, unknown>;

/** Calls a procedure, and reads all of its answer. It is loosely typed, since one table drives every interface. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Call = (name: string, input?: Input, token?: string) => Promise<any>;

export interface Access {
  url: string;
  apiKey: string;
  operatorToken: string;
  projectId: string;
}

const byName = new Map(procedures.map((procedure) => [procedure.name, procedure]));

const routes = new Map<string, { method: string; path: string } | undefined>([
  ...procedures.map(({ name, rest }) => [name, rest] as const),
  ...ROUTES.map(([method, path, name]) => [`mem0.${name}`, { method, path }] as const),
]);

/** Mem0's procedures are served over REST alone. */
export const hasTrpc = (name: string): boolean => byName.has(name);
export const hasRoute = (name: string): boolean => routes.get(name) !== undefined;

function headersFor(access: Access, name: string, token?: string): Record<string, string> {
  if (!name.startsWith("admin.")) return { authorization: `Bearer ${access.apiKey}` };
  return { authorization: `Bearer ${token ?? access.operatorToken}`, [PROJECT_HEADER]: access.projectId };
}

/** With the links that `MemorySoda` uses. */
export function throughTrpc(access: Access): Call {
  return async (name, input, token) => {
    const { type, output } = byName.get(name) ?? {};
    const url = `${access.url}/api/trpc`;
    const options = { url, headers: headersFor(access, name, token), methodOverride: "POST" } as const;
    const client = createTRPCUntypedClient({ links: [output ? httpLink(options) : httpBatchStreamLink(options)] });
    const answer = await (type === "query" ? client.query(name, input) : client.mutation(name, input));
    if (output) return answer;
    const items: unknown[] = [];
    for await (const item of answer as AsyncIterable<unknown>) items.push(item);
    return items;
  };
}

export function throughRest(access: Access): Call {
  return async (name, input = {}, token) => {
    const { method = "", path = "" } = routes.get(name) ?? {};
    const url = new URL(
      path.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(String(input[field]))),
      access.url,
    );
    const fields = Object.entries(input).filter(([field]) => !path.includes(`{${field}}`));
    const hasBody = method !== "GET" && (method !== "DELETE" || name === "mem0.batchDelete");
    if (!hasBody) url.search = String(new URLSearchParams(fields as string[][]));
    const headers = { ...headersFor(access, name, token), "content-type": "application/json" };
    const response = await fetch(url, {
      method,
      headers,
      body: hasBody ? JSON.stringify(Object.fromEntries(fields)) : null,
    });
    if (!response.ok) throw new Error(`${name} answered ${response.status}: ${await response.text()}`);
    if (!hasTrpc(name) || byName.get(name)?.output) return response.json();
    return (await response.text()).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  };
}

/** The official client. Here `name` is a tool's. */
export async function throughMcp(access: Access): Promise<Call> {
  const client = new Client({ name: "bench", version: "1" });
  const requestInit = { headers: headersFor(access, "") };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp?datasets=all", access.url), { requestInit }));
  return async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (isError) throw new Error(`The tool ${name} failed: ${text}`);
    return JSON.parse(text);
  };
}
