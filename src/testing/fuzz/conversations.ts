import { dialects } from "../working/dialects";

const asked = {
  role: "user",
  name: "Ann",
  id: "m1",
  createdAt: "2024-03-10T14:05:00+02:00",
  content: [
    { type: "text", text: "I keep bees." },
    { type: "image", source: { type: "base64", data: "AAAA" } },
  ],
};
const answered = {
  role: "assistant",
  parts: [
    { type: "text", text: "Noted.", cache_control: { type: "ephemeral" } },
    { type: "reasoning", text: "Hm." },
  ],
  tokens: { total: 9 },
};

/** A sound conversation in each dialect, with a tool result that is long enough to set aside. */
export const conversations: object[][] = Object.values(dialects).map(({ calls, results }) => [
  { role: "system", content: "Be brief." },
  asked,
  calls([{ id: "a", input: { q: "hives" } }]),
  ...results([{ id: "a", text: "Three hives. ".repeat(20) }]),
  answered,
]);
