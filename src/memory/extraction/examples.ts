import type { ExtractedFact } from "./extraction-reply";
import { renderSections } from "./render-lines";

const TIME = "Friday 2021-10-08 09:30";

type Triple = [subject: string, predicate: string, object: string, objectType: ExtractedFact["objectType"]];

function fact(quote: string, claim: Triple, more: Partial<ExtractedFact> = {}): ExtractedFact {
  const [subject, predicate, object, objectType] = claim;
  const usual = { oneValue: false, state: "holds", from: "", until: "", confidence: 1 } as const;
  return { message: 1, quote, subject, predicate, object, objectType, ...usual, ...more };
}

/** The user and the assistant speak in turn. Every object is a made-up name, by which a copy is known. */
const CONVERSATIONS: { turns: string[]; facts: ExtractedFact[] }[] = [
  {
    turns: ["We moved to Zarnby, and I play for the Dravik Rovers. Which boots are good in rain?"],
    facts: [
      fact("We moved to Zarnby", ["user", "lives in", "Zarnby", "PLACE"], { oneValue: true, state: "replaces" }),
      fact("I play for the Dravik Rovers", ["user", "plays for", "Dravik Rovers", "ORG"]),
    ],
  },
  { turns: ["Make this friendlier: I run a bakery and I need your order by noon."], facts: [] },
  {
    turns: ["I stopped taking Velmatrin yesterday."],
    facts: [
      fact("I stopped taking Velmatrin yesterday.", ["user", "takes", "Velmatrin", "PRODUCT"], {
        state: "over",
        until: "2021-10-07",
      }),
    ],
  },
  {
    turns: ["My brother Osk works at Tolvera."],
    facts: [fact("My brother Osk works at Tolvera.", ["Osk", "works at", "Tolvera", "ORG"], { oneValue: true })],
  },
  {
    turns: ["Hello! How do I fix a squeaky door?", "As a carpenter, you'll know to oil it.", "Thanks. Which oil?"],
    facts: [],
  },
  {
    turns: ["I don't use Quibbit. If I had the time I'd write my own app."],
    facts: [fact("I don't use Quibbit.", ["user", "does not use", "Quibbit", "PRODUCT"])],
  },
];

function renderTurn(text: string, index: number): string {
  const speaker = index % 2 === 0 ? { id: index + 1, role: "user" } : { role: "assistant" };
  return JSON.stringify({ ...speaker, time: TIME, text });
}

export const EXAMPLES = CONVERSATIONS.map(({ turns, facts }) => ({
  input: renderSections({ MESSAGES: turns.map(renderTurn) }),
  reply: JSON.stringify({ facts }),
}));

const MADE_UP = CONVERSATIONS.flatMap(({ facts }) => facts.map(({ object }) => object.toLowerCase()));

/** A weak model copies an example, under a quote that is true and has nothing to do with it. */
export function copiesExample({ subject, predicate, object }: ExtractedFact, message: string): boolean {
  const claim = `${subject} ${predicate} ${object}`.toLowerCase();
  return MADE_UP.some((name) => claim.includes(name) && !message.toLowerCase().includes(name));
}
