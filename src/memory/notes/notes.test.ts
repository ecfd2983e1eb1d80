import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { MemorySoda } from "@/client/memory-soda";
import { notePassages } from "@/db/schema/notes";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();
const dataset = "handbook";

async function served() {
  const app = await newApp();
  const url = await serveApi(app.services);
  const rest = (method, path, body?) =>
    fetch(`${url}/v1/memory/datasets/${dataset}/${path}`, {
      method,
      body,
      headers: { authorization: `Bearer ${app.apiKey}` },
    });
  return { ...app, rest, soda: new MemorySoda({ baseUrl: url, apiKey: app.apiKey }) };
}

test("a note comes back byte for byte, by its key or its id", async () => {
  const { soda, rest } = await served();
  const text = "\uFEFFa:\r\n\t- \0 \ud800 \\u0000 😀  \n\n";
  const key = "runbooks/100% sure/../é?.md";
  const { noteId } = await soda.putNote(dataset, { key, text });
  for (const name of [key, noteId]) {
    expect((await soda.getNote(dataset, name)).text).toBe(text);
    expect((await (await rest("GET", `notes/${encodeURIComponent(name)}`)).json()).text).toBe(text);
  }
  expect(await soda.getNoteById(noteId)).toMatchObject({ dataset, key, version: 1, data: null });

  const json = '{"z":"\\u0000","__proto__":{"a":[1,null]},"a":"\\ud800"}';
  await rest("POST", "notes", `{"key":"a/b","data":${json}}`);
  expect(JSON.stringify((await (await rest("GET", "notes/a/b")).json()).data)).toBe(json);
});

test("a change makes a version and keeps what was left out, and a write that changes nothing makes none", async () => {
  const { api } = await newApp();
  const note = { dataset, key: "k" };
  const first = { ...note, text: "One.", title: "T", tags: ["a"], scope: "s", metadata: { n: 1 } };
  expect(await api.putNote(first)).toMatchObject({ version: 1, changed: true });
  expect(await api.putNote(first)).toMatchObject({ version: 1, changed: false });
  await api.putNote({ ...note, text: "Two." });
  await api.putNote({ ...note, pinned: true, title: null });
  expect(await api.getNote(note)).toMatchObject({ ...first, text: "Two.", title: null, pinned: true, version: 3 });
  expect(await api.getNote({ ...note, version: 1 })).toMatchObject(first);
  const { versions, nextCursor } = await api.listNoteVersions({ ...note, limit: 2 });
  expect(versions.map(({ version }) => version)).toEqual([3, 2]);
  expect((await api.listNoteVersions({ ...note, cursor: nextCursor })).versions).toMatchObject([{ text: "One." }]);
  await expect(api.getNote({ ...note, version: 4 })).rejects.toThrow("latest is 3");
});

test.each([0, 1])("of writers with ifVersion %i, one succeeds and the rest get 409", async (ifVersion) => {
  const { rest } = await served();
  const put = (note) => rest("POST", "notes", JSON.stringify({ key: "k", ...note }));
  if (ifVersion) await put({ text: "First." });
  const replies = await Promise.all(["A", "B", "C", "D"].map((text) => put({ text, ifVersion })));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
  expect((await rest("DELETE", "notes/k?ifVersion=7")).status).toBe(409);
});

test("what is too large, too deep or empty-handed is refused, and stores nothing", async () => {
  const { api, rest } = await served();
  for (const [body, status, cause] of [
    [JSON.stringify({ text: "a".repeat(4 * 2 ** 20) }), 413, "4 MB"],
    [`{"data":${"[".repeat(70)}${"]".repeat(70)}}`, 400, "64 levels"],
    ['{"key":"k"}', 400, "`text` or `data`"],
    ['{"text":"a","data":{}}', 400, "not both"],
    ['{"data":5}', 400, "object or array"],
    ['{"key":"k","text":"a","ifVersion":1}', 409, "does not exist"],
  ]) {
    const reply = await rest("POST", "notes", body);
    expect([reply.status, (await reply.json()).error]).toEqual([status, expect.stringContaining(cause)]);
  }
  expect((await api.listDatasets({})).total).toBe(0);
});

test("an unchanged passage keeps its row, even when it moves or comes back", async () => {
  const { api, services } = await newApp();
  const put = (...names) => api.putNote({ dataset, key: "k", text: names.map((n) => `# ${n}\nOf ${n}.`).join("\n") });
  const { noteId } = await put("a", "b");
  await put("c", "b");
  await put("b", "a");
  const { text, isCurrent, number } = notePassages;
  expect(
    await services.db
      .select({ text, isCurrent })
      .from(notePassages)
      .where(eq(notePassages.noteId, noteId))
      .orderBy(number),
  ).toEqual([
    { text: "Of a.", isCurrent: true },
    { text: "Of b.", isCurrent: true },
    { text: "Of c.", isCurrent: false },
  ]);
});

test("notes are listed by prefix, tags, words and scope, a page at a time", async () => {
  const { api } = await newApp();
  await api.putNote({ dataset, key: "a/1", text: 'Say "Hello" to Zoe.', tags: ["x", "y"] });
  await api.putNote({ dataset, key: "a/2", data: { city: "Oslo" }, tags: ["x"], scope: "team" });
  await api.putNote({ dataset, key: "a_3", text: "z".repeat(300) });
  const keys = async (filter) => (await api.listNotes({ dataset, ...filter })).notes.map(({ key }) => key).sort();
  expect(await keys({ prefix: "a/" })).toEqual(["a/1", "a/2"]);
  expect(await keys({ tags: ["y", "x"] })).toEqual(["a/1"]);
  expect(await keys({ q: 'zoe "hello"' })).toEqual(["a/1"]);
  expect(await keys({ q: "oslo", scope: "other" })).toEqual([]);
  const { total, nextCursor, notes } = await api.listNotes({ dataset, limit: 2 });
  expect([total, notes.length, (await keys({ cursor: nextCursor })).length]).toEqual([3, 2, 1]);
  const [brief] = (await api.listNotes({ dataset, prefix: "a_", brief: true })).notes;
  expect(brief).toMatchObject({ text: "z".repeat(200), chars: 300 });
});

test("a file of code is still cut as code when it is updated by its id", async () => {
  const { api } = await newApp();
  const { noteId } = await api.putNote({ dataset, key: "ci.yml", text: "retries: 1" });
  const text = "# flaky runner\nretries: 3";
  await api.putNote({ dataset, key: noteId, text });
  const { notes } = await api.recall({ dataset, query: "flaky runner retries", include: ["raw"] });
  expect(notes).toMatchObject([{ heading: null, text }]);
});
