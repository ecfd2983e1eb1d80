import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { replyText, wordVector } from "./scripted-models";

/** A language model call as it arrived, in any dialect. `schema` tells one step's calls from another's. */
export interface ServedCall {
  model: string;
  instructions: string;
  input: string;
  schema?: { properties?: Record<string, unknown> };
}

export interface ModelServerOptions {
  /** A string is the reply's text, a `Response` is sent as it is, and anything else is sent as JSON text. */
  reply?(call: ServedCall, body: RequestBody): unknown;
  /** The vectors for one request, or a `Response` to send as it is. By default, each text's `wordVector`. */
  embed?(texts: string[], dimensions?: number): number[][] | Response | Promise<number[][] | Response>;
}

export interface ModelServer {
  /** The variables that point Soda's Gemini provider here. With them alone, Gemini is the model and the embedder. */
  googleEnv: { GOOGLE_GENERATIVE_AI_API_KEY: string; GOOGLE_BASE_URL: string };
  /** The same for `openai:` models, which MODEL or EMBEDDING_MODEL must then name. */
  openaiEnv: { OPENAI_API_KEY: string; OPENAI_BASE_URL: string };
  /** The same for `anthropic:` models. */
  anthropicEnv: { ANTHROPIC_API_KEY: string; ANTHROPIC_BASE_URL: string };
  calls: ServedCall[];
  requests: { path: string; headers: IncomingHttpHeaders; body: RequestBody }[];
  close(): Promise<void>;
}

interface Content {
  parts: { text: string }[];
}

interface RequestBody {
  model?: string;
  systemInstruction?: Content;
  contents?: Content[];
  generationConfig?: { responseSchema?: ServedCall["schema"]; responseJsonSchema?: ServedCall["schema"] };
  content?: Content;
  outputDimensionality?: number;
  requests?: RequestBody[];
  messages?: { role: string; content: string }[];
  response_format?: { json_schema?: { schema: ServedCall["schema"] } };
  system?: Content["parts"];
  output_config?: { format?: { schema: ServedCall["schema"] } };
  input?: string[];
  dimensions?: number;
}

function textOf(content?: Content): string {
  return content?.parts.map((part) => part.text).join("") ?? "";
}

export function geminiReply(text: string, finishReason = "STOP"): Response {
  return Response.json({
    candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  });
}

export function openaiReply(content: string, finishReason = "stop"): Response {
  return Response.json({
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: finishReason }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  });
}

export function anthropicReply(text: string, stopReason = "end_turn"): Response {
  return Response.json({
    type: "message",
    content: [{ type: "text", text }],
    stop_reason: stopReason,
    usage: { input_tokens: 100, output_tokens: 10 },
  });
}

/** Gemini's 429. A `quotaId` with `PerDay` in it is the daily quota. */
export function geminiRateLimit(retryDelay: string, quotaId = "GenerateRequestsPerMinutePerProjectPerModel"): Response {
  const details = [
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay },
  ];
  const error = { code: 429, message: "Over quota.", status: "RESOURCE_EXHAUSTED", details };
  return Response.json({ error }, { status: 429 });
}

/** A local server that speaks Gemini's, Anthropic's and OpenAI's HTTP APIs, and answers as told. */
export async function startModelServer(options: ModelServerOptions = {}): Promise<ModelServer> {
  const { reply = () => "", embed = (texts, size) => texts.map((text) => wordVector(text, size)) } = options;
  const calls: ServedCall[] = [];
  const requests: ModelServer["requests"] = [];

  async function generate(call: ServedCall, body: RequestBody, wrap: (text: string) => Response): Promise<Response> {
    calls.push(call);
    const result = await reply(call, body);
    return result instanceof Response ? result : wrap(replyText(result));
  }

  async function answerGemini(model: string, method: string, body: RequestBody): Promise<Response> {
    if (method === "generateContent") {
      const schema = body.generationConfig?.responseSchema ?? body.generationConfig?.responseJsonSchema;
      const input = textOf(body.contents?.at(-1));
      return generate({ model, instructions: textOf(body.systemInstruction), input, schema }, body, geminiReply);
    }
    const items = body.requests ?? [];
    const texts = items.map((item) => textOf(item.content));
    const vectors = await embed(texts, items[0]?.outputDimensionality);
    if (vectors instanceof Response) return vectors;
    const embeddings = vectors.map((values) => ({ values }));
    return Response.json({ embeddings });
  }

  async function answerOpenai(body: RequestBody): Promise<Response> {
    const { model = "", messages, input = [] } = body;
    if (messages) {
      const instructions = messages.find(({ role }) => role === "system")?.content ?? "";
      const schema = body.response_format?.json_schema?.schema;
      return generate({ model, instructions, input: messages.at(-1)?.content ?? "", schema }, body, openaiReply);
    }
    const vectors = await embed(input, body.dimensions);
    if (vectors instanceof Response) return vectors;
    return Response.json({ data: vectors.map((embedding) => ({ embedding })), usage: { prompt_tokens: input.length } });
  }

  function answerAnthropic(body: RequestBody): Promise<Response> {
    const { model = "", system = [], messages } = body;
    const input = textOf({ parts: messages?.at(-1)?.content as unknown as Content["parts"] });
    const schema = body.output_config?.format?.schema;
    return generate({ model, instructions: textOf({ parts: system }), input, schema }, body, anthropicReply);
  }

  const server = createServer(async (request, response) => {
    try {
      const path = request.url ?? "";
      const body = (await json(request)) as RequestBody;
      requests.push({ path, headers: request.headers, body });
      const [, model, method] = /\/models\/(.+):(\w+)$/.exec(path) ?? [];
      const answerOther = path.endsWith("/messages") ? answerAnthropic : answerOpenai;
      const answer = await (model && method ? answerGemini(model, method, body) : answerOther(body));
      response.writeHead(answer.status, Object.fromEntries(answer.headers));
      for await (const chunk of answer.body?.values() ?? []) response.write(chunk);
      response.end();
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    googleEnv: { GOOGLE_GENERATIVE_AI_API_KEY: "scripted-google-key", GOOGLE_BASE_URL: `${url}/v1beta` },
    openaiEnv: { OPENAI_API_KEY: "scripted-openai-key", OPENAI_BASE_URL: `${url}/v1` },
    anthropicEnv: { ANTHROPIC_API_KEY: "scripted-anthropic-key", ANTHROPIC_BASE_URL: url },
    calls,
    requests,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
