import { describe, expect, it } from "vitest";
import { csv, EXPECTED, jsonLines, MESSAGES, ROWS, setUpImports } from "@/testing/import-app";

const { server, imported } = setUpImports();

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
  ["an unknown role", "role,text\nAlice,Hello\n", /Line 2: "Alice" is not a role.*--role "Alice=assistant"/],
  ["an unquoted comma", "role,text\nuser,Well, hello\n", /Line 2: it has 3 cells/],
  ["an open quote", 'role,text\nuser,Hi\nuser,"Hello\nuser,Bye\n', /Line 3: a double quote is opened/],
  ["no header", "user,Hello\n", /header names a role and a text.*\nLine 1: /],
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
  expect((await soda.api.prepare({ threadId })).messages.slice(-messages.length)).toEqual(messages);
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
