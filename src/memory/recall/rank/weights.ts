/**
 * What each signal counts for, against the best keyword match's 1. They are few and round, and none knows a data set.
 * `npm run bench:ablation` measures them.
 */
export const WEIGHTS = {
  keyword: 1,
  /** For a word that starts as the query's does, such as "photography" for "photo". */
  relatives: 0.5,
  vector: 1,
  /** Facts share a subject and a form, so their vectors tell them apart less well. */
  factVector: 0.5,
  /** Taken from the vector's share where the words are few, or say a named speaker's name: "Thanks, Ana!" is near any query about Ana. */
  smallTalk: 0.3,
  /** The share of a match that goes to the next message, since an answer rarely repeats the question. */
  neighbours: 0.35,
  /** For how well the whole thread matches. */
  thread: 0.5,
  /** For a fact about an entity that is near the query. */
  entity: 0.5,
  /** The share of a fact's match that goes to its source. */
  factKey: 0.5,

  // These change a score by a share of itself.
  speaker: 1,
  period: 2,
  /** People open a thread with their news. It fades as 1 / the message's sequence number. */
  opening: 0.5,
  /** What ends in a question tells less than it asks. */
  question: -0.2,

  /** What is left of a quote's score once a fact stands for part of it. */
  restOfSource: 0.25,
  /** Whether a statement is kept only with the later ones that may update it. */
  updates: true,
};
export type Weights = typeof WEIGHTS;
