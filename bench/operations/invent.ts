import type { ServedCall } from "@/testing/model-server";
import { extractedFact, messagesIn, purposeOf } from "@/testing/pipeline-script";
import { randomNumbers, sentence } from "../import/chat-file";

export const CHAT_LINE = "Say hello.";
/** The model answers a prompt that holds it with junk. */
export const FAILING_LINE = "This will not be understood.";
const VERBS = ["likes", "owns", "has read", "has visited", "collects", "avoids", "recommends"];

let random = randomNumbers();
let made = 0;

export function seedText(seed: number): void {
  random = randomNumbers(seed);
}

/** A name that nothing else has. */
export const newName = (kind: string): string => `${kind}${++made}`;
export const newLine = (): string => sentence(random);
export const newQuery = (): string => newLine().slice(0, 60);

export function several<T>(count: number, make: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

/** A short Markdown page. */
export const newPage = (): string => `# ${newQuery()}\n\n${several(3, newLine).join("\n\n")}\n`;

export function newMessages(count: number): { role: string; content: string }[] {
  return several(count, (n) => ({ role: n % 2 === 0 ? "user" : "assistant", content: newLine() }));
}

/** Most are the user's, one in five names an entity, and one in ten is someone's home. */
export function newFacts(count: number): object[] {
  return several(count, (n) => {
    const object = `${newLine().split(" ")[1]} ${newName("item")}`;
    if (n % 10 === 9) return { subject: newName("Person"), predicate: "lives in", object, exclusive: true };
    return { predicate: VERBS[random(VERBS.length)], object, objectType: n % 5 === 0 ? "THING" : null };
  });
}

/** Stands in for a language model at no cost, so that only Soda's own work is timed. Each episode gives one fact. */
export function scriptedReply(call: ServedCall): unknown {
  if (call.input === CHAT_LINE) {
    const chunk = { choices: [{ index: 0, delta: { content: "Hello." }, finish_reason: "stop" }] };
    const headers = { "content-type": "text/event-stream" };
    return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, { headers });
  }
  if (!call.schema || call.input.includes(FAILING_LINE)) return newLine();
  if (purposeOf(call) === "judge") return { verdicts: [] };
  if (purposeOf(call) === "summarise") return { summary: newLine(), keyLearnings: [] };
  const cited = messagesIn(call.input).find(({ id }) => id !== undefined);
  const object = cited?.text.split(" ").slice(1, 4).join(" ");
  return {
    facts: cited ? [extractedFact({ message: cited.id, quote: cited.text, predicate: "mentions", object })] : [],
  };
}
