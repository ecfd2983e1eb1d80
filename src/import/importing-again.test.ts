import { describe, expect, it } from "vitest";
import { MemorySoda } from "@/client";
import { dataset, EXPECTED, jsonLines, MESSAGES, setUpImports } from "@/testing/import-app";

const { server } = setUpImports();

describe("importing a file again", () => {
  const chat = (id: string, texts: string[]) => ({ id, messages: texts.map((content) => ({ role: "user", content })) });

  it("brings back no message that was deleted or rewound, nor a deleted thread, even after a merge", async () => {
    const soda = await server();
    await soda.load([chat("a", ["one", "secret", "two", "undone"]), chat("b", ["private"])], { dataset: "visitor" });
    const [first, second] = (await soda.api.exportDataset({ dataset: "visitor" })).threads;
    await soda.api.deleteMessage({ threadId: first.threadId, messageId: first.messages[1].messageId });
    await soda.api.rewind({ threadId: first.threadId, toSequence: 3 });
    await soda.api.deleteThread({ threadId: second.threadId });
    await soda.api.mergeDataset({ dataset: "visitor", into: dataset });

    const report = await soda.load([chat("a", ["one", "secret", "two", "undone", "new"]), chat("b", ["private"])]);
    expect(report).toContain("Left out 3 messages that you deleted or rewound earlier.");
    expect((await soda.exported()).threads).toHaveLength(1);
    const { messages } = await soda.api.listMessages({ threadId: first.threadId });
    expect(messages.map(({ content }) => content)).toEqual(["one", "two", "new"]);
  });

  it("brings back no fact that was deleted or retracted", async () => {
    const soda = await server();
    const memories = ["Smokes", "Has a boat", "Likes figs"].map((memory) => ({ memory }));
    await soda.load(memories);
    const listed = async () => (await soda.api.listFacts({ dataset })).facts;
    const ids = Object.fromEntries((await listed()).map(({ object, factId }) => [object, factId]));
    await soda.api.deleteFact({ dataset, factId: ids.Smokes });
    await soda.api.retractFact({ dataset, factId: ids["Has a boat"] });

    expect(await soda.load([...memories, { memory: "Rows" }])).toContain("Left out 3 facts imported before.");
    expect((await listed()).map(({ object }) => object).sort()).toEqual(["Likes figs", "Rows"]);
  });
});

it("goes on after a break, and stores a repeated or longer file once, with every second yes", async () => {
  const soda = await server();
  const rows = (count) => `role,text\n${"user,yes\nassistant,Sure?\n".repeat(count)}`;
  let requests = 0;
  const breaking = new MemorySoda({
    ...soda,
    maxRetries: 0,
    fetch: async (url, init) => {
      const response = await fetch(url, init);
      return ++requests === 2 ? Promise.reject(new Error("The answer was lost.")) : response;
    },
  });
  await expect(soda.load(rows(1200), {}, breaking)).rejects.toThrow(/No answer/);
  expect(await soda.load(rows(1200))).toMatch(/Imported 400 messages in 1 thread[\s\S]*already had 2,000/);
  expect(await soda.load(rows(1201))).toMatch(/Imported 2 messages/);
  expect((await soda.api.listThreads({})).threads).toMatchObject([{ messageCount: 2402 }]);
});

it("finds the thread of a short file that has grown, and tells apart two that only start alike", async () => {
  const soda = await server();
  await soda.load(MESSAGES.slice(0, 1));
  await soda.load(MESSAGES);
  expect(await soda.transcripts()).toEqual(EXPECTED);
  for (const said of ["Hi", "Hello"]) await soda.load(`role,text\nsystem,Be kind\nuser,${said}\nassistant,Yes?\n`);
  expect(await soda.transcripts()).toHaveLength(3);
});

it("names the line of an id that the thread has for other content", async () => {
  const soda = await server();
  const lines = jsonLines(["Hi", "Hello"].map((content) => ({ id: 1, role: "user", content })));
  await expect(soda.load(lines)).rejects.toThrow(/Line 2: .* same id/);
});
