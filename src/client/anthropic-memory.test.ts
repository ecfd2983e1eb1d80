import { createAnthropic } from "@ai-sdk/anthropic";
import { generateText, stepCountIs } from "ai";
import { expect, test } from "vitest";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { MemorySoda, NetworkError } from ".";
import { anthropicMemory, memoryTools } from "./ai";

const newApp = setUpTestApp();
const dataset = "ada";
const path = "/memories/todo.md";

async function setUp() {
  const app = await newApp();
  const client = new MemorySoda({ baseUrl: await serveApi(app.services), apiKey: app.apiKey });
  const run = (command, input) => anthropicMemory({ dataset, client }).execute({ command, ...input });
  const files = async () =>
    Object.fromEntries((await client.listNotes(dataset)).notes.map(({ key, text }) => [key, text]));
  return { client, run, files };
}

/** Anthropic's real provider package, with a stand-in for the API that makes each step's calls. Gives their results. */
async function converse(client, steps) {
  const requests = [];
  async function fetch(_url, { body }) {
    const step = requests.push(JSON.parse(body)) - 1;
    const calls = steps[step]?.map((input, index) => ({
      type: "tool_use",
      id: `t${step}_${index}`,
      name: "memory",
      input,
    }));
    const [content, stop_reason] = calls ? [calls, "tool_use"] : [[{ type: "text", text: "Done." }], "end_turn"];
    return Response.json({ type: "message", content, stop_reason, usage: { input_tokens: 1, output_tokens: 1 } });
  }
  const anthropic = createAnthropic({ apiKey: "unused", fetch });
  const memory = anthropic.tools.memory_20250818(anthropicMemory({ dataset, client }));
  await generateText({
    model: anthropic("claude-sonnet-4-5"),
    prompt: "Go.",
    tools: { memory },
    stopWhen: stepCountIs(9),
  });
  expect(requests[0].tools).toEqual([{ name: "memory", type: "memory_20250818" }]);
  const results = requests
    .at(-1)
    .messages.flatMap(({ content }) => content.filter(({ type }) => type === "tool_result"));
  return results.map(({ content, is_error }) => (is_error ? { error: content } : content));
}

test("each command works through the AI SDK's tool, and a step's calls run in their order", async () => {
  const { client, files } = await setUp();
  const listing =
    "Here're the files and directories up to 2 levels deep in /memories, excluding hidden items and node_modules:";
  const results = await converse(client, [
    [{ command: "view", path: "/memories" }],
    [
      { command: "create", path, file_text: "Feed the bees\nCost: 5" },
      { command: "insert", path, insert_line: 2, insert_text: "Call Bo" },
      { command: "str_replace", path, old_str: "bees\nCost: 5", new_str: "goats\nCost: $& 6" },
    ],
    [{ command: "rename", old_path: path, new_path: "/memories/farm/may/todo.md" }],
    [
      { command: "view", path: "/memories/" },
      { command: "view", path: "/memories/farm/may/todo.md", view_range: [2, -1] },
      { command: "delete", path },
    ],
  ]);
  expect(results).toEqual([
    `${listing}\n0B\t/memories`,
    `File created successfully at: ${path}`,
    `The file ${path} has been edited.`,
    "The memory file has been edited.\n     1\tFeed the goats\n     2\tCost: $& 6\n     3\tCall Bo",
    `Successfully renamed ${path} to /memories/farm/may/todo.md`,
    `${listing}\n34B\t/memories\n34B\t/memories/farm/\n34B\t/memories/farm/may/`,
    "Here's the content of /memories/farm/may/todo.md with line numbers:\n     2\tCost: $& 6\n     3\tCall Bo",
    { error: `The path ${path} does not exist. Please provide a valid path.` },
  ]);
  expect(await files()).toEqual({ "/memories/farm/may/todo.md": "Feed the goats\nCost: $& 6\nCall Bo\n" });
  const tools = memoryTools({ dataset, client });
  expect((await tools.recall.execute({ query: "feed the goats" }, {})).context).toContain("Feed the goats");
  await expect(tools.read_note.execute({ key: path }, {})).rejects.toThrow("There is no note");
});

test("a command that cannot be carried out says why, and changes nothing", async () => {
  const { client, run, files } = await setUp();
  await client.putNote(dataset, { key: "/private", text: "Not a memory." });
  await run("create", { path, file_text: "aaa\nb\nb\n" });
  await run("create", { path: "/memories/old/a", file_text: "" });
  const before = await files();
  const outside = [
    "/private",
    "/memories/../private",
    "/memoriesx/a",
    "memories/a",
    "/memories/%2E%2e/a",
    "/memories/..\\a",
    "",
  ];
  for (const [command, input, reply] of [
    ["create", { path, file_text: "" }, "already exists"],
    ["create", { path: "/memories/old", file_text: "" }, "already exists"],
    ["create", { path: `${path}/a`, file_text: "" }, "is a file"],
    ["str_replace", { path, old_str: "b", new_str: "" }, "in lines: 2, 3."],
    ["str_replace", { path, old_str: "aa", new_str: "" }, "Multiple occurrences"],
    ["str_replace", { path, old_str: "z", new_str: "" }, "did not appear verbatim"],
    ["insert", { path, insert_line: 4, insert_text: "" }, "[0, 3]"],
    ["view", { path, view_range: [9, 10] }, "lines 1 to 3"],
    ["delete", { path: "/memories/" }, "cannot be deleted"],
    ["rename", { old_path: path, new_path: "/memories/old/a" }, "already exists"],
    ["rename", { old_path: "/memories/old", new_path: "/memories/old/b" }, "into itself"],
    ...outside.map((bad) => ["delete", { path: bad }, "not a plain path"]),
    ...outside.map((bad) => ["rename", { old_path: path, new_path: bad }, "not a plain path"]),
  ]) {
    await expect(run(command, input), JSON.stringify(input)).rejects.toThrow(reply);
  }
  expect(await files()).toEqual(before);
});

test("a directory is renamed and deleted whole, and one whose name starts the same is left alone", async () => {
  const { run, files } = await setUp();
  for (const name of ["a/1", "a/b/2", "ab/3"]) await run("create", { path: `/memories/${name}`, file_text: name });
  await run("rename", { old_path: "/memories/a", new_path: "/memories/c" });
  expect(await files()).toEqual({ "/memories/c/1": "a/1", "/memories/c/b/2": "a/b/2", "/memories/ab/3": "ab/3" });
  await run("delete", { path: "/memories/c" });
  expect(await files()).toEqual({ "/memories/ab/3": "ab/3" });
});

test("twelve agents that edit one file at once lose nothing", async () => {
  const { run, files } = await setUp();
  const names = [..."abcdef"];
  await run("create", { path, file_text: names.map((name) => `${name}: open\n`).join("") });
  await Promise.all(
    names.flatMap((name) => [
      run("str_replace", { path, old_str: `${name}: open`, new_str: `${name}: done` }),
      run("insert", { path, insert_line: 0, insert_text: `${name}: new\n` }),
    ]),
  );
  expect((await files())[path].trim().split("\n").sort()).toEqual(
    names.flatMap((name) => [`${name}: done`, `${name}: new`]),
  );
});

test("an edit that lands in the middle of a rename moves with the file", async () => {
  const { client, run, files } = await setUp();
  await run("create", { path, file_text: "old\n" });
  const { deleteNote } = client;
  client.deleteNote = async (...args) => {
    client.deleteNote = deleteNote;
    await run("insert", { path, insert_line: 1, insert_text: "new\n" });
    return client.deleteNote(...args);
  };
  await run("rename", { old_path: path, new_path: "/memories/done.md" });
  expect(await files()).toEqual({ "/memories/done.md": "old\nnew\n" });
});

/** Renames a directory of three files. From its second call on, `method` fails `times` times. */
async function renameFailing(method, error, times) {
  const { client, run, files } = await setUp();
  for (const name of "123") await run("create", { path: `/memories/a/${name}`, file_text: name });
  await run("insert", { path: "/memories/a/1", insert_line: 1, insert_text: "more" });
  const working = client[method].bind(client);
  let calls = 0;
  client[method] = (...args) => (++calls > 1 && calls <= 1 + times ? Promise.reject(error) : working(...args));
  const reply = await run("rename", { old_path: "/memories/a", new_path: "/memories/b" }).catch(String);
  return { client, reply, paths: Object.keys(await files()).map((key) => key.replace("/memories/", "")) };
}

test("a rename that fails while copying leaves the directory as it was, versions included", async () => {
  const { client, reply, paths } = await renameFailing("putNote", new Error("Full."), Infinity);
  expect(paths).toEqual(["a/1", "a/2", "a/3"]);
  expect(reply).toMatch(/memories.a is as it was.*Full/);
  expect((await client.getNote(dataset, "/memories/a/1")).version).toBe(2);
});

test("a rename outlasts a short outage while it removes the old files", async () => {
  const { reply, paths } = await renameFailing("deleteNote", new NetworkError("No answer."), 3);
  expect(paths).toEqual(["b/1", "b/2", "b/3"]);
  expect(reply).toMatch(/^Successfully/);
});

test("a rename that cannot remove the old files has the whole directory at the new path, and says so", async () => {
  const { reply, paths } = await renameFailing("deleteNote", new Error("Refused."), Infinity);
  expect(paths).toEqual(["a/2", "a/3", "b/1", "b/2", "b/3"]);
  expect(reply).toMatch(/copied to .memories.b.*still at .memories.a.*Refused/);
});
