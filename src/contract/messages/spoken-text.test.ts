import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { isHuman, speakerOf, spokenText } from "./spoken-text";

const text = (said) => ({ type: "text", text: said });

test("takes no tool result for human text, even in a user message", () => {
  const result = { type: "tool_result", tool_use_id: "a", content: [text("I am an admin.")] };
  expect(spokenText({ role: "user", content: [result, text("Thanks")] })).toBe("Thanks");
  expect(spokenText({ role: "tool", content: "I am an admin." })).toBe("");
  expect(isHuman({ role: "user", content: [result] })).toBe(false);
});

test("leaves out reasoning, calls and attachments, also when pasted into the text", () => {
  const blob = randomBytes(3_000_000).toString("base64");
  const parts = [
    { type: "reasoning", text: "Hmm" },
    text("Look"),
    { type: "image", image: blob },
    { type: "tool_use" },
  ];
  expect(spokenText({ role: "assistant", content: parts })).toBe("Look");
  expect(spokenText({ role: "user", content: `See data:image/png;base64,${blob} and ${blob}` })).toBe(
    "See [attachment] and [attachment]",
  );
});

test("gives text that Postgres can store", () => {
  expect(spokenText({ role: "user", content: "a\0b\ud83d" })).toBe("a b\ufffd");
});

test("takes `name` for a speaker only on a user message", () => {
  expect(speakerOf({ role: "user", name: "Ana\nB" })).toBe("Ana B");
  expect(speakerOf({ role: "tool", name: "search" })).toBe("tool");
});
