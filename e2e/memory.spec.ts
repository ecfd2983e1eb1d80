import { expect, type Page } from "@playwright/test";
import { request } from "@/testing/request";
import { button, confirm, test } from "./fixtures";

const dataset = "user_1";

async function say(page: Page, words: string) {
  await page.getByRole("textbox", { name: "Message" }).fill(words);
  await button(page, "Send").click();
}

test("the Civic gives way to the Model 3 in the playground, on the timeline and at its source", async ({
  page,
  project,
  model,
}) => {
  await project.open("/playground");
  const fact = (object: string) =>
    page.getByRole("region", { name: "The latest facts" }).getByRole("listitem").filter({ hasText: object });
  await say(page, "I drive a Honda Civic.");
  await button(page, "Extract now").click();
  await expect(fact("Honda Civic")).toContainText("Current");

  await button(page, "New thread").click();
  let release = () => {};
  model.hold = new Promise<void>((resolve) => (release = resolve));
  await say(page, "Some news. I switched to a Model 3.");
  const reply = page.getByRole("region", { name: "Conversation" }).getByRole("listitem").last();
  await expect(reply).toHaveText("assistant: Noted.");
  release();
  await expect(reply).toHaveText("assistant: Noted. I recall: user drives Honda Civic.");
  await button(page, "Extract now").click();
  await expect(fact("Model 3")).toContainText("Current");
  await expect(fact("Honda Civic")).toContainText("Superseded");

  await page.getByRole("radio", { name: "Trace" }).click();
  await expect(page.getByRole("table", { name: "Candidates" })).toContainText("user drives Honda Civic");
  await page.getByRole("radio", { name: "Requests" }).click();
  await expect(page.getByRole("region", { name: "the request" }).first()).toContainText(/curl '.*\/end'/);
  await expect(page.getByRole("region", { name: "the response" }).first()).toContainText('"status": "completed"');
  await page.getByRole("radio", { name: "TypeScript" }).click();
  await expect(page.getByRole("region", { name: "the request" }).first()).toContainText("await memory.endThread(");

  await page.getByRole("link", { name: "Timeline" }).click();
  const bar = (object: string) =>
    page.getByRole("region", { name: "Facts over time" }).getByRole("button", { name: object });
  await expect(bar("Model 3")).toHaveAttribute("data-standing", "holds");
  await expect(bar("Honda Civic")).toHaveAttribute("data-standing", "over");
  await page.getByRole("slider", { name: "Move known at" }).press("Home");
  await expect(bar("Model 3")).toHaveCount(0);
  await expect(page).toHaveURL(/knownAt=/);
  await page.reload();
  await expect(bar("Honda Civic")).toHaveAttribute("data-standing", "holds");
  await button(page, "Known at now").click();
  await page.getByRole("slider", { name: "Move true at" }).press("Home");
  await expect(bar("Model 3")).toHaveAttribute("data-standing", "to come");

  await bar("Model 3").click();
  const panel = page.getByRole("dialog");
  await expect(panel.locator("mark")).toHaveText("I switched to a Model 3");
  await expect(panel.getByRole("region", { name: "What it replaced" })).toContainText("Honda Civic");
  await panel.getByRole("link", { name: "Open in its thread" }).click();
  await expect(page.locator("li[aria-current]")).toContainText("Some news. I switched to a Model 3.");
});

test("a wrong answer is traced from its recall to its message, and retracted", async ({
  page,
  project: { memory, open },
}) => {
  const livesIn = { predicate: "lives in", exclusive: true };
  await memory.addFacts(dataset, [{ ...livesIn, object: "Ghent" }]);
  const { threadId } = await memory.createThread({ dataset });
  const source = await memory.addMessage(threadId, { role: "user", content: "In my novel I live in Atlantis." });
  await memory.addFacts(dataset, [{ ...livesIn, object: "Atlantis", sources: [source] }]);
  const answer = async () => (await memory.recall({ dataset, query: "Where do I live?" })).context;
  expect(await answer()).toContain("lives in Atlantis");

  await open("/datasets/recalls", { dataset });
  await button(page, "Where do I live?").click();
  await button(page, "user lives in Atlantis").click();
  await expect(page.getByRole("region", { name: "Where it was said" })).toContainText(
    "In my novel I live in Atlantis.",
  );
  await confirm(page, "Retract");
  await expect(page.getByText("Retracted: it was never true")).toBeVisible();
  expect(await answer()).toContain("lives in Ghent");
  expect(await answer()).not.toContain("Atlantis");
  await button(page, "Close").last().click();
  await expect(page.getByRole("dialog")).toContainText("Withdrawn");
});

test("a fact with no source leads to the messages that have its words", async ({ page, project: { memory, open } }) => {
  await memory.turn({ dataset, messages: [{ role: "user", content: "In my novel I live in Atlantis." }] });
  const { facts } = await memory.addFacts(dataset, [{ predicate: "lives in", object: "Atlantis" }]);
  await open("/datasets/facts", { dataset, fact: facts[0]!.factId });
  await page.getByRole("link", { name: "Search the messages" }).click();
  await expect(page.getByRole("link", { name: "In my novel I live in Atlantis." })).toBeVisible();
});

test("a failed episode shows its error, and is retried", async ({ page, project, model, soda, admin: { token } }) => {
  const body = { episodic: { maxRetries: 0 } };
  await request(soda.url, `PATCH /dashboard/projects/${project.id}/settings`, { token, body });
  const { threadId } = await project.memory.createThread({ dataset });
  await project.memory.addMessage(threadId, { role: "user", content: "I keep bees." });
  model.isRefusing = true;
  await project.open("/pipeline", { status: "waiting" });
  await button(page, "Extract now").click();
  await page.getByRole("radio", { name: "Failed 1" }).click();
  model.isRefusing = false;

  await page.getByRole("button", { name: "HTTP 400" }).click();
  const panel = page.getByRole("dialog");
  await panel.getByRole("button", { name: "Retry" }).click();
  await expect(panel.getByRole("region", { name: "Facts" })).toContainText("user keeps bees");
  await expect(panel.getByRole("region", { name: "Steps" }).getByRole("listitem")).toHaveText([
    /summarise.*Failed.*HTTP 400/,
    /summarise.*Done.*100 tokens in, 10 out/,
    /extract.*Done/,
    /judge.*Done/,
  ]);
});

test("facts are added, edited, pinned, restored, paged and deleted in bulk", async ({
  page,
  project: { memory, open },
}) => {
  const told = (object: string, saidAt: string) => ({ predicate: "drives", object, saidAt, exclusive: true });
  const likes = Array.from({ length: 30 }, (_, index) => ({
    predicate: "likes",
    object: `song ${index}`,
    saidAt: "2018-01-01",
  }));
  await memory.addFacts(dataset, [told("Civic", "2019-01-01"), told("Model 3", "2020-01-01"), ...likes]);
  await open("/datasets/facts", { dataset, show: "all" });
  await confirm(page, "Add fact", "Add", { Predicate: "plays", Object: "chello" });
  await button(page, "user plays chello").click();
  await confirm(page, "Edit", "Save", { Object: "cello" });
  await expect(page.getByRole("dialog", { name: "user plays cello" })).toBeVisible();
  await button(page, "Pin").click();
  await expect(button(page, "Unpin")).toBeVisible();
  await button(page, "Close").click();
  await button(page, "user drives Civic").click();
  await confirm(page, "Undo supersession", "Undo");
  await expect(page.getByRole("dialog")).toContainText("Current");
  await button(page, "Close").click();

  await button(page, "Next").click();
  await expect(page.getByRole("row")).toHaveCount(1 + 8);
  await page.getByLabel("Filter by words").fill("drives");
  await expect(page.getByRole("row")).toHaveCount(1 + 2);
  await page.getByLabel("Select all").check();
  await confirm(page, "Delete 2 facts", "Delete");
  await expect(page.getByText("Nothing matches")).toBeVisible();
  expect(await memory.listFacts(dataset, { pinned: true })).toMatchObject({ facts: [{ object: "cello" }] });
  expect((await memory.listFacts(dataset)).total).toBe(31);
});

test("a file is imported, searched, exported, forgotten and restored", async ({ page, project: { memory, open } }) => {
  const buffer = Buffer.from("role,text\nuser,I grow kohlrabi.\nassistant,How is the soil?\n");
  await open("/datasets/data", { dataset });
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "chat.csv", mimeType: "text/csv", buffer });
  await button(page, "Import").click();
  await expect(page.getByText("Imported 2 messages in 1 thread")).toBeVisible();
  const [archive] = await Promise.all([page.waitForEvent("download"), button(page, "Archive").click()]);
  await confirm(page, "Forget this dataset", "Forget", { "Type “forget” to confirm": "forget" });
  await expect(page.getByText("No datasets yet")).toBeVisible();
  expect((await memory.recall({ dataset })).context).toBe("");

  await open("/datasets/data", { dataset });
  await page.getByLabel("File", { exact: true }).setInputFiles(await archive.path());
  await button(page, "Import").click();
  await expect(page.getByText("Restored 1 thread, 2 messages")).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("KOHL");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "I grow kohlrabi." }).click();
  await expect(page.locator("li[aria-current]")).toContainText("kohlrabi");
});
