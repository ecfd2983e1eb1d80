import type { Settings } from "@/contract/settings/settings";

/** The project that a request or a job acts in, and how far it may reach. */
export interface Access {
  projectId: string;
  /** The project's settings, with defaults filled in. */
  settings: Settings;
  readOnly: boolean;
  /** The name of the only dataset that may be reached, or null for all. */
  onlyDataset: string | null;
  /** With `onlyDataset`, the datasets whose notes and written facts may be read too. */
  sharedDatasets: string[];
}

/** A dataset's identity, and its version when it was read. */
export interface DatasetState {
  id: string;
  name: string;
  version: number;
}
