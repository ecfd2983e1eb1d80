import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "./config";
import { listen } from "./listen";

test.each([
  [undefined, "127.0.0.1"],
  ["0.0.0.0", "0.0.0.0"],
])("with HOST as %s, the server is bound to %s", async (HOST, address) => {
  const { http, drain } = await listen(readConfig({ HOST, PORT: "0" }));
  onTestFinished(drain);
  expect(http.address()).toMatchObject({ address });
});
