/**
 * What the model knows of a candidate. `rises` marks a signal of which more can never lower a score, so that the fit
 * cannot learn an oddity of its data. None depends on the size of the dataset.
 */
const MEANINGS = {
  // How it matches by itself.
  keyword: "rises", // BM25, with each term weighted by its rarity
  coverage: "rises", // the share of the query's weight that is in the terms that it holds
  rarestTerm: "rises", // how rare, in the language at large, the rarest of those terms is
  phrase: "rises", // it holds terms side by side, as the query does
  vector: "rises", // its cosine, on the embedder's own scale
  messageCoverage: "rises", // coverage by its whole message
  exchangeCoverage: "rises", // coverage by its message and those on each side

  // How that compares with the best match.
  keywordShare: "rises",
  vectorShare: "rises",
  bestOfMessage: "rises",
  bestOfThread: "rises",
  newTerms: "rises", // coverage by the terms that few better matches hold
  firstMention: "rises", // coverage by the terms that no earlier candidate holds
  lastMention: "rises",

  // How well what was said around it matches, as a share of the best match.
  message: "rises",
  passageBefore: "rises", // in the same message
  passageAfter: "rises",
  previous: "rises",
  next: "rises",
  secondPrevious: "rises",
  secondNext: "rises",
  nearby: "rises",
  questionBefore: "rises",
  assistantBefore: "rises",
  assistantAfter: "rises",
  thread: "rises",
  shortThread: "rises", // the same, where the thread is short enough to have one subject
  likeBest: "rises", // its cosine with the best few matches
  anyMatch: "rises", // falls steeply where neither it nor anything around it matches

  // What the query singles out.
  speaker: "rises",
  otherSpeaker: "free",
  period: "rises",
  otherPeriod: "free",
  namesSpeaker: "free", // "Thanks, Ana!" is near any query about Ana
  timeAsked: "rises", // it tells when, and the query asks when
  amountAsked: "rises",
  topicAsked: "rises", // it is about health, say, and so is the query
  assistantAsked: "rises", // it is the assistant's, and the query asks what the assistant said

  // What kind of text it is.
  length: "free",
  opening: "free", // people open a thread with their news
  laterPassage: "free",
  question: "free",
  firstPerson: "free",
  time: "free",
  number: "free",
  change: "free",
  conditionalInstruction: "rises",
  instruction: "rises", // these three count only as far as it matches
  preference: "rises",
  aboutUser: "rises",
  statesNothing: "free",
  assistant: "free",
  namedSpeaker: "free", // people talk with each other otherwise than with an assistant

  // The same for all of a query's candidates.
  bestKeyword: "free",
  bestCoverage: "free",
  bestVector: "free",
  queryWeight: "free",
  personalQuery: "free",
  pastQuery: "free",
  adviceQuery: "free",
} as const;

export type SignalName = keyof typeof MEANINGS;
export const SIGNAL_NAMES = Object.keys(MEANINGS) as SignalName[];
export const RISING: boolean[] = SIGNAL_NAMES.map((name) => MEANINGS[name] === "rises");

/** Each signal's place in a candidate's array. */
export const S = Object.fromEntries(SIGNAL_NAMES.map((name, at) => [name, at])) as Record<SignalName, number>;

// Negative zero makes it an array of floats from the start, so that no copy has to be converted.
const ZEROS = SIGNAL_NAMES.map(() => -0);

export function noSignals(): number[] {
  return ZEROS.slice();
}
