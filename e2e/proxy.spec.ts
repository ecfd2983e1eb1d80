import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { launchServer } from "@/testing/launch-server";
import { signIn, test } from "./fixtures";

test("with AUTH_URL, an operator signs in through a proxy that does not pass on the host", async ({ page }) => {
  const proxy = createServer((incoming, outgoing) => {
    const { host: _, ...headers } = incoming.headers;
    const forwarded = request(soda.url + incoming.url, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(forwarded).on("error", () => outgoing.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const AUTH_URL = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const soda = await launchServer({ dashboard: true, env: { AUTH_URL } });
  try {
    await signIn(page, "admin", soda.password, AUTH_URL);
    await expect(page.getByRole("heading", { name: "Default" })).toBeVisible();
    expect(page.url()).toContain(`${AUTH_URL}/projects/`);
  } finally {
    await page.close();
    proxy.close().closeAllConnections();
    await soda.stop();
  }
});
