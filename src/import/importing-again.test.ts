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

async function conversations({ api, exported }) {
  const all = (await exported()).threads.map(({ threadId }) => api.listMessages({ threadId }));
  return (await Promise.all(all)).map(({ messages }) => messages.map(({ content }) => content).join(" ")).sort();
}

async function deleteSaid({ api, exported }, text) {
  const { threadId, messageId } = (await exported()).threads
    .flatMap(({ messages }) => messages)
    .find(({ content }) => content === text);
  await api.deleteMessage({ threadId, messageId });
}

const talk = (text: string) =>
  text.split(" ").map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));

it.each([
  ["a time zone", { dateOrder: "dmy", timezone: "Asia/Kolkata" }],
  ["the other order of dates", { dateOrder: "mdy", thread: "log" }],
  ["other roles", { dateOrder: "dmy", role: ["bot=tool"] }],
])("doubles nothing and brings nothing back when a CSV is imported again with %s", async (_, options) => {
  const soda = await server();
  const csv = "role,text,time\nuser,a,01/02/2024 10:00\nbot,b,01/02/2024 10:01\nuser,secret,01/02/2024 10:02\n";
  await soda.load(csv, { dateOrder: "dmy", thread: options.thread });
  await deleteSaid(soda, "secret");
  expect(String(await soda.load(csv, { dateOrder: "dmy", thread: options.thread }))).not.toMatch(/another time/);
  const report = await soda.load(`${csv}user,c,01/02/2024 10:03\n`, options);
  expect(String(report)).toMatch(/[12] messages? with another time or role.*forget the dataset/);
  expect(await conversations(soda)).toEqual(["a b c"]);
});

it("finds conversations with no id again when they have grown, and keeps apart two that open alike", async () => {
  const soda = await server();
  await soda.load(["Hi Hello secret x", "Hi Hello y z", "Alone"].map((text) => ({ messages: talk(text) })));
  await deleteSaid(soda, "secret");
  await soda.load(
    ["Hi Hello secret x more", "Hi Hello y z", "Alone answered"].map((text) => ({ messages: talk(text) })),
  );
  expect(await conversations(soda)).toEqual(["Alone answered", "Hi Hello x more", "Hi Hello y z"]);
});

it.each([false, true])("keeps apart two files that use one thread id, with ids on messages: %s", async (withIds) => {
  const soda = await server();
  const file = (text) => talk(text).map((message, id) => ({ ...message, thread: 1, ...(withIds && { id }) }));
  for (const text of ["Hi a b c", "Hi x y z", "Hi a b c d", "Hi x y z w"]) await soda.load(file(text));
  expect(await conversations(soda)).toEqual(["Hi a b c d", "Hi x y z w"]);
  await soda.api.deleteThread({ threadId: (await soda.api.listThreads({ key: "1" })).threads[0].threadId });
  for (const text of ["Hi x y z w", "Hi a b c d"]) await soda.load(file(text));
  expect(await conversations(soda)).toEqual(["Hi x y z w"]);
});

it("takes a later ChatGPT export's edit in place of the old branch, and an older export does not undo it", async () => {
  const soda = await server();
  const parents = { Hi: null, Hello: "Hi", Paris: "Hello", Nice: "Paris", Ghent: "Hello", Good: "Ghent" };
  function exportOf(count, current_node) {
    const nodes = Object.entries(parents)
      .slice(0, count)
      .map(([id, parent], index) => {
        const content = { content_type: "text", parts: [id] };
        return [id, { parent, message: { id, author: { role: index % 2 ? "assistant" : "user" }, content } }];
      });
    return [{ conversation_id: "c1", create_time: 1710079000, current_node, mapping: Object.fromEntries(nodes) }];
  }
  for (const file of [exportOf(4, "Nice"), exportOf(6, "Good"), exportOf(4, "Nice")]) await soda.load(file);
  expect(await conversations(soda)).toEqual(["Hi Hello Ghent Good"]);
  expect((await soda.api.recall({ dataset, query: "Paris" })).context).not.toContain("Paris");
});

it("takes a mended row in place of the old one", async () => {
  const soda = await server();
  for (const text of ["a b c Pariss", "a b c Paris d"]) await soda.load(talk(text));
  expect(await conversations(soda)).toEqual(["a b c Paris d"]);
});

it.each([
  ["reworded", "I keep hens at home", false],
  ["rewritten", "My cat is ill", true],
])("takes a %s row with no id out of memory only if it is surely an edit", async (_, edited, isRemembered) => {
  const soda = await server();
  for (const text of ["I keep bees at home", edited])
    await soda.load(`role,text\nuser,Hi\nassistant,Hello\nuser,${text}\nassistant,Oh\n`);
  expect(await conversations(soda)).toEqual([`Hi Hello Oh ${edited}`]);
  expect((await soda.api.recall({ dataset, query: "keep bees" })).context.includes("bees")).toBe(isRemembered);
});

it("restores an archive that keeps a deleted row out, whatever its words are guessed to be", async () => {
  const soda = await server();
  const csv = (illness) => `role,text\nuser,Hi\nassistant,Hello\nuser,${illness}\nassistant,Sorry\n`;
  await soda.load(csv("lupus"));
  await deleteSaid(soda, "lupus");
  let text = "";
  for await (const part of await soda.api.archiveDataset({ dataset, asText: true })) text += part;
  for (const guess of ["lupus", "gout"]) {
    await soda.api.restoreArchive({ dataset: guess, text });
    expect(await soda.load(csv(guess), { dataset: guess })).toMatch(/Imported 0 .*had 3 .*Left out 1 /s);
  }
});

it.each([
  ['role,text\nuser,"Nice\nassistant,Yes\nuser,a 5 inch nail"\n', /Line 2: a double quote .* line 3/],
  [
    'text;role\n"Nice;Ann\nfine, then";bot\n"Open;user\nYes;assistant\nShut";user\n',
    /Line 4: a double quote .* line 5/,
  ],
])("refuses rows that a stray quote joins", async (csv, cause) => {
  await expect((await server()).load(csv)).rejects.toThrow(cause);
});
