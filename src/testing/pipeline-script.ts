import type { ExtractedFact } from "@/memory/extraction/extraction-reply";
import type { Purpose } from "@/models/models";
import type { ServedCall } from "./model-server";
import type { ScriptedCall } from "./scripted-models";

export interface PromptMessage {
  /** Only a message that facts may rest on has one. */
  id?: number;
  role: string;
  name?: string;
  time: string;
  text: string;
}

/** The messages that a summary or extraction prompt asks about. */
export function messagesIn(input: string): PromptMessage[] {
  const lines = input.split("\n");
  return lines.slice(lines.indexOf("# MESSAGES") + 1).map((line) => JSON.parse(line));
}

/** A whole item of an extraction reply. */
export function extractedFact(fields: Partial<ExtractedFact>): ExtractedFact {
  const claim = { message: 1, quote: "", subject: "user", predicate: "likes", object: "figs" };
  return {
    ...claim,
    objectType: "NONE",
    oneValue: false,
    state: "holds",
    from: "",
    until: "",
    confidence: 1,
    ...fields,
  };
}

export function purposeOf(call: ScriptedCall | ServedCall): Purpose {
  if ("purpose" in call) return call.purpose;
  const fields = call.schema?.properties ?? {};
  if ("facts" in fields) return "extract";
  return "verdicts" in fields ? "judge" : "summarise";
}

/**
 * Replies for a scripted model or server. A message that holds one of the phrases gives that phrase's fact. The summary
 * repeats all that the model was shown, and the judge finds no pair related.
 */
export function pipelineScript(
  phrases: Record<string, Partial<ExtractedFact>> = {},
): (call: ScriptedCall | ServedCall) => unknown {
  return (call) => {
    const purpose = purposeOf(call);
    if (purpose === "judge") return { verdicts: [] };
    const shown = messagesIn(call.input);
    if (purpose === "summarise") return { summary: shown.map(({ text }) => text).join(" "), keyLearnings: [] };
    const facts = shown.flatMap(({ id, text }) =>
      Object.entries(phrases)
        .filter(([quote]) => id !== undefined && text.includes(quote))
        .map(([quote, fields]) => extractedFact({ message: id, quote, ...fields })),
    );
    return { facts };
  };
}
