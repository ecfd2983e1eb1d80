import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { MemorySoda } from "@/client";
import { csv, dataset, jsonLines, MESSAGES, setUpImports } from "@/testing/import-app";
import { isForNotes } from "./find-documents";
import { importDocuments } from "./import-documents";

const { folder, server } = setUpImports();
const REFUNDS = "# Refunds\r\n\r\nA refund takes 14 days.  \r\n";
const FENCED = `\`\`\`json\n${jsonLines(MESSAGES)}\`\`\`\n`;

function folderOf(files, root = mkdtempSync(join(folder, "docs-"))) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

async function setUp() {
  const client = new MemorySoda(await server());
  return {
    client,
    load: async (path, options = {}) =>
      (await importDocuments([path].flat(), { dataset, ...options }, client)).join("\n"),
    notes: async () =>
      Object.fromEntries(
        (await client.listNotes(dataset)).notes.map(({ key, text, version }) => [key, [version, text]]),
      ),
  };
}

it("stores a folder's documents as written, and then only what changed", async () => {
  const { client, load, notes } = await setUp();
  const root = folderOf({
    "refunds.md": `\ufeff${REFUNDS}`,
    "hr/leave.TXT": Buffer.from("\ufeffCongé: 25 days.", "utf16le"),
    "offers.md": "Half price in May.",
    ...{ "blank.md": "\n", "logo.png": "PNG", "chat.txt": csv(), ".git/a.md": "No.", "node_modules/a.md": "No." },
  });
  symlinkSync(root, join(root, "loop"));
  expect(await load(root)).toMatch(/3 notes added.*as empty: blank.md\n.*: chat.txt, logo.png, loop$/s);
  expect((await client.recall({ dataset, query: "How long does a refund take?" })).context).toContain("14 days");
  expect(await load(root)).toContain("0 notes added, 0 updated and 3 unchanged");

  rmSync(join(root, "offers.md"));
  folderOf({ "hr/leave.TXT": "Thirty." }, root);
  const before = await notes();
  expect(await load(root, { dryRun: true, prune: true })).toMatch(/Changed: hr\/leave.TXT\nTo delete.*offers.md/);
  expect(await notes()).toEqual(before);
  expect(before["hr/leave.TXT"]).toEqual([1, "Congé: 25 days."]);
  expect(await load(join(root, "hr/leave.TXT"))).toMatch(/1 updated.*\nChanged: hr\/leave.TXT$/);
  expect(await load(root)).toMatch(/Still recalled.*offers.md/);

  await client.putNote(dataset, { key: "mine", text: "Not from a file." });
  await load(folderOf({ "other.md": "From elsewhere." }));
  await load(root, { prune: true });
  expect(await notes()).toEqual({
    "hr/leave.TXT": [2, "Thirty."],
    "refunds.md": [1, REFUNDS],
    mine: [1, "Not from a file."],
    "other.md": [1, "From elsewhere."],
  });
});

it("keeps an edit made in Soda until the file changes, and keeps the note's other fields", async () => {
  const { client, load } = await setUp();
  const [root, key] = [folderOf({ "refunds.md": REFUNDS }), "refunds.md"];
  await load(root, { tag: ["policy"] });
  const { metadata } = await client.getNote(dataset, key);
  await client.putNote(dataset, { key, text: "Ten days.", pinned: true, metadata: { ...metadata, region: "south" } });
  expect(await load(root)).toContain("Edited in Soda and kept so");
  expect(await load(folderOf({ [key]: "Thirty days." }, root))).toContain("Also edited in Soda");
  const kept = { pinned: true, tags: ["policy"], metadata: { region: "south" } };
  expect(await client.getNote(dataset, key)).toMatchObject({ text: "Thirty days.", version: 3, ...kept });
});

it("updates from a later copy of a folder, and refuses to replace an unlike document of the same name", async () => {
  const { load, notes } = await setUp();
  await load(folderOf({ "README.md": REFUNDS }));
  expect(await load(folderOf({ "README.md": REFUNDS.replace("14", "30") }))).toContain("1 updated");
  const other = folderOf({ "README.md": "Build it with cargo." });
  await expect(load(other)).rejects.toThrow(/README.md: A different document.*--prefix/);
  await load(other, { prefix: "app/" });
  expect(Object.keys(await notes()).sort()).toEqual(["README.md", "app/README.md"]);
});

it("names each file that it cannot read, and stores nothing unless told to skip them", async () => {
  const { load, notes } = await setUp();
  const root = folderOf({
    "a.md": REFUNDS,
    "b.txt": Buffer.from("Un café", "latin1"),
    "c.md": "word ".repeat(900_000),
    "d.txt": Buffer.from("No mark", "utf16le"),
  });
  await expect(load(root)).rejects.toThrow(
    /b.txt: Line 1.*--encoding.*\nc.md: .*4 MB.*\nd.txt: It is not text.*\nNothing/,
  );
  expect(await notes()).toEqual({});
  expect(await load(root, { skipUnreadable: true })).toContain("1 note added");
});

it.each([
  [true, "[Home](index.md) | [Next](b.md)\n"],
  [true, "{{ include header }}\nHello.\n"],
  [true, "- [ ] Feed the bees\n"],
  [true, "| Role | Text |\n| --- | --- |\n| user | May read |\n"],
  [true, '# Config\n\n```json\n{ "port": 80 }\n```\n'],
  [true, `# Sending messages\n\n${"Each message has a role and some content. ".repeat(9)}\n\n${FENCED}`],
  [false, `Here is your file:\n\n${FENCED}`],
  [false, jsonLines(MESSAGES)],
  [false, `# Exported in May\n${jsonLines(MESSAGES)}`],
  [false, JSON.stringify(MESSAGES, null, 2).slice(0, -9)],
  [false, `Chat of May\n\n${csv()}`],
  [false, "role,text\nAlice,Hello\n"],
  [true, "The form has these fields:\nname, role, message\nAll are required.\n"],
])("a text file is a note: %s, if it holds %j", async (expected, content) => {
  expect(await isForNotes(join(folderOf({ "a.txt": content }), "a.txt"), {})).toBe(expected);
});
