import { setTimeout as sleep } from "node:timers/promises";
import { type Inputs, MemorySoda, type NewMessage } from "@/client";
import { limits } from "@/contract/limits";
import { launchServer } from "@/testing/launch-server";
import { startModelServer } from "@/testing/model-server";
import { printTable } from "../harness/table";
import { formatMs, percentile, timed } from "../latency/timing";

const SIZES = [1000, 100_000];
const WARM_UP = 30;
const ROUNDS = 300;
const SUMMARY_MS = 30_000;

/** Passages are indexed as usual. No episode falls due, so that summaries have the slow model to themselves. */
const episodic = { autoEpisodeIntervalMs: null };

const THREADS: Record<string, Inputs["createThread"]> = {
  uncompacted: { settings: { episodic } },
  compacted: { settings: { episodic, compaction: { enabled: true, maxContextWindow: 8000 } } },
};

/** About 150 characters. Every 50th repeats the system prompt, as in an app that resends it. */
function chatMessage(index: number): NewMessage {
  if (index % 50 === 0) return { role: "system", content: "You are a travel agent." };
  const content = `Booking ${100_000 + index} leaves on Friday. Please keep the aisle seat, add one checked bag, and send the receipt to the address that I gave you last time.`;
  return { id: `m${index}`, role: index % 2 === 1 ? "user" : "assistant", content };
}

interface Subject {
  threadId: string;
  next: number;
  loadMs: number;
  samples: { addMessage: number[]; prepare: number[] };
  promptLengths: number[];
}

async function load(client: MemorySoda, options: Inputs["createThread"], size: number): Promise<Subject> {
  const { threadId } = await client.createThread(options);
  const loadMs = await timed(async () => {
    for (let first = 0; first < size; first += limits.batchItems) {
      await client.addMessages(
        threadId,
        Array.from({ length: limits.batchItems }, (_, index) => chatMessage(first + index)),
      );
    }
  });
  return { threadId, next: size, loadMs, samples: { addMessage: [], prepare: [] }, promptLengths: [] };
}

/** The sizes take turns, in alternating order, so that noise falls on both alike. */
async function race(client: MemorySoda, subjects: Subject[]): Promise<void> {
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const subject of round % 2 === 0 ? subjects : subjects.toReversed()) {
      const { threadId, samples, promptLengths } = subject;
      samples.addMessage.push(await timed(() => client.addMessage(threadId, chatMessage(subject.next++))));
      samples.prepare.push(
        await timed(async () => promptLengths.push((await client.prepare(threadId)).messages.length)),
      );
    }
  }
}

function rowsOf(kind: string, subjects: Subject[]): string[][] {
  return (["addMessage", "prepare"] as const).map((call) => {
    const [small = 0, large = 0] = subjects.map(({ samples }) => percentile(samples[call].slice(WARM_UP), 50));
    const slowest = Math.max(...subjects.flatMap(({ samples }) => samples[call]));
    const lengths = subjects.map(({ promptLengths }) => percentile(promptLengths, 50)).join(" and ");
    return [kind, call, formatMs(small), formatMs(large), (large / small).toFixed(2), formatMs(slowest), lengths];
  });
}

/** Times a real server through the client, while every summary takes 30 seconds. */
export async function measureScaling(postgres: string | null): Promise<void> {
  const model = await startModelServer({ reply: () => sleep(SUMMARY_MS, "Notes.", { ref: false }) });
  const server = await launchServer({ postgres, env: model.googleEnv });
  try {
    const client = new MemorySoda({ baseUrl: server.url, apiKey: server.apiKey });
    const rows: string[][] = [];
    for (const [kind, options] of Object.entries(THREADS)) {
      const subjects: Subject[] = [];
      for (const size of SIZES) subjects.push(await load(client, options, size));
      const large = subjects.at(-1) as Subject;
      console.error(
        `Loaded the ${kind} thread at ${Math.round((large.next / large.loadMs) * 1000)} messages a second.`,
      );
      await race(client, subjects);
      rows.push(...rowsOf(kind, subjects));
    }
    printTable(
      `Median ms of ${ROUNDS} calls on ${postgres ? "Postgres" : "the embedded database"}, with ${model.calls.length} summaries of 30 s begun`,
      ["Thread", "Call", "1,000 messages", "100,000", "Ratio", "Slowest call", "Messages in a prompt"],
      rows,
    );
  } finally {
    await server.stop();
    await model.close();
  }
}
