import { expect } from "@playwright/test";
import { button, confirm, settled, test } from "./fixtures";
import { DESKTOP, inspect } from "./inspect";

const dataset = "handbook";
const key = "refunds.md";
const POLICY = "# Refunds\r\n\r\nA refund takes 14 days.\r\n\r\n## Gifts\r\n\r\nGifts earn store credit.\r\n";

test.use({ viewport: DESKTOP });

const fileOf = (name: string, text: string) => ({ name, mimeType: "text/markdown", buffer: Buffer.from(text) });

test("notes are uploaded, added, searched, compared and deleted", async ({
  page,
  project: { memory, open },
  refusals,
}) => {
  refusals.push(404, 409);
  await open("/datasets/notes", { dataset });
  await expect(page.getByText("No notes yet")).toBeVisible();
  const dialog = page.getByRole("dialog");
  async function upload(...files: ReturnType<typeof fileOf>[]) {
    await button(page, "Upload").click();
    await dialog.getByLabel("Files", { exact: true }).setInputFiles(files);
    await dialog.getByRole("button", { name: "Upload" }).click();
  }
  await upload(fileOf(key, POLICY), fileOf("shipping.md", "We ship to Estonia."));
  await expect(page.getByText("2 notes added")).toBeVisible();
  expect((await memory.getNote(dataset, key)).text).toBe(POLICY);
  await upload(fileOf(key, POLICY.replace("14", "30")));
  await expect(dialog).toContainText("Nothing was stored");
  await dialog.getByLabel("Replace notes").check();
  await dialog.getByRole("button", { name: "Upload" }).click();
  await expect(page.getByText("1 updated")).toBeVisible();

  await confirm(page, "Add note", "Add", { Key: key, Text: "Open from nine." });
  await expect(dialog).toContainText("already has this key");
  await dialog.getByLabel("Key", { exact: true }).fill("hours");
  await inspect(page, "add-note");
  await button(page, "Add").click();
  await expect(page.getByRole("row")).toHaveCount(1 + 3);
  await page.getByLabel("Filter by words").fill("store credit");
  await expect(page.getByRole("row")).toHaveCount(1 + 1);

  await button(page, key).click();
  await expect(page.locator("del")).toHaveText("- A refund takes 14 days.");
  await expect(page.locator("ins")).toHaveText("+ A refund takes 30 days.");
  await confirm(page, "Restore version 1", "Restore");
  await expect(page.locator("ins")).toHaveText("+ A refund takes 14 days.");
  await button(page, "Delete").click();
  await expect(page.getByRole("region", { name: "What will go" })).toContainText("refunds.md, with its 3 versions");
  await inspect(page, "delete-note");
  expect((await memory.listNotes(dataset)).total).toBe(3);
  await button(page, "Delete").last().click();
  await expect(page.getByText("Nothing matches")).toBeVisible();
  expect((await memory.listNotes(dataset)).total).toBe(2);
});

test("an edit never overwrites a colleague's change unseen", async ({ page, project: { memory, open }, refusals }) => {
  refusals.push(409);
  const stored = async () => (await memory.getNote(dataset, key)).text;
  await memory.putNote(dataset, { key, text: POLICY });
  await open("/datasets/notes", { dataset, note: key });
  const text = page.getByRole("textbox", { name: "Text" });

  await button(page, "Edit").click();
  await text.fill((await text.inputValue()).replace("14 days", "10 days"));
  await memory.putNote(dataset, { key, text: POLICY.replace("store credit", "cash"), title: "Refund policy" });
  await button(page, "Save").click();
  await expect(page.getByText("is now in your draft too")).toBeVisible();
  await inspect(page, "note-merged");
  await button(page, "Save").click();
  await expect(page.getByText("to version 3")).toBeVisible();
  const merged = POLICY.replace("store credit", "cash").replace("14 days", "10 days");
  expect(await memory.getNote(dataset, key)).toMatchObject({ text: merged, title: "Refund policy" });

  await button(page, "Edit").click();
  await text.fill((await text.inputValue()).replace("10 days", "7 days"));
  await memory.putNote(dataset, { key, text: merged.replace("10 days", "a month") });
  await button(page, "Save").click();
  await expect(page.getByRole("region", { name: "Their change" })).toContainText("a month");
  expect(await stored()).toContain("a month");
  await button(page, "Replace their change").click();
  await expect.poll(stored).toContain("7 days");
});

test("the playground reads a shared dataset, and its trace and log show notes and the profile", async ({
  page,
  project: { memory, open },
}) => {
  await memory.putNote(dataset, { key, text: POLICY });
  await memory.addFacts(dataset, [{ subject: "A refund", predicate: "needs", object: "a receipt" }]);
  await memory.addFacts("ada", [{ predicate: "is allergic to", object: "peanuts" }]);
  await open("/playground", { dataset: "ada", view: "trace" });
  await confirm(page, "Shared none", "Use", { "Shared datasets": dataset });
  await page.getByRole("textbox", { name: "Message" }).fill("How long does a refund take, and do I need a receipt?");
  await button(page, "Send").click();
  await expect(page.getByRole("table", { name: "Candidates" })).toContainText("A refund takes 14 days.");
  await expect(page.getByRole("region", { name: "Profile" })).toContainText("peanuts");
  await inspect(page, "playground-shared");

  await expect(async () => {
    await open("/datasets/recalls", { dataset: "ada" });
    await page.getByRole("button", { name: "How long does a refund" }).click({ timeout: 1000 });
  }).toPass();
  await settled(page);
  await expect(page.getByRole("region", { name: "profile" })).toContainText("peanuts");
  await expect(page.getByRole("link", { name: "a receipt" })).toHaveAttribute("href", /dataset=handbook/);
  await inspect(page, "recall-notes");
  await page.getByRole("region", { name: "Notes served" }).getByRole("link", { name: key }).first().click();
  await expect(page.getByRole("region", { name: "the note" })).toContainText("Gifts earn store credit.");
});

test("a bound key is given shared datasets", async ({ page, project: { open } }) => {
  await open("/keys");
  await confirm(page, "New key", "Create", { Name: "Ada", Dataset: "ada", "Shared datasets": "handbook, catalog" });
  await expect(page.getByText("Copy your key now")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("row", { name: "Ada" })).toContainText("ada, and reads handbook, catalog");
});
