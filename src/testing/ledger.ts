import { visibleScopes } from "@/contract/scope";
import type { TestApp } from "./test-app";

/** Where something was written. Two projects have datasets of the same names. */
export interface Home {
  app: TestApp;
  dataset: string;
}

/** One thing that was written, known by words that nothing else holds. */
export interface Secret extends Home {
  scope: string;
  /** The first is as it was written, and the others came by edits. */
  words: string[];
  threadId?: string;
  messageId?: string;
  sequence?: number;
  /** `kept`: untouched, so it must be recalled. `deleted`: must be nowhere. `changed`: may be either. */
  state: "kept" | "changed" | "deleted";
  /** Another entity was merged into its own, so its word may live on in the other's facts. */
  shared?: boolean;
}

export const SCOPES = ["", "support", "support/run-7", "sales"];

const WORD = /zq[a-z]{3}x/g;

export function wordsIn(value: unknown): Set<string> {
  return new Set(JSON.stringify(value).match(WORD));
}

export function nthWord(n: number): string {
  const letters = [676, 26, 1].map((unit) => String.fromCharCode(97 + (Math.floor(n / unit) % 26)));
  return `zq${letters.join("")}x`;
}

/** Every long-term read that takes a scope. */
async function readsIn({ app: { api }, dataset }: Home, scope: string, asOf?: string): Promise<unknown[]> {
  const within = { dataset, scope: scope || undefined };
  const include = ["raw", "episodes", "history"] as ("raw" | "episodes" | "history")[];
  return Promise.all([
    api.recall({ ...within, asOf, include, maxTokens: 50_000 }),
    api.recall({ ...within, asOf, include, maxTokens: 50_000, query: "What do I keep, and where do I live?" }),
    // A list or a search with no scope shows them all.
    scope ? api.searchEpisodes({ ...within, q: "keep live", limit: 20 }) : null,
    scope ? api.listFacts({ ...within, asOf, includeInvalidated: true, limit: 200 }) : null,
  ]);
}

/** The long-term reads of a whole dataset. Its transcripts are not among them. */
async function readsOf({ app: { api }, dataset }: Home, asOf?: string): Promise<unknown[]> {
  const { threads: _transcripts, ...exported } = await api.exportDataset({ dataset });
  const listed = await api.listFacts({ dataset, asOf, includeInvalidated: true, limit: 200 });
  return Promise.all([
    exported,
    listed,
    api.listEntities({ dataset }),
    api.getProfile({ dataset }),
    api.browseEntities({ dataset, limit: 200 }),
    api.searchEpisodes({ dataset, q: "keep live", limit: 20 }),
    api.listEpisodes({ dataset, status: "all", limit: 100 }),
    api.recall({ dataset, asOf, query: "keep live", include: ["trace"] }),
    ...listed.facts.map(({ factId }) => api.getFactHistory({ dataset, factId })),
  ]);
}

/** What a dataset shows that it must not, and what it has lost. */
export async function breachesIn(home: Home, secrets: Secret[], asOf?: string): Promise<string[]> {
  const own = secrets.filter(({ app, dataset }) => app === home.app && dataset === home.dataset);
  const breaches: string[] = [];
  function check(seen: Set<string>, scopes: string[], reader: string): void {
    for (const word of seen) {
      const secret = own.find(({ words }) => words.includes(word));
      if (!secret) breaches.push(`${word} of another dataset is shown ${reader}`);
      else if (secret.state === "deleted") breaches.push(`${word} was deleted, and is shown ${reader}`);
      else if (!scopes.includes(secret.scope)) breaches.push(`${word} of scope ${secret.scope} is shown ${reader}`);
    }
  }
  check(wordsIn(await readsOf(home, asOf)), SCOPES, `in a list, as of ${asOf}`);
  for (const scope of SCOPES) {
    const seen = wordsIn(await readsIn(home, scope, asOf));
    check(seen, visibleScopes(scope), `in scope "${scope}", as of ${asOf}`);
    const kept = own.filter((secret) => !asOf && secret.state === "kept" && secret.scope === scope);
    for (const { words } of kept) if (!seen.has(words[0] ?? "")) breaches.push(`${words[0]} is lost`);
  }
  return breaches;
}
