import type { TextKind } from "../models";

type Prefixes = Record<TextKind, string>;

const FAMILIES: [RegExp, Prefixes][] = [
  [/gemini-embedding-2|embeddinggemma/i, { query: "task: search result | query: ", document: "title: none | text: " }],
  [/nomic-embed/i, { query: "search_query: ", document: "search_document: " }],
  [/\be5-(small|base|large)/i, { query: "query: ", document: "passage: " }],
];

/** What a model was trained to see before a query and before a document, if anything. */
export function prefixesFor(modelId: string): Prefixes | undefined {
  return FAMILIES.find(([family]) => family.test(modelId))?.[1];
}
