import type { MemorySoda } from "@/client";
import { startModelServer } from "@/testing/model-server";
import type { Corpus } from "../data/corpus";
import type { Bench } from "../harness/options";
import type { Contents } from "../peers/prepare";
import { loadCorpus, untilEmbedded } from "../soda/load";
import { replayObservations } from "../soda/replay";
import { type SodaEnv, startSoda } from "../soda/start";
import type { Subject } from "./score";

/** Starts a server on a new database, and loads it. Facts reach it only through its pipeline. */
export async function askSoda(bench: Bench, embedder: SodaEnv, contents: Contents): Promise<Subject> {
  const { corpora, facts } = contents;
  const model = facts ? await startModelServer({ reply: replayObservations(corpora) }) : null;
  const env = {
    ...embedder,
    ...(model && { ...model.openaiEnv, MODEL: "openai:replay", MODEL_INPUT_TOKENS: "32000" }),
  };
  const { client, stop } = await startSoda({ env, postgresUrl: bench.postgresUrl });

  for (const corpus of corpora) await loadCorpus(client, corpus, { extract: facts });
  for (const corpus of corpora) await untilEmbedded(client, corpus.name);
  if (model) await reportPipeline(client, corpora, model.calls.length);

  return {
    ask: async (corpus, query, budget) => {
      const maxTokens = Number.isFinite(budget) ? budget : undefined;
      const recalled = await client.recall({ dataset: corpus.name, query, maxTokens });
      const lacking = recalled.degraded.filter((reason) => reason !== "no_embedder");
      if (lacking.length > 0) console.error(`A recall was degraded, and is scored as it came: ${lacking}.`);
      return recalled.context;
    },
    stop: async () => {
      await stop();
      await model?.close();
    },
  };
}

async function reportPipeline(client: MemorySoda, corpora: Corpus[], calls: number): Promise<void> {
  let episodes = 0;
  let facts = 0;
  for (const { name } of corpora) {
    episodes += (await client.listEpisodes(name)).total;
    facts += (await client.listFacts(name)).total;
  }
  const observations = corpora.flatMap((corpus) => corpus.conversations).flatMap((each) => each.observations);
  console.log(
    `Replayed ${observations.length} observations through the pipeline: ${facts} facts, ${episodes} episodes, ` +
      `${(calls / episodes).toFixed(2)} model calls per episode.`,
  );
}
