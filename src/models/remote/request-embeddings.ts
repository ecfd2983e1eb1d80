import { APICallError } from "ai";
import { request } from "undici";
import { z } from "zod";
import type { ModelVariables } from "../variables";
import { GOOGLE_URL, OPENAI_URL } from "./providers";
import { jsonOf } from "./refusal";

// Recall waits for these requests, and through the AI SDK and `fetch` they took a quarter of its time.

export interface Embeddings {
  embeddings: number[][];
  tokens?: number | null;
}

interface Asked {
  model: string;
  texts: string[];
  dimensions?: number;
  signal: AbortSignal;
}

const vector = z.custom<number[]>((values) => Array.isArray(values) && values.every(Number.isFinite));
const openaiReply = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: vector })),
  usage: z.object({ prompt_tokens: z.number().nullish() }).nullish(),
});
const geminiReply = z.object({ embeddings: z.array(z.object({ values: vector })) });

/** Fails as the AI SDK would, so that `readRefusal` reads both. */
async function post<Reply>(
  url: string,
  sent: { headers: Record<string, string | undefined>; values: object; signal: AbortSignal },
  reply: z.ZodType<Reply>,
): Promise<Reply> {
  const failure = { message: "The request for embeddings failed.", url, requestBodyValues: {} };
  function unreachable(cause: unknown): never {
    throw new APICallError({ ...failure, cause });
  }
  const { statusCode, headers, body } = await request(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...sent.headers },
    body: JSON.stringify(sent.values),
    // The caller's deadline is the only one.
    headersTimeout: 0,
    bodyTimeout: 0,
    signal: sent.signal,
  }).catch(unreachable);
  const responseBody = await body.text().catch(unreachable);
  const answer = reply.safeParse(jsonOf(responseBody)).data;
  if (statusCode < 300 && answer) return answer;
  throw new APICallError({ ...failure, statusCode, responseBody, responseHeaders: headers as Record<string, string> });
}

/** One request to an OpenAI-compatible server. */
export async function openaiEmbeddings(
  { OPENAI_BASE_URL = OPENAI_URL, OPENAI_API_KEY }: ModelVariables,
  { model, texts, dimensions, signal }: Asked,
): Promise<Embeddings> {
  const url = `${OPENAI_BASE_URL.replace(/\/$/, "")}/embeddings`;
  const headers = { authorization: OPENAI_API_KEY && `Bearer ${OPENAI_API_KEY}` };
  const values = { model, input: texts, dimensions, encoding_format: "float" };
  const { data, usage } = await post(url, { headers, values, signal }, openaiReply);
  const inOrder = data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
  return { embeddings: inOrder.map(({ embedding }) => embedding), tokens: usage?.prompt_tokens };
}

/** One request to Gemini, which does not say how many tokens it embedded. */
export async function geminiEmbeddings(
  { GOOGLE_BASE_URL = GOOGLE_URL, GOOGLE_GENERATIVE_AI_API_KEY }: ModelVariables,
  { model, texts, dimensions, signal }: Asked,
  taskType?: string,
): Promise<Embeddings> {
  const url = `${GOOGLE_BASE_URL.replace(/\/$/, "")}/models/${model}:batchEmbedContents`;
  const headers = { "x-goog-api-key": GOOGLE_GENERATIVE_AI_API_KEY };
  const requests = texts.map((text) => ({
    model: `models/${model}`,
    content: { role: "user", parts: [{ text }] },
    outputDimensionality: dimensions,
    taskType,
  }));
  const { embeddings } = await post(url, { headers, values: { requests }, signal }, geminiReply);
  return { embeddings: embeddings.map(({ values }) => values) };
}
