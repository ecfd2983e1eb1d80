import type { Services, Wake } from "@/memory/core/context";

/** A runner supplies `wake` itself. */
export type RunnerServices = Omit<Services, "wake">;

export interface Runner {
  kind: "in-process" | "inngest";
  /** Returns at once and never throws. */
  wake(wake: Wake): void;
  isEmbedding?: Services["isEmbedding"];
  /** Told of each request that was served, if it has no timer of its own. Returns at once and never throws. */
  noteRequest?(): void;
  /** Resolves once the runner no longer uses the database. What is unfinished stays due. */
  stop(): Promise<void>;
}
