import type { Sql } from "postgres";
import type { Item } from "../peer";
import { API_KEY, type Embed } from "./store";

type Row = Item & { id: number; entity: string | null };

const RANK_FUSION_K = 60;

/** Key, settings and embedding; three searches in parallel; rank fusion; entity types. */
export async function runPlan(
  sql: Sql,
  embed: Embed,
  { dataset, query, maxTokens }: { dataset: string; query: string; maxTokens: number },
): Promise<Row[]> {
  const [key] = await sql`select project_id from api_keys where hash = sha256(${API_KEY}::bytea)`;
  const [[project], vectors] = await Promise.all([
    sql`select settings from projects where id = ${key?.project_id}`,
    embed([query]),
  ]);
  const vector = String(vectors[0]);
  // The plan reads 32 rows a search, which fills 1,000 tokens. A larger budget gets more.
  const limit = Math.ceil(32 * Math.max(1, maxTokens / 1000));
  const facts = sql`
    select id, said_at as "saidAt", text, entity
    from facts where dataset = ${dataset}`;

  async function byEntity(): Promise<Row[]> {
    const named = await sql`
      select name from entities
      where dataset = ${dataset} and name = any(${phrasesIn(query)}::text[])`;
    const nearest = await sql`
      select name, 1 - (embedding <=> ${vector}) as cosine from entities
      where dataset = ${dataset} order by embedding <=> ${vector} limit 3`;
    const near = nearest.filter((entity) => entity.cosine >= project?.settings.anchorVectorMin);
    const names = [...named, ...near].map((entity) => String(entity.name));
    if (names.length === 0) return [];
    return sql<Row[]>`${facts} and entity = any(${names}::text[]) order by id desc limit ${limit}`;
  }

  const words = sql`plainto_tsquery('english', ${query})`;
  const ranked = fuse(
    await Promise.all([
      sql<Row[]>`${facts} order by embedding <=> ${vector} limit ${limit}`,
      sql<Row[]>`${facts} and to_tsvector('english', text) @@ ${words}
        order by ts_rank(to_tsvector('english', text), ${words}) desc limit ${limit}`,
      byEntity(),
    ]),
  );
  const shown = ranked.flatMap((row) => row.entity ?? []);
  await sql`select name, type from entities where dataset = ${dataset} and name = any(${shown}::text[])`;
  return ranked;
}

/** Every run of one to three words. */
function phrasesIn(query: string): string[] {
  const words = query.toLowerCase().match(/\w+/g) ?? [];
  return words.flatMap((_, at) => [1, 2, 3].map((count) => words.slice(at, at + count).join(" ")));
}

function fuse(rankings: Row[][]): Row[] {
  const fused = new Map<number, { row: Row; score: number }>();
  for (const ranking of rankings) {
    for (const [rank, row] of ranking.entries()) {
      const score = (fused.get(row.id)?.score ?? 0) + 1 / (RANK_FUSION_K + rank + 1);
      fused.set(row.id, { row, score });
    }
  }
  return [...fused.values()].sort((a, b) => b.score - a.score).map(({ row }) => row);
}
