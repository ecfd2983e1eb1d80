/**
 * What each signal counts for, against the best keyword match's 1. They are few and round, and none knows a data set:
 * `npm run bench:ablation` measures each one.
 */
export const WEIGHTS = {
  keyword: 1,
  /** Of the cosine, from 0 at the edge of the shortlist to 1 for the nearest, so that no model needs a threshold. */
  vector: 1,
  /** The shares of their own match that the messages one and two before pass on: an answer rarely repeats the question. */
  before: [0.5, 0.3],
  after: [0.3, 0.15],
  /** For how well the conversation around a message matches. */
  surroundings: 0.5,
  /** The score of what a named speaker said, or of what was said in a named period, is raised by this share. */
  speaker: 1,
  period: 1,
  /** For a fact about an entity that is near the query. */
  entity: 0.5,
  /** The share of a fact's match that its source gets. */
  factKey: 0.5,
  /** What is left of a quote's score once a fact in the block stands for part of it. */
  restOfSource: 0.5,
};
export type Weights = typeof WEIGHTS;
