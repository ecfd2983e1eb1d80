export const limits = {
  requestBytes: 4 * 1024 * 1024,
  /** An address and its headers. A query string with the most tags, each URL-encoded at its longest, fits. */
  headBytes: 512 * 1024,
  /** Messages or facts in one request. */
  batchItems: 1000,
  /** Procedure calls in one tRPC batch. */
  batchCalls: 100,
  jsonDepth: 64,
  /** Characters in a name or an id. */
  nameChars: 256,
  /** Characters in a note's key, which is often a file's path. */
  keyChars: 512,
  /** Shared datasets in one recall. */
  sharedDatasets: 20,
} as const;
