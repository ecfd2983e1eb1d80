import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { MemorySoda } from "@/client";
import { groupBy } from "@/contract/group-by";
import { MINUTE_MS } from "@/contract/time";
import { countTokens } from "@/models/tokens";
import { launchServer } from "@/testing/launch-server";
import { startModelServer } from "@/testing/model-server";
import { wordVector } from "@/testing/scripted-models";
import { loadBeam } from "../data/load-beam";
import { everydayScript } from "../harness/everyday-script";
import { endOnExit, exitOnSignals } from "../harness/exit";
import { forward, KEYS, startInngest, startProxy, syncApp } from "../harness/inngest";
import { COMMON_FLAGS, countOf, oneOf, required } from "../harness/options";
import { freePort } from "../harness/service";
import { printTable } from "../harness/table";

const { values: flags } = parseArgs({
  options: {
    data: COMMON_FLAGS.data,
    postgres: COMMON_FLAGS.postgres,
    inngest: { type: "string" },
    only: { type: "string", default: "conversation" },
    minutes: { type: "string", default: "60" },
    "quiet-seconds": { type: "string" },
  },
});

const TURNS = 20;
/** Both are longer than the debounce, so that no two writes share a run. */
const REPLY_MS = 4000;
const TYPING_MS = 8000;

/** One request from Inngest to Soda. */
interface Call {
  fn: string;
  runId: string;
  /** The steps that it ran or began to wait for. Inngest counts each step, and each run, as an execution. */
  steps: number;
}

exitOnSignals();
const part = oneOf("only", flags.only, ["idle", "conversation"]);
const inngest = await startInngest(required("inngest", flags.inngest));
const embedded: string[] = [];
const model = await startModelServer({
  reply: everydayScript,
  embed(texts, size) {
    embedded.push(...texts);
    return texts.map((text) => wordVector(text, size));
  },
});
const port = await freePort();
const calls: Call[] = [];
const proxy = await startProxy(async (incoming, body) => {
  const reply = await forward(`http://127.0.0.1:${port}`, incoming, body);
  const fn = new URLSearchParams(incoming.url?.split("?")[1]).get("fnId");
  if (!fn) return reply;
  const answer = await buffer(reply);
  const steps = reply.statusCode === 206 ? JSON.parse(String(answer)).length : 0;
  calls.push({ fn, runId: JSON.parse(String(body)).ctx.run_id, steps });
  return Object.assign(Readable.from(answer), { statusCode: reply.statusCode, headers: reply.headers });
});
const urls = { INNGEST_BASE_URL: inngest.url, INNGEST_SERVE_ORIGIN: proxy.url };
const soda = await launchServer({
  postgres: required("postgres", flags.postgres),
  env: { ...KEYS, ...urls, ...model.googleEnv, EMBEDDING_MODEL: "", PORT: String(port) },
});
endOnExit(() => soda.kill("SIGKILL"), soda.exited);
await syncApp(proxy.url);

async function converse(): Promise<void> {
  const turns = loadBeam(flags.data)[0]?.conversations.flatMap((chat) => chat.turns) ?? [];
  const said = turns.slice(0, 2 * TURNS);
  const memory = new MemorySoda({ baseUrl: soda.url, apiKey: soda.apiKey });
  const quiet = flags["quiet-seconds"];
  const settings = quiet ? { episodic: { autoEpisodeIntervalMs: countOf("quiet-seconds", quiet) * 1000 } } : undefined;
  const { threadId } = await memory.createThread({ dataset: "user", settings });
  for (const { role, text: content } of said) {
    if (role === "user") await memory.turn({ threadId, messages: [{ role, content }] });
    else await memory.addMessage(threadId, { role: "assistant", content });
    await sleep(role === "user" ? REPLY_MS : TYPING_MS);
  }
  // Asking Soda would set off its sweep, so this waits for the model's calls to begin, and for Inngest's to end.
  while (model.calls.length === 0) await sleep(1000);
  for (let seen = 0; seen < calls.length; await sleep(15_000)) seen = calls.length;

  const sum = (texts: string[]): string => String(texts.reduce((total, text) => total + countTokens(text), 0));
  const prompts = model.calls.map((call) => `${call.instructions}${call.input}${JSON.stringify(call.schema ?? "")}`);
  printTable(
    "Tokens",
    ["What", "Count", "Tokens"],
    [
      ["The conversation's messages", String(said.length), sum(said.map(({ text }) => text))],
      ["Prompts to the language model", String(prompts.length), sum(prompts)],
      ["Texts to the embedder", String(embedded.length), sum(embedded)],
    ],
  );
}

if (part === "idle") await sleep(countOf("minutes", flags.minutes) * MINUTE_MS);
else await converse();

const rows = [...groupBy(calls, ({ fn }) => fn), ["All", calls] as const].map(([fn, own]) => {
  const runs = new Set(own.map(({ runId }) => runId)).size;
  const steps = own.reduce((total, call) => total + call.steps, 0);
  return [fn, ...[runs, steps, runs + steps, own.length].map(String)];
});
printTable("Inngest", ["Function", "Runs", "Steps", "Executions", "Requests to Soda"], rows);
proxy.close();
await Promise.all([inngest.close(), soda.stop(), model.close()]);
