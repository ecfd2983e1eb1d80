import { expect, type Page } from "@playwright/test";
import { DASHBOARD_HEADER } from "@/contract/headers";
import { request } from "@/testing/request";
import { signIn, test } from "./fixtures";

function projectsStatus(page: Page, headers: Record<string, string>) {
  return page.evaluate(
    async (sent) => (await fetch("/api/trpc/admin.listProjects", { headers: sent })).status,
    headers,
  );
}

test("the printed password signs in, and signing out ends the cookie's use, even for a copy", async ({
  page,
  context,
  soda,
}) => {
  await signIn(page, "admin", soda.password);
  await expect(page.getByText("Signed in as admin.")).toBeVisible();
  await expect(page.getByRole("listitem")).toContainText("Default");
  expect(await projectsStatus(page, { [DASHBOARD_HEADER]: "1" })).toBe(200);
  expect(await projectsStatus(page, {})).toBe(401);
  expect(await (await page.request.get("/api/auth/session")).text()).not.toContain("ms_session_");

  const copy = await context.cookies();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/sign-in");
  await context.addCookies(copy);
  await page.goto("/");
  await expect(page).toHaveURL("/sign-in");
  expect(await projectsStatus(page, { [DASHBOARD_HEADER]: "1" })).toBe(401);
});

test("a wrong password is refused, and many are throttled", async ({ page, soda }) => {
  const alert = page.getByRole("main").getByRole("alert");
  await signIn(page, "mallory", "a guess");
  await expect(alert).toHaveText("The username or the password is wrong.");
  const guess = () => request(soda.url, "POST /auth/login", { body: { username: "mallory", password: "a guess" } });
  await Promise.all(Array.from({ length: 9 }, guess));
  await signIn(page, "mallory", "a guess");
  await expect(alert).toContainText("Too many wrong passwords");
});

test("changing a password elsewhere signs the browser out", async ({ page, soda }) => {
  const tokenOf = async (body: object) => (await request(soda.url, "POST /auth/login", { body })).json.token;
  const ana = { username: "<b>ana</b>", password: "her first password" };
  const admin = await tokenOf({ username: "admin", password: soda.password });
  await request(soda.url, "POST /dashboard/operators", { token: admin, body: ana });
  await signIn(page, ana.username, ana.password);
  await expect(page.getByText("Signed in as <b>ana</b>.")).toBeVisible();

  const change = { currentPassword: ana.password, newPassword: "her second password" };
  await request(soda.url, "POST /auth/password", { token: await tokenOf(ana), body: change });
  await page.reload();
  await expect(page).toHaveURL("/sign-in");
});
