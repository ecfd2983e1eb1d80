import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { callIds, rule, type StandIn, type Step, sameSet, strictFetch, TOOL } from "./stand-in";

interface Part {
  text?: string;
  thoughtSignature?: string;
  functionCall?: { name: string };
  functionResponse?: { name: string };
}

interface Body {
  systemInstruction?: unknown;
  contents: { role: string; parts: Part[] }[];
}

const SIGNATURE = "c2lnbmVk";

function check({ systemInstruction, contents }: Body): unknown[] {
  rule(contents[0]?.role === "user" && contents.at(-1)?.role === "user", "A request starts and ends with the user.");
  const turnStart = contents.findLastIndex(({ role, parts }) => role === "user" && !parts[0]?.functionResponse);
  for (const [index, { parts }] of contents.entries()) {
    const before = contents[index - 1];
    rule(parts.length > 0, `contents[${index}].parts must not be empty.`);
    // ai.google.dev/gemini-api/docs/function-calling, and the API's own refusals: a call follows a user turn or a
    // response, and the next turn has one response for each call.
    const called = before?.parts.flatMap(({ functionCall }) => functionCall?.name ?? []) ?? [];
    const answered = parts.flatMap(({ functionResponse }) => functionResponse?.name ?? []);
    rule(sameSet(called, answered), `contents[${index}] does not answer exactly the calls before it.`);
    const call = parts.find((part) => part.functionCall);
    if (!call) continue;
    rule(before?.role === "user", `The call in contents[${index}] follows no user turn.`);
    // ai.google.dev/gemini-api/docs/thought-signatures: in the current turn, each step's first call has its signature.
    rule(index < turnStart || call.thoughtSignature === SIGNATURE, `contents[${index}] lacks its thought signature.`);
  }
  return [systemInstruction, ...contents.flatMap(({ role, parts }) => parts.map((part) => [role, part]))];
}

function reply(_body: Body, step: Step, serial: number): object {
  const parts = [
    ...(step.thinks ? [{ text: "Hm.", thought: true }] : []),
    ...callIds(step, `call_${serial}`).map((id, index) => ({
      functionCall: { name: TOOL, args: { id } },
      thoughtSignature: index === 0 ? SIGNATURE : undefined,
    })),
    ...(step.calls ? [] : [{ text: `Answer ${serial}.` }]),
  ];
  return { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] };
}

export function gemini(nextStep: () => Step): StandIn {
  const { fetch, prompts } = strictFetch({ check, reply }, nextStep);
  return { model: createGoogleGenerativeAI({ apiKey: "key", fetch })("gemini-3.5-flash-lite"), prompts };
}
