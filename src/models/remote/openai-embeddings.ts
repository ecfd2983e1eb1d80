import { APICallError } from "ai";
import { request } from "undici";
import { z } from "zod";
import type { ModelVariables } from "../variables";
import { OPENAI_URL } from "./providers";
import { jsonOf } from "./refusal";

const vector = z.custom<number[]>((values) => Array.isArray(values) && values.every(Number.isFinite));
const reply = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: vector })),
  usage: z.object({ prompt_tokens: z.number().nullish() }).nullish(),
});

export interface Embeddings {
  embeddings: number[][];
  usage?: { tokens?: number | null };
}

/**
 * One request to an OpenAI-compatible server, failing as the AI SDK's would. Recall waits for it, and with a server on
 * the same network the SDK and `fetch` took a quarter of recall's time.
 */
export async function openaiEmbeddings(
  { OPENAI_BASE_URL = OPENAI_URL, OPENAI_API_KEY }: ModelVariables,
  values: { model: string; input: string[]; dimensions?: number },
  signal: AbortSignal,
): Promise<Embeddings> {
  const url = `${OPENAI_BASE_URL.replace(/\/$/, "")}/embeddings`;
  const failure = { message: "The request for embeddings failed.", url, requestBodyValues: {} };
  function unreachable(cause: unknown): never {
    throw new APICallError({ ...failure, cause });
  }
  const { statusCode, headers, body } = await request(url, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: OPENAI_API_KEY && `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ ...values, encoding_format: "float" }),
    // The caller's deadline is the only one.
    headersTimeout: 0,
    bodyTimeout: 0,
    signal,
  }).catch(unreachable);
  const responseBody = await body.text().catch(unreachable);
  const answer = reply.safeParse(jsonOf(responseBody)).data;
  if (statusCode >= 300 || !answer) {
    throw new APICallError({
      ...failure,
      statusCode,
      responseBody,
      responseHeaders: headers as Record<string, string>,
    });
  }
  const { data, usage } = answer;
  const inOrder = data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0));
  return { embeddings: inOrder.map(({ embedding }) => embedding), usage: { tokens: usage?.prompt_tokens } };
}
