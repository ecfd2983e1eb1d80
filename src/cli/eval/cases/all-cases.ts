import type { Case } from "../case";
import { additions } from "./additions";
import { endings } from "./endings";
import { guesses } from "./guesses";
import { hypotheticals } from "./hypotheticals";
import { languages } from "./languages";
import { negation } from "./negation";
import { pastedText } from "./pasted-text";
import { plans } from "./plans";
import { relativeDates } from "./relative-dates";
import { smallTalk } from "./small-talk";
import { thirdParties } from "./third-parties";
import { updates } from "./updates";

export interface ListedCase extends Case {
  kind: string;
  /** Prompts may be tuned on one half. Figures are given for the other. */
  half: "tuning" | "reported";
}

/** A language model wrote these conversations and their labels: they are model-labelled. */
const KINDS: Record<string, Case[]> = {
  updates,
  additions,
  negation,
  endings,
  plans,
  "relative-dates": relativeDates,
  hypotheticals,
  "third-parties": thirdParties,
  "pasted-text": pastedText,
  "assistant-guesses": guesses,
  "small-talk": smallTalk,
  languages,
};

/** The first of every kind, then the second, and so on, so that a run that is cut short is still a fair sample. */
export const allCases: ListedCase[] = Object.entries(KINDS)
  .flatMap(([kind, cases]) => cases.map((item, place) => ({ item, kind, place })))
  .sort((a, b) => a.place - b.place)
  .map(({ item, kind, place }) => ({ ...item, kind, half: place % 2 === 0 ? "tuning" : "reported" }));
