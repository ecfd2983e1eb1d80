import type { z } from "zod";
import type { newFact } from "@/contract/fact-writes";
import type { NewMessage } from "@/contract/messages/message";

type SampleFact = z.input<typeof newFact> & { fromDays?: number; untilDays?: number };

export interface Conversation {
  key: string;
  /** Days count from today, so the past is negative. */
  days: number;
  /** Each is what the user said, the reply, and the facts that the user's words state. */
  exchanges: [said: string, reply: string, facts?: SampleFact[]][];
  /** Without one, the conversation still waits for its episode. */
  summary?: string;
}

function one(predicate: string, object: string, objectType: SampleFact["objectType"], fromDays?: number): SampleFact {
  return { predicate, object, objectType, exclusive: true, fromDays };
}

/** An invented user's year, oldest first. */
export const conversations: Conversation[] = [
  {
    key: "first-chat",
    days: -400,
    exchanges: [
      [
        "Hi! I've been living in Ghent for a couple of months, and I work at Norvik as a data engineer.",
        "Welcome! How are you finding Ghent?",
        [one("lives in", "Ghent", "PLACE", -460), one("works at", "Norvik", "ORG")],
      ],
      [
        "Lovely, apart from the parking. I drive a Honda Civic.",
        "At least a Civic fits most spaces.",
        [one("drives", "Honda Civic", "PRODUCT")],
      ],
    ],
    summary:
      "The user introduced themselves: new to Ghent, a data engineer at Norvik, and the driver of a Honda Civic.",
  },
  {
    key: "birthday-dinner",
    days: -290,
    exchanges: [
      [
        "Can you plan a birthday dinner for my sister Ines? Ines lives in Porto and is here for a week.",
        "Gladly. Is there anything that either of you can't eat?",
        [
          { predicate: "has sister", object: "Ines", objectType: "PERSON" },
          { subject: "Ines", ...one("lives in", "Porto", "PLACE") },
        ],
      ],
      [
        "I'm allergic to peanuts. Ines loves ramen.",
        "Then a miso ramen with sesame in place of peanut oil.",
        [
          { predicate: "is allergic to", object: "peanuts", objectType: "FOOD", pinned: true },
          { subject: "Ines", predicate: "loves", object: "ramen", objectType: "FOOD" },
        ],
      ],
    ],
    summary: "The user planned a birthday dinner for their sister Ines, and settled on a miso ramen with no peanuts.",
  },
  {
    key: "change-of-address",
    days: -150,
    exchanges: [
      [
        "I never told you: I moved to Tartu three months ago. Norvik lets me work from there.",
        "That's quite a move. Shall I list who needs your new address?",
        [one("lives in", "Tartu", "PLACE", -240)],
      ],
      [
        "Yes please. I'm taking Estonian lessons until the course ends in four months.",
        "Start with your bank, your insurer and the population register.",
        [{ predicate: "is learning", object: "Estonian", objectType: "SKILL", untilDays: -30 }],
      ],
    ],
    summary: "The user had moved to Tartu three months earlier, asked whom to tell, and was taking Estonian lessons.",
  },
  {
    key: "winter-tyres",
    days: -45,
    exchanges: [
      [
        "My new car is a Model 3, bought a month ago. Which winter tyres suit it?",
        "Look for a low rolling resistance, to keep your range in the cold.",
        [one("drives", "Model 3", "PRODUCT", -75)],
      ],
    ],
    summary: "The user had replaced their car with a Model 3, and asked about winter tyres for it.",
  },
  {
    key: "new-job",
    days: -6,
    exchanges: [
      [
        "Big news: I start at Pellam in two months. Ines works at Pellam too!",
        "Congratulations! Would a draft of your notice help?",
        [one("works at", "Pellam", "ORG", 55), { subject: "Ines", ...one("works at", "Pellam", "ORG") }],
      ],
    ],
    summary: "The user accepted a job at Pellam, where Ines works, to start in two months.",
  },
  {
    key: "weekend-trip",
    days: -0.002,
    exchanges: [["I'd like to drive to Riga this weekend. Where can I charge on the way?", "Valga is about halfway."]],
  },
];

/** Written in this order, so the checklist has two versions to compare. */
export const notes = [
  {
    key: "trips/checklist.md",
    title: "Before a long drive",
    text: "- Charge to 80%.\n- Pack the Type 2 cable.\n- Check the tyres.\n",
  },
  {
    key: "trips/checklist.md",
    tags: ["trips"],
    text: "- Charge to 100% overnight.\n- Pack the Type 2 cable.\n- Check the tyres.\n- Take a passport for Latvia.\n",
  },
  { key: "account", data: { plan: "Family", chargingCard: "Voltway", renews: "each March" } },
];

export const questions = ["What car do I drive?", "Suggest a snack for the drive to Riga.", "Where do I work?"];

const TOWNS = ["Tartu", "Elva", "Otepää", "Valga", "Valmiera", "Cēsis", "Sigulda", "Riga"];
const CHARGERS_PER_TOWN = 60;

function lookUp(town: string, index: number): NewMessage[] {
  const link = { toolCallId: `call-${index}`, toolName: "findChargers" };
  const chargers = Array.from({ length: CHARGERS_PER_TOWN }, (_, number) => ({
    id: `${town}-${number + 1}`,
    address: `${number * 3 + 1} Station Road, ${town}`,
    powerKw: [22, 50, 150][number % 3],
    connectors: ["CCS", "Type 2"],
    isFree: number % 4 !== 0,
  }));
  return [
    { role: "assistant", content: [{ type: "tool-call", ...link, input: { town } }] },
    { role: "tool", content: [{ type: "tool-result", ...link, output: { type: "json", value: chargers } }] },
  ];
}

/** An invented run of an agent, whose tool results are long enough to need references and a checkpoint. */
export const agentRun: NewMessage[] = [
  { role: "system", content: "You plan road trips. Check every town on the route before you answer." },
  { role: "user", content: "Find the fast chargers between Tartu and Riga." },
  ...TOWNS.flatMap(lookUp),
  { role: "assistant", content: "Every town on the route has 150 kW chargers. One stop in Valmiera is enough." },
];
