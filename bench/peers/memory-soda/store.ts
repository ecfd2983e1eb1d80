import type { Sql } from "postgres";
import type { Item } from "../peer";

/** Gives pgvector literals. */
export type Embed = (texts: string[]) => Promise<string[]>;

export const API_KEY = "bench";

export async function createTables(sql: Sql, dimensions: number): Promise<void> {
  await sql.unsafe(`
    create extension if not exists vector;
    create table if not exists projects (id int primary key, settings jsonb);
    create table if not exists api_keys (hash bytea primary key, project_id int);
    create table if not exists facts (
      id serial primary key, dataset text, said_at text, text text,
      entity text, embedding vector(${dimensions}));
    create index if not exists facts_by_entity on facts (dataset, entity, id);
    create table if not exists entities (
      dataset text, name text, type text default 'THING', embedding vector(${dimensions}),
      primary key (dataset, name));
    insert into projects values (1, '{"anchorVectorMin": 0.75}') on conflict do nothing;
    insert into api_keys values (sha256('${API_KEY}'), 1) on conflict do nothing;`);
}

export async function createSearchIndexes(sql: Sql): Promise<void> {
  await sql.unsafe(`
    set maintenance_work_mem = '1GB';
    create index if not exists facts_by_vector on facts using hnsw (embedding vector_cosine_ops);
    create index if not exists facts_by_word on facts using gin (to_tsvector('english', text));
    create index if not exists entities_by_vector on entities using hnsw (embedding vector_cosine_ops);`);
}

export async function storeItems(
  sql: Sql,
  embed: Embed,
  { dataset, items }: { dataset: string; items: Item[] },
): Promise<void> {
  const vectors = await embed(items.map((item) => item.text));
  const facts = items.map(({ saidAt, text }, row) => ({
    dataset,
    said_at: saidAt,
    text,
    entity: properNameIn(text),
    embedding: String(vectors[row]),
  }));
  await sql`insert into facts ${sql(facts)}`;

  const names = [...new Set(facts.flatMap((fact) => fact.entity ?? []))];
  if (names.length === 0) return;
  const nameVectors = await embed(names);
  const entities = names.map((name, row) => ({ dataset, name, embedding: String(nameVectors[row]) }));
  await sql`insert into entities ${sql(entities)} on conflict do nothing`;
}

/** With no model to extract a fact's object, the name after its first article or preposition stands in. */
function properNameIn(text: string): string | null {
  const found = text.match(/\b(?:the|a|an|in|at|to|of|from|by|on) ((?:[A-Z]\w+ ?)+)/);
  return found?.[1]?.trim().toLowerCase() ?? null;
}
