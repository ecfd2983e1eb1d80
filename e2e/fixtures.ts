import { test as base, type Page } from "@playwright/test";
import { type LaunchedServer, launchServer } from "@/testing/launch-server";

/** Long enough to build the dashboard on a slow machine. */
const START_MS = 600_000;

export const test = base.extend<object, { soda: LaunchedServer }>({
  soda: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const soda = await launchServer({ dashboard: true });
      await use(soda);
      await soda.stop();
    },
    { scope: "worker", timeout: START_MS },
  ],
  baseURL: ({ soda }, use) => use(soda.url),
});

export async function signIn(page: Page, username: string, password: string): Promise<void> {
  await page.goto("/");
  await page.getByLabel("Username").fill(username);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}
