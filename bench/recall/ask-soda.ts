import type { MemorySoda, Recall } from "@/client";
import { startModelServer } from "@/testing/model-server";
import type { Corpus } from "../data/corpus";
import type { Citation } from "../data/evidence-recall";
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

  const turnIds = new Map<string, string>();
  for (const corpus of corpora) {
    for (const [messageId, turnId] of await loadCorpus(client, corpus, { extract: facts }))
      turnIds.set(messageId, turnId);
  }
  for (const corpus of corpora) await untilEmbedded(client, corpus.name);
  if (model) await reportPipeline(client, corpora, model.calls.length);

  return {
    ask: async (corpus, query, budget) => {
      const maxTokens = Number.isFinite(budget) ? budget : undefined;
      const recalled = await client.recall({ dataset: corpus.name, query, maxTokens, include: ["raw"] });
      const lacking = recalled.degraded.filter((reason) => reason !== "no_embedder");
      if (lacking.length > 0) console.error(`A recall was degraded, and is scored as it came: ${lacking}.`);
      return { context: recalled.context, citations: citationsOf(recalled, turnIds) };
    },
    stop: async () => {
      await stop();
      await model?.close();
    },
  };
}

function citationsOf({ quotes, facts }: Recall, turnIds: Map<string, string>): Citation[] {
  const turnOf = (messageId = ""): string => turnIds.get(messageId) ?? "";
  return [
    ...(quotes ?? []).map(({ messageId, text }): Citation => ({ kind: "quote", turnId: turnOf(messageId), text })),
    ...(facts ?? []).map(({ sources, predicate, object }): Citation => {
      return { kind: "fact", turnId: turnOf(sources[0]?.messageId), text: `${predicate} ${object}` };
    }),
  ];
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
