import { eq, sql } from "drizzle-orm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withheld } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { messages, threads } from "@/db/schema/threads";
import { changeDataset } from "@/memory/core/change-dataset";
import { splitMarkdown } from "@/memory/core/text/split-markdown";
import { drainPipeline } from "@/testing/drain-pipeline";
import { scriptedEmbedder } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";
import { rewritePassages } from "./index-passages";

const newApp = setUpTestApp();
const cut = (text) =>
  splitMarkdown(text).map(({ start, end, heading, item }) => [
    item,
    heading && text.slice(heading.start, heading.end),
    text.slice(start, end),
  ]);

async function withThread(contents, options) {
  const app = await newApp(options);
  const { db } = app.services;
  const { threadId } = await app.api.createThread({ dataset: "ada" });
  const sent = contents.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
  const ids = (await app.api.addMessages({ threadId, messages: sent })).messages.map(({ messageId }) => messageId);
  const stored = () =>
    db.select().from(passages).where(eq(passages.threadId, threadId)).orderBy(passages.sequence, passages.start);
  return { ...app, db, threadId, ids, stored };
}

test.each(["<think>They seem poor.</think>", "<thinking>\nHm.\n</thinking>\n", "They seem poor.\n</think>\n\n"])(
  "thinking aloud is not quoted: %j",
  async (thinking) => {
    const { stored } = await withThread(["Which kettle?", `${thinking}Try the Stagg.`, "And tags?", "Use `</think>`."]);
    expect((await stored()).map(({ text }) => text)).toEqual([
      "Which kettle?",
      "Try the Stagg.",
      "And tags?",
      "Use `</think>`.",
    ]);
  },
);

test.each([
  ["a tight list", "1. Wilsons: a tasting menu.\n2. Marmo: pasta.", "2. Marmo: pasta."],
  ["bullets", "- Wilsons: a tasting menu.\n- Marmo: pasta.", "- Marmo: pasta."],
  [
    "nested points",
    "1. **Wilsons**\r\n   - A tasting menu.\r\n2. **Marmo**\r\n   - Pasta.",
    "2. **Marmo**\r\n   - Pasta.",
  ],
  ["bare names", "1. Wilsons\n\nA tasting menu.\n\n2. Marmo\n\nPasta.", "2. Marmo\n\nPasta."],
  ["bold lines", "**1. Wilsons**\n\nA tasting menu.\n\n**2. Marmo**\n\n- Pasta.", "**2. Marmo**\n\n- Pasta."],
  ["headings", "### 1. Wilsons\nA tasting menu.\n### 2. Marmo\nPasta.", "### 2. Marmo\nPasta."],
])("an item of %s keeps its number, its name and its own description", (_, list, second) => {
  expect(cut(`Sure. Two restaurants near you:\n\n${list}`).at(-1)).toEqual([2, "Two restaurants near you:", second]);
});

test("a long item's later pieces stand under its name, and what follows the list is no part of it", () => {
  const pieces = cut(`1. Wilsons.\n2. Marmo. ${"It serves fresh pasta every evening. ".repeat(20)}\n\nEnjoy!`);
  expect(pieces.at(-2).slice(0, 2)).toEqual([2, "2. Marmo."]);
  expect(pieces.at(-1)).toEqual([null, null, "Enjoy!"]);
});

test("the passages of any Markdown hold each of its letters once, in order", () => {
  const marks = ["# ", "1. ", "- ", "  ", "\n", "\r\n", "\n\n", "```", "**", "> ", "| a |", "---", "[a]: b", ":", "😀"];
  const piece = fc.constantFrom(...marks, "word ", "Stop. ", "x".repeat(300));
  const letters = (text) => text.replace(/[^\p{L}\p{N}😀]/gu, "");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
      const text = pieces.join("");
      expect(letters(cut(text).reduce((all, [, , words]) => all + words, ""))).toBe(letters(text));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("the assistant's words cost the embedder nothing", async () => {
  const app = await withThread(["Where can I eat?", "Try Marmo."], { embedder: scriptedEmbedder() });
  await drainPipeline(app.services);
  expect((await app.stored()).map(({ role, embedding }) => [role, embedding !== null])).toEqual([
    ["user", true],
    ["assistant", false],
  ]);
  expect(await app.api.getEmbeddingProgress({ dataset: "ada" })).toMatchObject({ remaining: 0, refused: 0 });
  expect((await app.api.recall({ dataset: "ada", query: "Marmo" })).degraded).toEqual([]);
});

test("with quoteAssistant off, only the user is quoted", async () => {
  const app = await withThread(["Where can I eat?", "Try Marmo."], {
    settings: { semantic: { quoteAssistant: false } },
  });
  expect((await app.stored()).map(({ text }) => text)).toEqual(["Where can I eat?"]);
});

test("withholding a sentence leaves the rest of its passage, and takes it out of headings", async () => {
  const app = await withThread(["I cycle. I smoke. I swim.", "For smokers:\n1. Patches\n2. Gum"]);
  const [before] = await app.stored();
  await app.db.insert(withheld).values([
    { messageId: app.ids[0], start: 9, end: 17 },
    { messageId: app.ids[1], start: 0, end: 12 },
  ]);
  await changeDataset(app.services, before.datasetId, (change) => rewritePassages(change, app.ids));
  const after = await app.stored();
  expect(after.map(({ text }) => text)).toEqual(["I cycle.", "I swim.", "1. Patches", "2. Gum"]);
  expect(after.map(({ heading, recordedAt }) => [heading, recordedAt])).toEqual(
    Array(4).fill([null, before.recordedAt]),
  );
});

test("replies of the first format are quoted in the background, unless they answered what was deleted", async () => {
  const chat = ["Hi", "Hello.", "I have lupus.", "Sorry about your lupus.", "I smoke.", "Do quit.", "Eat?", "Marmo."];
  const app = await withThread([...chat, ...Array(300).fill("More.")]);
  const { db, threadId, ids } = app;
  await db.delete(passages).where(sql`${passages.threadId} = ${threadId} and ${passages.role} = 'assistant'`);
  await db.delete(messages).where(eq(messages.id, ids[2]));
  await db.insert(withheld).values({ messageId: ids[4], start: 0, end: 8 });
  await db.update(threads).set({ unquotedSequence: ids.length }).where(eq(threads.id, threadId));
  await drainPipeline(app.services);
  const replies = (await app.stored()).filter(({ role }) => role === "assistant");
  expect(replies.map(({ text }) => text)).toEqual(["Hello.", "Marmo.", ...Array(150).fill("More.")]);
});
