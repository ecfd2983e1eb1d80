import { expect, test } from "vitest";
import { importThreadsInput } from "@/contract/history";
import { limits } from "@/contract/limits";
import { newMessage } from "@/contract/messages/message";
import { procedures } from "./procedure-list";

/** The paths of the lists whose items are checked, and whose length is not. */
function unboundedLists(schema, path = "") {
  if (typeof schema !== "object" || schema === null) return [];
  const isChecked = schema.type === "array" && Object.keys(schema.items ?? {}).length > 0;
  const own = isChecked && !(schema.maxItems <= limits.batchItems) ? [path] : [];
  return [...own, ...Object.entries(schema).flatMap(([key, inner]) => unboundedLists(inner, `${path}/${key}`))];
}

// Two million wrong items, each with an issue of its own, fill a 512 MB heap.
test("every list that a procedure takes is refused by its length, before its items are checked", () => {
  expect(procedures.flatMap(({ name, inputSchema }) => unboundedLists(inputSchema(), name))).toEqual([]);
});

test("a message's wrong parts, and an import's too many messages, are one issue", () => {
  const wrong = Array(1000).fill(0);
  expect(newMessage.safeParse({ role: "user", parts: [{}, ...wrong] }).error.issues).toMatchObject([
    { path: ["parts", 1] },
  ]);
  const threads = ["a", "b"].map((key) => ({ key, messages: wrong }));
  expect(importThreadsInput.safeParse({ dataset: "ann", threads }).error.issues).toMatchObject([
    { message: "Send at most 1000 messages in all." },
  ]);
});
