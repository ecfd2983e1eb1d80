import type { ExtractedFact } from "./extraction-reply";
import { renderSections } from "./render-lines";

const TIME = "Friday 2021-10-08 09:30";

type Claim = [predicate: string, object: string, objectType: ExtractedFact["objectType"], text: string];

function fact(id: number, quote: string, claim: Claim, more: Partial<ExtractedFact> = {}): ExtractedFact {
  const [predicate, object, objectType, text] = claim;
  const triple = { subject: "user", subjectType: "NONE", predicate, object, objectType } as const;
  const time = { kind: "state", over: false, from: "", until: "" } as const;
  const labels = { oneValue: false, sensitive: false, profile: false, confidence: 1 };
  return { id, message: 1, quote, ...triple, text, ...time, ...labels, changes: [], ...more };
}

/** The user and the assistant speak in turn. Every object is a made-up name, by which a copy is known. */
const CONVERSATIONS: { known: string[]; turns: string[]; facts: ExtractedFact[] }[] = [
  {
    known: ["1. user | lives in | Holmvik (since 2020-02)", "2. user | plays for | Skarn United (since 2020-02)"],
    turns: ["We moved to Zarnby last month for the sea air, and I also play for the Dravik Rovers. Any good boots?"],
    facts: [
      fact(
        3,
        "We moved to Zarnby last month for the sea air",
        ["lives in", "Zarnby", "PLACE", "The user lives in Zarnby, for the sea air."],
        { from: "2021-09", oneValue: true, profile: true, changes: [{ fact: 1, how: "replaces" }] },
      ),
      fact(4, "I also play for the Dravik Rovers", [
        "plays for",
        "Dravik Rovers",
        "ORG",
        "The user plays for the Dravik Rovers.",
      ]),
    ],
  },
  {
    known: ["1. user | likes | jazz (since 2021-03)"],
    turns: ["Make this friendlier: I run a bakery and I need your order by noon.", "As a baker, you could say:", "Ta."],
    facts: [],
  },
  {
    known: ["1. user | takes | Velmatrin (since 2021-01)"],
    turns: ["I came off the Velmatrin yesterday. If I had the time I'd take up rowing."],
    facts: [
      fact(2, "I came off the Velmatrin yesterday.", ["takes", "Velmatrin", "PRODUCT", "The user takes Velmatrin."], {
        over: true,
        until: "2021-10-07",
        sensitive: true,
        changes: [{ fact: 1, how: "ends" }],
      }),
    ],
  },
];

function renderTurn(text: string, index: number): string {
  const time = index === 0 ? TIME : undefined;
  return JSON.stringify({ id: index + 1, role: index % 2 === 0 ? "user" : "assistant", time, text });
}

export const EXAMPLES = CONVERSATIONS.map(({ known, turns, facts }) => ({
  input: renderSections({ "KNOWN FACTS": known, MESSAGES: turns.map(renderTurn) }),
  reply: JSON.stringify({ facts, otherNames: [] }),
}));

const MADE_UP = ["holmvik", "skarn", "zarnby", "dravik", "velmatrin"];

/** A weak model copies an example, under a quote that is true and has nothing to do with it. */
export function copiesExample(claim: string, message: string): boolean {
  return MADE_UP.some((name) => claim.toLowerCase().includes(name) && !message.toLowerCase().includes(name));
}
