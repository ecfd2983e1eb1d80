import { createHash } from "node:crypto";
import type { LanguageModel } from "ai";

/** What the model does in one step. */
export interface Step {
  thinks: boolean;
  /** How many tools it calls at once. With none, it answers. */
  calls: number;
}

export interface StandIn {
  /** The provider's real AI SDK package, whose requests reach the stand-in. */
  model: Exclude<LanguageModel, string>;
  /** Each request's prompt as the provider sees it: one string for each block or part, with no cache marks. */
  prompts: string[][];
}

/** One provider's API: it checks a request's body against the rules, and answers as the step says. */
export interface Api<Body> {
  /** Throws at a rule that is broken, and gives the prompt's blocks. */
  check(body: Body): unknown[];
  /** `serial` makes the reply's ids unique. */
  reply(body: Body, step: Step, serial: number): object | Response;
}

export const TOOL = "lookUp";

export function rule(holds: unknown, refusal: string): void {
  if (!holds) throw new Error(refusal);
}

export function sameSet(a: unknown[], b: unknown[]): boolean {
  return JSON.stringify(a.toSorted()) === JSON.stringify(b.toSorted());
}

export function callIds({ calls }: Step, prefix: string): string[] {
  return Array.from({ length: calls }, (_, index) => `${prefix}_${index}`);
}

/** A `fetch` that answers a broken rule with a 400, in a body that every provider's package can read. */
export function strictFetch<Body>(api: Api<Body>, nextStep: () => Step): { fetch: typeof fetch; prompts: string[][] } {
  const prompts: string[][] = [];
  async function answer(_url: unknown, init?: RequestInit): Promise<Response> {
    const body = JSON.parse(String(init?.body));
    try {
      prompts.push(api.check(body).map((block) => JSON.stringify(block)));
    } catch (error) {
      const { message } = error as Error;
      const refusal = { message, type: "invalid_request_error", code: 400, status: "INVALID_ARGUMENT" };
      return Response.json({ type: "error", message, error: refusal }, { status: 400 });
    }
    const reply = api.reply(body, nextStep(), prompts.length);
    return reply instanceof Response ? reply : Response.json(reply);
  }
  return { fetch: answer, prompts };
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

/** A prompt of Claude's, block by block. Thinking is given by its signature. */
export type ClaudeBlock = { signature: string } | { signature?: undefined; block: unknown };

/** Covers everything but thinking, and names the thinking just before it. */
export function signatureAfter(prefix: ClaudeBlock[]): string {
  const previous = prefix.findLast((block) => block.signature)?.signature?.split(".")[0] ?? "none";
  return `${digest(prefix.filter((block) => !block.signature))}.${previous}`;
}

/**
 * "What counts as an edit", in platform.claude.com/docs/en/build-with-claude/preserved-thinking, and
 * docs.aws.amazon.com/bedrock/latest/userguide/claude-messages-thinking-block-binding: the system prompt, the tools and
 * the messages before a thinking block must be as they were. Thinking may be removed from the start, but not from the
 * middle, and may not be put back. Cache marks do not count.
 */
export function checkThinking(blocks: ClaudeBlock[]): void {
  for (const [index, { signature }] of blocks.entries()) {
    if (!signature) continue;
    const expected = signatureAfter(blocks.slice(0, index));
    const isFirst = expected.endsWith(".none");
    const isValid = isFirst ? signature.split(".")[0] === expected.split(".")[0] : signature === expected;
    rule(isValid, `The thinking in block ${index} is bound to a different conversation.`);
  }
}
