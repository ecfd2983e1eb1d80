import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { launchServer } from "@/testing/launch-server";
import { button, confirm, settled, signIn, test } from "./fixtures";

test("a first boot with nothing set leads to a first recalled fact", async ({ page, context }) => {
  const soda = await launchServer({ dashboard: true, postgres: null });
  try {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await signIn(page, "admin", soda.password, soda.url);
    const server = page.getByRole("region", { name: "This server" });
    await expect(server).toContainText("Embedded");
    await expect(server).toContainText("GOOGLE_GENERATIVE_AI_API_KEY");
    await settled(page);

    await button(page, "Copy the snippet").click();
    const snippet = await page.evaluate(() => navigator.clipboard.readText());
    const env = { ...process.env, MEMORY_SODA_API_KEY: soda.apiKey };
    expect((await promisify(execFile)("sh", ["-c", snippet], { env })).stdout).toContain("- user drives Honda Civic");

    await page.getByRole("link", { name: "Datasets" }).click();
    await page.getByRole("link", { name: "user_42" }).click();
    await page.getByRole("link", { name: "Recalls" }).click();
    await button(page, "What car do I drive?").click();
    await expect(page.getByRole("dialog")).toContainText("user drives Honda Civic");
    await page.keyboard.press("Escape");

    await page.getByRole("link", { name: "Playground" }).click();
    await page.getByRole("textbox", { name: "Message" }).fill("My locker is number 214.");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("textbox", { name: "Message" })).toBeEmpty();
    await expect(button(page, "Extract now")).toBeDisabled();
    await button(page, "New thread").click();
    await page.getByRole("textbox", { name: "Message" }).fill("Which locker is mine?");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("region", { name: "the block" })).toContainText("user: My locker is number 214.");
  } finally {
    await page.close();
    await soda.stop();
  }
});

test("a changed factsInContext changes the API's answer, and a reset changes it back", async ({
  page,
  project,
  refusals,
}) => {
  const facts = ["figs", "plums", "olives"].map((object) => ({ predicate: "likes", object }));
  await project.memory.addFacts("user_1", facts);
  const recalled = async () => (await project.memory.recall({ dataset: "user_1" })).factCount;
  expect(await recalled()).toBe(3);

  await project.open("/settings");
  const field = page.getByLabel("factsInContext", { exact: true });
  await expect(field).toHaveAccessibleDescription("Default 8 · 1 to 100");
  refusals.push(400);
  await field.fill("101");
  await button(page, "Save").click();
  await expect(field).toHaveAccessibleDescription(/Too big/);

  await field.fill("2");
  await button(page, "Save").click();
  await expect.poll(recalled).toBe(2);
  await expect(button(page, "Discard")).toBeDisabled();
  await button(page, "Reset factsInContext").click();
  await button(page, "Save").click();
  await expect.poll(recalled).toBe(3);
});

test("a retention period that would delete something asks first", async ({ page, project }) => {
  const told = (object: string, saidAt: string) => ({ predicate: "drives", object, saidAt, exclusive: true });
  await project.memory.addFacts("user_1", [told("Civic", "2019-01-01"), told("Model 3", "2020-01-01")]);
  await project.open("/settings", { group: "retention" });
  await page.getByLabel("supersededFactDays", { exact: true }).fill("30");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("1 superseded fact");
  expect((await project.memory.previewRetention()).retention.supersededFactDays).toBeNull();
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await expect.poll(async () => (await project.memory.previewRetention()).retention.supersededFactDays).toBe(30);
});

test("a key is shown once, works, and is refused once revoked", async ({ page, project, soda }) => {
  await project.open("/keys");
  await confirm(page, "New key", "Create", { Name: "Staging" });
  const key = await page.getByRole("region", { name: "the API key" }).innerText();
  const status = async () =>
    (await fetch(`${soda.url}/v1/threads`, { headers: { authorization: `Bearer ${key}` } })).status;
  expect(await status()).toBe(200);
  await page.keyboard.press("Escape");
  await expect(page.getByText(key)).toHaveCount(0);

  const row = page.getByRole("row", { name: "Staging" });
  await row.getByRole("button", { name: "Revoke" }).click();
  expect(await status()).toBe(200);
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(row).toContainText("Revoked");
  expect(await status()).toBe(401);
});
