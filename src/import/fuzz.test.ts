import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { MemorySoda } from "@/client";
import { fuzz } from "@/testing/fuzz/fuzz";
import { mutatedBytes, mutatedJson } from "@/testing/fuzz/mutations";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { importFile } from "./import-file";

const createApp = setUpTestApp();
const folder = mkdtempSync(join(tmpdir(), "soda-fuzz-"));
afterAll(() => rmSync(folder, { recursive: true }));

const said = {
  role: "user",
  content: "I keep bees.",
  created_at: "2024-03-10T14:05:00Z",
  id: 1,
  user_id: "ann",
  name: "Ann",
};
const replied = {
  sender: "bot",
  text: [{ type: "text", text: "Noted." }],
  date: "25/03/2024",
  time: "9:30 pm",
  thread: 7,
};
const node = (parent, role) => ({
  parent,
  message: {
    id: role,
    author: { role },
    create_time: 1710079500.5,
    content: { content_type: "text", parts: ["Hello."] },
    metadata: { model_slug: "m" },
  },
});
const fact = {
  subject: "user",
  predicate: "keeps",
  object: "bees",
  objectIsEntity: true,
  confidence: 0.9,
  validAt: "2024-03-10",
  invalidAt: "March 25, 2024",
  scope: "home",
};
const DOCUMENTS = [
  [said, replied],
  [{ id: "first", title: "Bees", tags: ["home"], metadata: { a: 1 }, messages: [said, replied] }],
  [
    {
      title: "Bees",
      create_time: 1710079500,
      mapping: { a: node(null, "user"), b: node("a", "assistant"), c: node("a", "assistant") },
    },
  ],
  { results: [{ memory: "Keeps bees", user_id: "ann", created_at: "2024-03-10T14:05:00-07:00" }] },
  {
    threads: [{ threadId: "t", scope: "home", messages: [said] }],
    entities: [{ entityId: "e", name: "Bees", type: "THING" }],
    facts: [fact],
  },
];
const ROWS = [
  ["role", "text", "time", "thread", "mood"],
  ["user", 'I keep "bees",\nand hens.', "25/03/2024 14:05 +02:00", "1", "glad"],
  ["assistant", "Noted.", "March 26, 2024 9:30 pm", "1", ""],
];

const asJson = (document) => Buffer.from(JSON.stringify(document, null, 1));
const asLines = (document) =>
  Buffer.from(
    [document]
      .flat()
      .map((record) => `${JSON.stringify(record)}\n`)
      .join(""),
  );
const asCell = (cell) => `"${(typeof cell === "string" ? cell : JSON.stringify(cell)).replaceAll('"', '""')}"`;
const asCsv = (rows) => Buffer.from(rows.map((row) => `${[row].flat().map(asCell).join()}\r\n`).join(""));
const filesOf = (sound, write) => [mutatedJson(sound).map(write), mutatedBytes(write(sound))];

const files = fc.oneof(
  ...DOCUMENTS.flatMap((document) => [...filesOf(document, asJson), ...filesOf(document, asLines)]),
  ...[1, 2, 3].flatMap(() => filesOf(ROWS, asCsv)),
);

function load(bytes, options, connect) {
  const path = join(folder, "file");
  writeFileSync(path, bytes);
  return importFile(path, { dataset: crypto.randomUUID(), timezone: "Europe/Tallinn", ...options }, connect);
}

it("reads or refuses any damaged file", async () => {
  const { taken, refused } = await fuzz(files, 600, (bytes) => load(bytes, { dryRun: true }));
  expect(Math.min(taken, refused)).toBeGreaterThan(50);
});

it("has the server take whatever a file's check lets through", async () => {
  const { services, apiKey } = await createApp();
  const client = new MemorySoda({ baseUrl: await serveApi(services), apiKey, maxRetries: 0 });
  const { taken } = await fuzz(files, 80, async (bytes) => {
    await load(bytes, { skipUnreadable: true }, () => client);
  });
  expect(taken).toBeGreaterThan(20);
});

it("keeps apart ids that are objects", async () => {
  const records = ["a", "b"].map(($oid) => ({ role: "user", content: "Hello.", user_id: { $oid } }));
  await expect(load(asLines(records), { dryRun: true })).rejects.toThrow(/more than one user/);
});
