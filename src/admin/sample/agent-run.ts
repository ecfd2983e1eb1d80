import type { NewMessage } from "@/contract/messages/message";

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
