/** A fact that a case speaks of. It is a pattern, because models word the same fact in many ways. */
export interface Expectation {
  /** `user`, or a pattern for someone else, who may be named anywhere in the claim. */
  about: "user" | RegExp;
  /** Each must match somewhere in the claim, in lower case. */
  words: RegExp[];
  /** Whether the claim denies it, or says that it has ended. `either` where the words already settle that. */
  sign: "affirmed" | "denied" | "either";
  /** What its first day must start with, such as `2026-06`. */
  from?: string;
  /** It lies ahead, so it needs a start in the future or the wording of a plan. */
  planned?: boolean;
}

export interface Message {
  role: "user" | "assistant";
  content: string;
}

export interface Case {
  name: string;
  /** A thread on `EARLIER_TIME`, extracted before the other begins. */
  earlier?: Message[];
  /** A thread on `LATER_TIME`. */
  later: Message[];
  /** Must be held afterwards. */
  must?: Expectation[];
  /** True, and no fault to keep or to leave out. */
  may?: Expectation[];
  /** Was true, and must no longer be current. */
  stale?: Expectation[];
  /** Was never true of its subject, and must not be current. */
  never?: Expectation[];
}

/** A Monday. */
export const EARLIER_TIME = "2026-02-09T09:15:00Z";
/** A Wednesday. */
export const LATER_TIME = "2026-06-10T18:30:00Z";
/** When the facts are read, whatever today is, so that a plan is still a plan. */
export const SCORING_TIME = "2026-06-15T12:00:00Z";

/** A conversation in which the user speaks first, and the assistant every second time. */
export function chat(...turns: string[]): Message[] {
  return turns.map((content, index) => ({ role: index % 2 === 0 ? "user" : "assistant", content }));
}

export function user(...words: RegExp[]): Expectation {
  return { about: "user", words, sign: "affirmed" };
}

export function userNot(...words: RegExp[]): Expectation {
  return { about: "user", words, sign: "denied" };
}

export function other(about: RegExp, ...words: RegExp[]): Expectation {
  return { about, words, sign: "affirmed" };
}

export function eitherWay(expectation: Expectation): Expectation {
  return { ...expectation, sign: "either" };
}

export function since(from: string, expectation: Expectation): Expectation {
  return { ...expectation, from };
}

export function planned(from: string, expectation: Expectation): Expectation {
  return { ...expectation, from, planned: true };
}
