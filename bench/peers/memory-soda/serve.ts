import postgres from "postgres";
import { DIMENSIONS } from "../../embedder/model";
import { postJson, serveJson } from "../../harness/http";
import { runPlan } from "./plan";
import { createTables, storeItems } from "./store";

const dimensions = Number(process.env.COLUMN_DIMENSIONS);
const padding = ",0".repeat(dimensions - DIMENSIONS);
const sql = postgres(String(process.env.DATABASE_URL), { onnotice: () => {} });

async function embed(input: string[]): Promise<string[]> {
  const url = `${process.env.EMBEDDER_URL}/embeddings`;
  const { data } = await postJson<{ data: { embedding: number[] }[] }>(url, { input });
  return data.map(({ embedding }) => `[${embedding}${padding}]`);
}

await createTables(sql, dimensions);
serveJson({
  "/load": (body) => storeItems(sql, embed, body),
  "/search": (body) => runPlan(sql, embed, body),
});
