/** A linear score plus a few soft thresholds, each on a weighted sum of the signals. It gives log-odds. */
export interface Network {
  bias: number;
  /** By signal. */
  direct: number[];
  units: { bias: number; weights: number[]; output: number }[];
}

/** `npm run fit` makes it. A candidate is scored by `keywords` if it or the query lacks a vector. */
export interface RankingModel {
  signals: string[];
  keywords: Network;
  vectors: Network;
}
