import { encode } from "next-auth/jwt";
import { describe, expect, test } from "vitest";
import { DASHBOARD_HEADER } from "@/contract/headers";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { operators, sessions } from "@/db/schema/operators";
import { createOperator } from "@/projects/operators/operators";
import { request } from "@/testing/request";
import { serveApi, TEST_AUTH_SECRET } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";
import { signInOperator } from "@/testing/test-operator";

const newApp = setUpTestApp();

async function serve() {
  const { services, clock } = await newApp();
  const [url, operator] = await Promise.all([serveApi(services), signInOperator(services)]);
  const logIn = (password: string, username = operator.username) =>
    request(url, "POST /auth/login", { body: { username, password } });
  const statusOf = async (token: string) => (await request(url, "GET /dashboard/projects", { token })).status;
  return { ...operator, url, services, clock, logIn, statusOf };
}

describe("signing in", () => {
  test("gives a token that works until it is signed out", async () => {
    const { logIn, statusOf, username, password, url } = await serve();
    const { json } = await logIn(password);
    expect(json.user.username).toBe(username);
    expect(await statusOf(json.token)).toBe(200);
    await request(url, "POST /auth/logout", { token: json.token });
    expect(await statusOf(json.token)).toBe(401);
  });

  test("takes no notice of spaces around a name, typed or stored", async () => {
    const { logIn, url, token, services } = await serve();
    const password = "her first password";
    const added = await request(url, "POST /dashboard/operators", { token, body: { username: " carol ", password } });
    expect(added.json.username).toBe("carol");
    expect((await logIn(password, "carol ")).status).toBe(200);
    await createOperator(services.db, { username: "dora ", password }, services.now());
    expect((await logIn(password, "dora")).status).toBe(200);

    await Promise.all(Array.from({ length: 10 }, (_, spaces) => logIn("a guess", `carol${" ".repeat(spaces)}`)));
    expect((await logIn(password, " carol")).status).toBe(429);
  });

  test("lasts seven days", async () => {
    const { statusOf, token, clock } = await serve();
    clock.advance(7 * DAY_MS - MINUTE_MS);
    expect(await statusOf(token)).toBe(200);
    clock.advance(MINUTE_MS);
    expect(await statusOf(token)).toBe(401);
  });

  test("answers a wrong password and an unknown name alike", async () => {
    const { logIn } = await serve();
    const [wrong, unknown] = await Promise.all([logIn("wrong"), logIn("wrong", "nobody")]);
    expect([wrong.status, wrong.json.error]).toEqual([401, unknown.json.error]);
  });

  test("checks ten guesses, even of many sent at once, then none for five minutes", async () => {
    const { logIn, password, clock } = await serve();
    const guesses = await Promise.all(Array.from({ length: 25 }, (_, guess) => logIn(`guess ${guess}`)));
    expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), ...Array(15).fill(429)]);
    const locked = await logIn(password);
    expect([locked.status, locked.headers.get("retry-after")]).toEqual([429, "300"]);
    clock.advance(5 * MINUTE_MS + 100);
    expect((await logIn(password)).status).toBe(200);
  });

  test("is not locked by a stranger's guesses for a device that has signed in before, nor opened by a forged one", async () => {
    const { logIn, password, username, url, admin } = await serve();
    const from = async (device, tried = password) =>
      (await request(url, "POST /auth/login", { body: { username, password: tried, device } })).status;
    const { device } = (await logIn(password)).json;
    await Promise.all(Array.from({ length: 10 }, () => logIn("guess")));
    expect([await from(undefined), await from(`0${device}`), await from(`${device}.`), await from(device)]).toEqual([
      429, 429, 429, 200,
    ]);
    await Promise.all(Array.from({ length: 10 }, () => from(device, "guess")));
    expect(await from(device)).toBe(429);
    await admin.changePassword({ currentPassword: password, newPassword: "a better one" });
  });

  test("stores neither the password nor the token", async () => {
    const { services, password, token } = await serve();
    const stored = JSON.stringify([
      await services.db.select().from(operators),
      await services.db.select().from(sessions),
    ]);
    expect(stored).not.toContain(password);
    expect(stored).not.toContain(token.slice(-64));
  });

  test.each(["soda.session-token", "__Secure-soda.session-token"])(
    "counts the cookie %s only beside a header that another site cannot send",
    async (name) => {
      const { url, token } = await serve();
      const cookie = `${name}=${await encode({ token: { sub: token }, secret: TEST_AUTH_SECRET, salt: name })}`;
      const create = async (headers) =>
        (await request(url, "POST /dashboard/projects", { body: { name: "New" }, headers })).status;
      expect(await create({ cookie })).toBe(401);
      expect(await create({ cookie: `${name}=forged`, [DASHBOARD_HEADER]: "1" })).toBe(401);
      expect(await create({ cookie, [DASHBOARD_HEADER]: "1" })).toBe(201);
    },
  );
});

describe("changing a password", () => {
  test("ends the other sign-ins, and the old password", async () => {
    const { admin, logIn, statusOf, password, token } = await serve();
    const other = (await logIn(password)).json.token;
    await admin.changePassword({ currentPassword: password, newPassword: "a better one" });
    expect([await statusOf(token), await statusOf(other)]).toEqual([200, 401]);
    expect([(await logIn(password)).status, (await logIn("a better one")).status]).toEqual([401, 200]);
  });

  test("needs the current one, and a new one of 8 characters", async () => {
    const { admin, password } = await serve();
    await expect(admin.changePassword({ currentPassword: "wrong", newPassword: "a better one" })).rejects.toThrow(
      /current/,
    );
    await expect(admin.changePassword({ currentPassword: password, newPassword: "short" })).rejects.toThrow(
      /8 characters/,
    );
  });
});

test("only the first release's call, with a name and a password alone, makes an owner unasked", async () => {
  const { admin } = await serve();
  const password = "her own password";
  const added = [
    await admin.createOperator({ username: "ana", password }),
    await admin.createOperator({ email: "bo@example.com" }),
    await admin.createOperator({ email: "cy@example.com", password }),
    await admin.createOperator({ username: "di", password, projects: [(await newApp()).projectId] }),
  ];
  expect(added.map(({ role }) => role)).toEqual(["owner", "viewer", "viewer", "viewer"]);
});

test("an operator adds others, under names that are free", async () => {
  const { admin, username, logIn } = await serve();
  const added = await admin.createOperator({ username: "Zoë", password: "her own password" });
  expect((await admin.listOperators()).operators).toContainEqual(added);
  expect((await logIn("her own password", "Zoë")).status).toBe(200);
  await expect(admin.createOperator({ username, password: "another password" })).rejects.toMatchObject({
    cause: { code: "conflict" },
  });
});
