// The least HTTP that Mem0's open-source Memory class needs to be timed like a server.
import { createRequire } from "node:module";
import { join } from "node:path";
import { DIMENSIONS, EMBEDDING_MODEL } from "../../embedder/model";
import { serveJson } from "../../harness/http";
import type { Item } from "../peer";

type Found = { results: { memory: string; metadata: Omit<Item, "text"> }[] };

/** Few items are shorter, so a budget divided by this is enough results to fill it. */
const TOKENS_PER_ITEM = 25;

const { MEM0_FOLDER, DATABASE_URL, EMBEDDER_URL, HNSW } = process.env;
const { Memory } = createRequire(join(String(MEM0_FOLDER), "package.json"))("mem0ai/oss");
const openai = { apiKey: "unused", baseURL: EMBEDDER_URL };
const memory = new Memory({
  disableHistory: true,
  embedder: { provider: "openai", config: { ...openai, model: EMBEDDING_MODEL } },
  // Never called with inference off, but Memory always builds one.
  llm: { provider: "openai", config: openai },
  vectorStore: {
    provider: "pgvector",
    config: {
      connectionString: DATABASE_URL,
      dimension: DIMENSIONS,
      embeddingModelDims: DIMENSIONS,
      hnsw: HNSW === "true",
    },
  },
});

serveJson({
  "/load": async (body: { dataset: string; items: Item[] }) => {
    for (const { text, ...metadata } of body.items) {
      await memory.add(text, { userId: body.dataset, metadata, infer: false });
    }
  },
  "/search": async (body: { dataset: string; query: string; maxTokens: number }) => {
    const found: Found = await memory.search(body.query, {
      filters: { user_id: body.dataset },
      topK: Math.ceil(body.maxTokens / TOKENS_PER_ITEM),
    });
    return found.results.map((result): Item => ({ ...result.metadata, text: result.memory }));
  },
});
