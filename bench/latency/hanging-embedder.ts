import { startModelServer } from "@/testing/model-server";
import { wordVector } from "@/testing/scripted-models";
import { buildHaystack } from "../data/haystack";
import { printTable } from "../harness/table";
import { loadCorpus, untilEmbedded } from "../soda/load";
import { startSoda } from "../soda/start";
import type { Run } from "./run";
import { timedRecall } from "./runners";
import { formatMs, formatSpread, timed } from "./timing";

const SIZE = 1000;
const QUERIES = 20;

/** Soda's real Gemini provider, against a local server that answers and then stops answering. */
export async function hangingEmbedder({ bench, material }: Run): Promise<void> {
  let hangs = false;
  const gemini = await startModelServer({
    embed: (texts, size) => (hangs ? new Promise(() => {}) : texts.map((text) => wordVector(text, size))),
  });
  const env = { ...gemini.googleEnv, MODEL: "none", EMBEDDING_MODEL: "google:gemini-embedding-001" };
  const soda = await startSoda({ env, postgresUrl: bench.postgresUrl });
  const corpus = buildHaystack(material, SIZE);
  await loadCorpus(soda.client, corpus, { extract: false });
  await untilEmbedded(soda.client, corpus.name);

  async function measure(label: string, queries: string[]): Promise<string[]> {
    const samples: number[] = [];
    const reasons: string[] = [];
    for (const query of queries) {
      samples.push(await timed(async () => reasons.push(...(await timedRecall(soda, corpus.name, query)).degraded)));
    }
    const counts = [...new Set(reasons)].map((name) => `${name}: ${reasons.filter((each) => each === name).length}`);
    return [label, formatSpread(samples), formatMs(Math.max(...samples)), counts.join(", ") || "none"];
  }

  const answering = await measure("answers", material.queries.slice(0, QUERIES));
  hangs = true;
  const hanging = await measure("hangs", material.queries.slice(QUERIES, 2 * QUERIES));
  await gemini.close();
  await soda.stop();
  printTable(
    `Soda with a scripted Gemini embedder, ${QUERIES} recalls each, in ms.`,
    ["The embedder", "p50 / p95", "Slowest", "degraded"],
    [answering, hanging],
  );
}
