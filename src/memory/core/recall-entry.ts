import type { LoggedOptions } from "@/contract/inspect/recalls";
import type { Degradation } from "@/contract/recall";
import type { Served } from "@/db/schema/recalls";
import type { DatasetState } from "@/projects/access";

/** One recall, as it waits to be written. */
export interface RecallEntry {
  id: string;
  projectId: string;
  /** As it was when the recall began. Null if only the recall's time is to be kept. */
  dataset: DatasetState | null;
  /** The shared datasets that it read. */
  sharedIds?: string[];
  threadId: string | null;
  /** Null if it holds what a deletion took. */
  query: string | null;
  options: LoggedOptions;
  served: Served;
  degraded: Degradation[];
  tokenCount: number;
  ms: number;
  at: Date;
}

export interface RecallLog {
  /** Returns at once and never throws. An entry replaces an earlier one of the same id. */
  record(entry: RecallEntry): void;
  /** Writes what has been recorded so far. It never throws. */
  flush(): Promise<void>;
}
