/** What a worker needs to find its model. */
export interface WorkerOptions {
  /** A hub id, or an absolute path. */
  source: string;
  cacheFolder: string;
  hubUrl: string;
  threads: number;
  /** The most input that a language model is sent in one call. */
  inputTokens?: number;
}

export interface Download {
  loadedBytes: number;
  totalBytes: number;
}

/** A worker answers every request in order, even one that was cancelled. `cancel` is for the one under way. */
export type ToWorker<Request> = { kind: "request"; request: Request } | { kind: "cancel" };

export type FromWorker<Answer> =
  | ({ kind: "download" } & Download)
  | { kind: "loaded" }
  | { kind: "answer"; answer: Answer }
  | { kind: "failed"; reason: string };

export interface Embedding {
  vector: Float32Array;
  tokens: number;
}
