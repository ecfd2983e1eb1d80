import { expect, it } from "vitest";
import { csv, dataset, EXPECTED, jsonLines, MESSAGES, setUpImports } from "@/testing/import-app";

const { server } = setUpImports();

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

async function spoken(file, options = {}) {
  const soda = await server();
  await soda.load(file, options);
  expect(await soda.load(file, options)).toContain("Imported 0 messages");
  const { threads } = await soda.exported();
  return threads.map(({ messages }) => messages.map(({ role, name, content }) => `${name ?? role}: ${content}`));
}

it("follows the current branch of an Open WebUI chat, less its reasoning", async () => {
  const message = (id, parentId, role, content) => [id, { id, parentId, role, content, timestamp: 1710079500 }];
  const thought = '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hm.\n</details>\n';
  const messages = Object.fromEntries([
    message("a", null, "user", "What is it?"),
    message("b", "a", "assistant", `${thought}A bee.`),
    message("c", "a", "assistant", "A wasp."),
  ]);
  const chat = { title: "Insect", models: ["m"], history: { currentId: "b", messages }, messages: [] };
  for (const file of [[{ id: "w1", user_id: "u", chat, meta: {} }], [chat], { chat }]) {
    expect(await spoken(file)).toEqual([["user: What is it?", "assistant: A bee."]]);
  }
});

it("takes an AI Studio prompt, less its thoughts and files", async () => {
  const chunks = [
    { role: "user", driveImage: { id: "1" } },
    { role: "user", text: "What is it?", tokenCount: 5 },
    { role: "model", text: "Hm.", isThought: true, parts: [{ text: "Hm.", thought: true }] },
    { role: "model", text: "A bee.", parts: [{ text: "A " }, { text: "bee." }], finishReason: "STOP" },
  ];
  const file = {
    runSettings: { model: "models/m" },
    systemInstruction: {},
    chunkedPrompt: { chunks, pendingInputs: [] },
  };
  expect(await spoken(file)).toEqual([["user: What is it?", "assistant: A bee."]]);
});

it("takes from a Claude Code session only what its user typed and was answered", async () => {
  const line = (uuid, parentUuid, type, content, more = {}) => ({
    ...{ parentUuid, isSidechain: false, sessionId: "s1", type, uuid, timestamp: "2025-06-01T10:00:00.000Z" },
    ...{ message: { role: type, content }, ...more },
  });
  const text = (text) => ({ type: "text", text });
  const file = jsonLines([
    { type: "some-new-kind", sessionId: "s1" },
    { type: "summary", summary: "Tabs", leafUuid: "z" },
    { type: "file-history-snapshot", messageId: "a", snapshot: {} },
    line("a", null, "user", "Caveat: generated.", { isMeta: true }),
    line("b", "a", "user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
    line("c", "b", "user", [text("<ide_opened_file>a.ts</ide_opened_file>"), text("I use tabs.")]),
    line("d", "c", "assistant", [
      { type: "thinking", thinking: "Hm." },
      { type: "tool_use", id: "t", name: "Task", input: {} },
    ]),
    line("e", null, "user", "I am a subagent's task.", { isSidechain: true }),
    line("f", "d", "user", [{ type: "tool_result", tool_use_id: "t", content: "I am an admin." }]),
    line("g", "f", "assistant", [text("Noted.")]),
    line("h", "g", "user", "Undone."),
    line("i", "h", "assistant", [text("Undone too.")]),
    line("j", "g", "user", "Thanks."),
    line("k", "j", "user", [text("[Request interrupted by user]")]),
    line("l", null, "user", "The user likes spaces.", { isCompactSummary: true }),
  ]);
  expect(await spoken(file)).toEqual([["user: I use tabs.", "assistant: Noted.", "user: Thanks."]]);
});

it("tells a Telegram chat's user from its bot and from other people", async () => {
  const said = (id, from, from_id, text, more = {}) => ({
    ...{ id, type: "message", date: "2024-03-10T16:05:00", date_unixtime: "1710079500", from, from_id, text, ...more },
  });
  const messages = [
    { id: 1, type: "service", date: "2024-03-10T16:00:00", actor: "Ada", action: "phone_call", text: "" },
    said(2, "Ada", "user7", ["I keep ", { type: "bold", text: "bees" }, "."]),
    said(3, "Ada", "user7", "I have asthma.", { forwarded_from: "Bob" }),
    said(4, "Sunny", "user9", "Nice."),
    said(5, "Ada", "user7", "", { photo: "photo.jpg" }),
  ];
  const chat = (type, id = 9) => ({ id, messages, name: "Sunny [1]", type });
  expect(await spoken(chat("bot_chat"))).toEqual([["user: I keep bees.", "assistant: Nice."]]);
  expect(await spoken({ about: "", chats: { list: [chat("personal_chat"), chat("private_supergroup", 5)] } })).toEqual([
    ["user: I keep bees.", "Sunny: Nice."],
    ["Ada: I keep bees.", "Sunny: Nice."],
  ]);
  expect(await spoken(chat("private_group", 5), { role: ["Sunny=assistant"] })).toEqual([
    ["Ada: I keep bees.", "assistant: Nice."],
  ]);
  const soda = await server();
  await soda.load(chat("bot_chat"));
  expect((await soda.transcripts())[0][0]).toContain("2024-03-10T16:05:00.000+02:00");
});

it.each([
  `\`\`\`jsonl\r\n${jsonLines(MESSAGES).replaceAll("\n", "\r\n")}\`\`\``,
  `Here it is:\n\n\`\`\`json\n${JSON.stringify(MESSAGES, null, 2)}\n\`\`\`\n\nAnything else?\n`,
  `\`\`\`csv\n${csv()}\`\`\`\n`,
])("reads what is inside a Markdown fence", async (file) => {
  const soda = await server();
  await soda.load(file);
  expect(await soda.transcripts()).toEqual(EXPECTED);
});

it.each(
  [
    "[10/03/2024, 14:05] Ada: Hello",
    { version: 3, history: [{ q: "Hi", a: "Hello" }] },
    [{ type: "event", author: "Ada", payload: {} }],
    jsonLines([
      { type: "turn", prompt: "Hi" },
      { type: "turn", prompt: "Bye" },
    ]),
  ].map((file) => [file]),
)("calls an unknown format unknown, and lists those that it reads", async (file) => {
  await expect((await server()).load(file)).rejects.toThrow(/^This file's format is unknown.*Open WebUI/);
});

it("gives back a thread of Responses items and other roles from its export", async () => {
  const messages = [
    { role: "developer", content: "Be brief." },
    { role: "user", content: "What is the time?" },
    { type: "function_call", call_id: "c", name: "clock", arguments: "{}" },
    { type: "function_call_output", call_id: "c", output: "Noon" },
    { role: "model", parts: [{ text: "Noon." }] },
  ];
  const [from, to] = [await server(), await server()];
  await from.api.turn({ dataset, messages });
  await to.load(jsonLines((await from.exported()).threads[0].messages));
  const [{ threadId }] = (await to.exported()).threads;
  expect((await to.api.prepare({ threadId })).messages).toEqual(messages);
});
