import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { MemorySoda } from "@/client";
import { drainPipeline } from "@/testing/drain-pipeline";
import { runSoda } from "@/testing/launch-server";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { importFile } from "./import-file";

const createApp = setUpTestApp();
const folder = mkdtempSync(join(tmpdir(), "soda-import-"));
afterAll(() => rmSync(folder, { recursive: true }));

const dataset = "user_7";
let files = 0;

function fileOf(content: unknown) {
  const path = join(folder, `file-${files++}`);
  writeFileSync(
    path,
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 1),
  );
  return path;
}
const jsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

async function server() {
  const app = await createApp();
  const connection = { baseUrl: await serveApi(app.services), apiKey: app.apiKey };
  const client = new MemorySoda(connection);
  const exported = () => app.api.exportDataset({ dataset });
  return {
    ...app,
    ...connection,
    exported,
    load: async (content, options = {}, through = client) =>
      (await importFile(fileOf(content), { dataset, ...options }, () => through)).join("\n"),
    transcripts: async () =>
      (await exported()).threads.map(({ messages }) => messages.map((m) => `${m.createdAt} ${m.role} ${m.content}`)),
  };
}

async function imported(content, options = {}) {
  const soda = await server();
  await soda.load(content, options);
  return soda.transcripts();
}

const ROWS = [
  ["user", 'I keep bees, and a "café"; really.', "2024-03-10T14:05:00Z"],
  ["assistant", "Two\nlines", "2024-03-25T09:30:00Z"],
];
const EXPECTED = [ROWS.map(([role, text, time]) => `${time.replace("Z", ".000Z")} ${role} ${text}`)];
const MESSAGES = ROWS.map(([role, content, createdAt]) => ({ role, content, createdAt }));

function csv({ header = ["role", "text", "time"], times = ROWS.map((row) => row[2]), delimiter = "," } = {}) {
  const rows = ROWS.map(([role, text], index) => [role, `"${text.replaceAll('"', '""')}"`, `"${times[index]}"`]);
  return [header, ...rows].map((cells) => `${cells.join(delimiter)}\n`).join("");
}

describe("a file as people save it gives what a clean one does", () => {
  it.each([
    ["clean CSV", csv()],
    ["a byte order mark", `\ufeff${csv()}`],
    ["UTF-16", Buffer.from(`\ufeff${csv({ delimiter: "\t" })}`, "utf16le")],
    ["CRLF", csv().replaceAll("\n", "\r\n")],
    ["semicolons", csv({ delimiter: ";" })],
    ["a space after each comma", csv({ delimiter: ", " })],
    ["blank rows", `\n${csv().replace("\nassistant", "\n\n,,\n  \nassistant")},,\n\n`],
    ["a title above the header", `sep=;\nChat export\n\n${csv({ delimiter: ";" })}`],
    ["other letter case", csv({ header: ["ROLE", " Text", "Time "] }).replace("user", "User")],
    ["other names", csv({ header: ["Sender", "Message", "Created At"] }).replace("assistant", "Bot")],
    ["a JSON array", MESSAGES],
    ["a JSON object", { model: "any", messages: MESSAGES }],
    [
      "JSON Lines with a byte order mark, CRLF and blank lines",
      `\ufeff${jsonLines(MESSAGES).replaceAll("\n", "\r\n\r\n")}`,
    ],
    ["JSON with other names", ROWS.map(([Role, Text, time]) => ({ Role, Text, timestamp: Date.parse(time) / 1000 }))],
  ])("%s", async (_, content) => {
    expect(await imported(content)).toEqual(EXPECTED);
  });

  it.each([
    ["2024-03-10 14:05", "2024-03-25 09:30:00.000"],
    ["2024/3/10 14:05:00 UTC", "2024-03-25 09:30:00+00"],
    ["10/03/2024 14:05", "25/03/2024 09:30"],
    ["3/10/2024 2:05 PM", "3/25/2024, 9:30:00\u202fAM"],
    ["10.03.2024 14:05", "25.03.2024 9.30"],
    ["March 10, 2024 at 2:05 PM", "25 Mar 2024 09:30"],
    ["Sun, 10 Mar 2024 14:05:00 GMT", "Mon Mar 25 2024 09:30:00 GMT+0000 (Coordinated Universal Time)"],
    ["1710079500", "1711359000000"],
    ["20240310T140500Z", "20240325093000"],
    ["45361.586805556", "45376,395833333"],
  ])("times such as %s and %s", async (...times) => {
    expect(await imported(csv({ times }))).toEqual(EXPECTED);
  });
});

describe("times", () => {
  it("stop the import when day and month could be either, until an option settles it", async () => {
    const soda = await server();
    const file = csv({ times: ["01/01/2024 10:00", "01/02/2024 10:00"] });
    await expect(soda.load(file)).rejects.toThrow(
      /Line 3: "01\/02\/2024 10:00" is ambiguous.*--date-order dmy or --date-order mdy/,
    );
    expect(await soda.transcripts()).toEqual([]);
    await soda.load(file, { dateOrder: "dmy" });
    expect((await soda.transcripts())[0][1]).toMatch(/^2024-02-01T10:00/);
  });

  it("that are missing are those of the message before", async () => {
    const [[, second]] = await imported("role,text,time\nuser,a,2020-01-01\nuser,b,\n");
    expect(second).toBe("2020-01-01T00:00:00.000Z user b");
  });

  it("keep their offset, and take a named zone's where they have none", async () => {
    const file =
      "date,time,role,text\n2024-01-10,23:30,user,a\n2024-07-10,23:30,user,b\n,2024-07-11T01:00-07:00,user,c\n";
    expect(await imported(file, { timezone: "Europe/Tallinn" })).toEqual([
      [
        "2024-01-10T23:30:00.000+02:00 user a",
        "2024-07-10T23:30:00.000+03:00 user b",
        "2024-07-11T01:00:00.000-07:00 user c",
      ],
    ]);
  });
});

it.each([
  ["a day that does not exist", csv({ times: ["2024-02-30", "2024-03-01"] }), /Line 2: "2024-02-30" names a day/],
  ["dates in two orders", csv({ times: ["25/03/2024", "03/25/2024"] }), /Line 3: .* day first, as other dates/],
  ["a time in words", `${csv()}user,Hello,yesterday\n`, /Line 5: "yesterday" is not a time/],
  ["an unknown role", "role,text\nAlice,Hello\n", /Line 2: "Alice" is not a role.*--role "Alice=user"/],
  ["an unquoted comma", "role,text\nuser,Well, hello\n", /Line 2: it has 3 cells/],
  ["an open quote", 'role,text\nuser,Hi\nuser,"Hello\nuser,Bye\n', /Line 3: a double quote is opened/],
  ["no header", "user,Hello\n", /Line 1: .* header names a role and a text/],
  ["another encoding", Buffer.from("role,text\nuser,Hi\nuser,caf\xe9\n", "latin1"), /Line 3: .* --encoding/],
  ["a broken line", `${jsonLines(MESSAGES)}{"role": "user",}\n`, /Line 3: it is not JSON/],
  ["broken JSON", '[\n{"role": "user", "content": "Hi"},\n{"role": user}\n]', /Line 3: this is not valid JSON/],
  ["JSON that is cut off", JSON.stringify(MESSAGES, null, 1).slice(0, -30), /cut off.* line 7/],
  ["documents joined end to end", JSON.stringify({ messages: MESSAGES }, null, 1).repeat(2), /several JSON objects/],
  ["a message with no content", [MESSAGES[0], { role: "user" }], /Line 7: its content is not valid/],
  [
    "a message too large",
    jsonLines([MESSAGES[0], { role: "user", content: "a ".repeat(2_100_000) }]),
    /Line 2: .* 4 MB/,
  ],
  [
    "several users",
    { results: ["ann", "bo"].map((user_id) => ({ memory: "Likes figs", user_id })) },
    /"ann" and "bo".*--user/,
  ],
])("names the line and the cause of %s, and imports nothing", async (_, content, message) => {
  const soda = await server();
  await expect(soda.load(content)).rejects.toThrow(message);
  expect((await soda.api.listDatasets({})).total).toBe(0);
});

it("reads on past what it cannot, a named encoding and named speakers, when told to", async () => {
  const soda = await server();
  const file = Buffer.from("speaker,text,mood\nAlice,caf\xe9 \x80 5,glad\nBob,Hello,\n", "latin1");
  const said = await soda.load(file, { encoding: "windows-1252", role: ["alice=user"], skipUnreadable: true });
  expect(said).toMatch(/Imported 1 message[\s\S]*Line 3: "Bob"/);
  const [{ messages }] = (await soda.exported()).threads;
  expect(messages).toMatchObject([{ role: "user", name: "Alice", content: "café € 5", metadata: { mood: "glad" } }]);
});

it.each([
  ["JSON", (messages) => messages],
  ["JSON Lines", jsonLines],
])("keeps each dialect's messages as they are, from %s", async (_, write) => {
  const messages = [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: "1", type: "function", function: { name: "f", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: "1", content: "" },
    { role: "assistant", content: [{ type: "tool_use", id: "2", name: "f", input: { messages: [1] } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "2", content: "NUL \0, half \ud83d, \u2028 😀" }] },
    { role: "user", parts: [{ type: "text", text: "Hi" }], providerOptions: { a: { b: 1 } } },
  ];
  const soda = await server();
  await soda.load(write(messages));
  const [{ threadId }] = (await soda.exported()).threads;
  expect((await soda.api.prepare({ threadId })).messages).toEqual(messages);
});

it("follows the branch of a ChatGPT conversation that its user last saw", async () => {
  const node = (id, parent, role, content, more = {}) => [
    id,
    { id, parent, message: { id, author: { role }, create_time: 1710079500.25, content, recipient: "all", ...more } },
  ];
  const text = (...parts) => ({ content_type: "text", parts });
  const mapping = Object.fromEntries([
    ["root", { id: "root", message: null, parent: null }],
    node("hidden", "root", "system", text(""), { metadata: { is_visually_hidden_from_conversation: true } }),
    node("asked", "hidden", "user", {
      content_type: "multimodal_text",
      parts: [{ asset_pointer: "file" }, "What is it?"],
    }),
    node("search", "asked", "assistant", text("search(bee)"), { recipient: "web" }),
    node("second", "search", "assistant", text("A bee."), { create_time: null }),
    node("first", "asked", "assistant", text("A wasp.")),
  ]);
  const soda = await server();
  const said = await soda.load([
    { title: "Insect", conversation_id: "c1", create_time: 1710079000, current_node: "second", mapping },
  ]);
  expect(said).toContain("ChatGPT messages: 3");
  expect(await soda.transcripts()).toEqual([
    ["2024-03-10T14:05:00.250Z user What is it?", "2024-03-10T14:05:00.250Z assistant A bee."],
  ]);
  expect((await soda.api.listThreads({})).threads).toMatchObject([{ key: "c1", metadata: { title: "Insect" } }]);
});

it("takes Memory Soda's threads and facts, with their dates and types, once", async () => {
  const fact = (object, validAt, invalidAt) => ({
    ...{ factId: object, subject: "user", predicate: "lives in", object, objectIsEntity: true, confidence: 0.9 },
    ...{ sourceQuote: null, validAt, validUntil: null, invalidAt, episodeId: null },
  });
  const file = {
    dataset: "old",
    threads: [
      {
        threadId: "t1",
        tags: ["home"],
        messages: MESSAGES.map((m, n) => ({ ...m, messageId: `m${n}`, sequenceNumber: n + 1, tokens: null })),
      },
    ],
    episodes: [{ episodeId: "e1", summary: "They moved." }],
    facts: [fact("ghent", "2019-01-01T00:00:00Z", "2023-01-01T00:00:00Z"), fact("tartu", "2023-01-01T00:00:00Z", null)],
    entities: ["ghent", "tartu"].map((name) => ({ entityId: name, name, type: "PLACE" })),
  };
  const soda = await server();
  await soda.load(file);
  const { exportedAt: _, ...once } = await soda.exported();
  await soda.load(file);
  expect(await soda.exported()).toMatchObject(once);
  expect(await soda.transcripts()).toEqual(EXPECTED);
  expect(once).toMatchObject({ threads: [{ tags: ["home"] }], entities: [{ type: "PLACE" }, { type: "PLACE" }] });
  const objects = async (validAt?) =>
    (await soda.api.listFacts({ dataset, validAt })).facts.map(({ object }) => object);
  expect([await objects(), await objects("2020-01-01")]).toEqual([["tartu"], ["ghent"]]);
});

it("keeps an exported thread's words in its scope", async () => {
  const soda = await server();
  await soda.api.turn({ dataset: "old", scope: "clinic", messages: [{ role: "user", content: "I have asthma." }] });
  await soda.load(await soda.api.exportDataset({ dataset: "old" }));
  expect((await soda.api.recall({ dataset, query: "asthma" })).context).toBe("");
  expect((await soda.api.recall({ dataset, query: "asthma", scope: "clinic" })).context).toContain("asthma");
});

describe.each([
  ["JSON", (lines: string[]) => `[${lines.join(",\n")}]`],
  ["JSON Lines", (lines: string[]) => lines.join("\n")],
])("%s", (_, fileWith) => {
  const contents = async (soda) =>
    (await soda.exported()).threads.map(({ messages }) => messages.map(({ content }) => content));

  it("keeps U+FEFF inside a string", async () => {
    const soda = await server();
    await soda.load(fileWith(['{"role":"user","content":"\ufeffa\ufeffb\\ufeff"}', '{"role":"user","content":"c"}']));
    expect(await contents(soda)).toEqual([["\ufeffa\ufeffb\ufeff", "c"]]);
  });

  it("tells apart users and threads whose numbers differ past 53 bits", async () => {
    const soda = await server();
    const line = (user, thread) =>
      `{"role":"user","content":"${user}${thread}","user_id":123456789012345670${user},"thread_id":123456789012345670${thread}}`;
    const file = fileWith([line(1, 1), line(1, 2), line(2, 3)]);
    await expect(soda.load(file)).rejects.toThrow("more than one user");
    await soda.load(file, { user: "1234567890123456701" });
    expect(await contents(soda)).toEqual([["11"], ["12"]]);
  });
});

it("leaves out the replies to other users, though they name nobody", async () => {
  const rows = [
    "role,text,user_id,thread",
    "user,Hi,ana,1",
    "user,My results?,ben,2",
    "bot,Hello,,1",
    "bot,Positive,,2",
  ];
  const transcripts = await imported(rows.join("\n"), { user: "ana" });
  expect(transcripts).toEqual([[expect.stringContaining("Hi"), expect.stringContaining("Hello")]]);
});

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

it("takes one user's memories from Mem0, and OpenMemory's but for the deleted", async () => {
  const soda = await server();
  const memory = (text, user_id) => ({
    id: text,
    memory: text,
    user_id,
    created_at: "2024-07-20T01:30:36.275141-07:00",
    updated_at: null,
  });
  await soda.load({ count: 2, results: [memory("Likes figs", "ann"), memory("Plays oboe", "bo")] }, { user: "ann" });
  await soda.load(
    jsonLines(
      ["active", "deleted"].map((state) => ({ content: `Is ${state}`, state, created_at: "2024-01-01T10:00:00" })),
    ),
  );
  const { context } = await soda.api.recall({ dataset });
  expect(context.match(/^- .*/gm)).toEqual([
    "- user noted: Likes figs  (valid: 2024-07-20 – present)",
    "- user noted: Is active  (valid: 2024-01-01 – present)",
  ]);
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

it("has the imported threads extracted without waiting for them to fall idle", async () => {
  const soda = await server();
  await soda.load("thread,role,text\n1,user,Hi\n2,user,Hello\n1,user,Bye\n");
  await drainPipeline(soda.services);
  const { episodes } = await soda.api.listEpisodes({ dataset, status: "all" });
  expect(episodes.map(({ messageCount }) => messageCount).sort()).toEqual([1, 2]);
});

it("runs as soda import, export and recall", { timeout: 200_000 }, async () => {
  const soda = await server();
  async function run(...args: string[]) {
    const command = runSoda(args, folder, { MEMORY_SODA_BASE_URL: soda.baseUrl, MEMORY_SODA_API_KEY: soda.apiKey });
    return `${await command.exited}: ${command.output()}`;
  }
  expect(await run("import", fileOf(csv()), "--dataset", dataset)).toMatch(/^0: Imported 2 messages/);
  expect(await run("export", "a.jsonl", "--dataset", dataset)).toMatch(/^0: Wrote a.jsonl/);
  const cutOff = fileOf(readFileSync(join(folder, "a.jsonl"), "utf8").slice(0, -20));
  expect(await run("import", cutOff, "--dataset", "copy")).toMatch(/^1: soda: Line \d+ .* cut off.*\n$/);
  expect(await run("import", "a.jsonl", "--dataset", "copy")).toMatch(/^0: Restored 1 thread, 2 messages/);
  expect(await run("recall", "my", "bees", "--dataset", "copy")).toMatch(/^0: .*I keep bees/s);
});
