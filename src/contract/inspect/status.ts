export interface ModelState {
  name: string;
  state: "ready" | "loading" | "failed";
  reason?: string;
}

/** What a server runs on. */
export interface ServerStatus {
  database: "postgres" | "embedded";
  runner: string;
  language: ModelState | null;
  embedder: ModelState | null;
}
