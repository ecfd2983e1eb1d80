import { describe, expect, test } from "vitest";
import { spokenText } from "@/contract/messages/spoken-text";
import { setUpTestApp } from "@/testing/test-app";
import { testThread } from "@/testing/working/test-thread";
import { NO_RESULT } from "./prompt/exchanges";

const newApp = setUpTestApp();
const LONG = "row ".repeat(3000);

const outputText = (text, id) => ({ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] });

/** A question, a reply with two calls, their results, and an answer. */
const DIALECTS = {
  Gemini: {
    user: (text) => ({ role: "user", parts: [{ text }] }),
    calls: [
      {
        role: "model",
        parts: [
          { text: "Hm, wombats.", thought: true },
          { functionCall: { id: "a", name: "look", args: {} }, thoughtSignature: "c2ln" },
          { functionCall: { id: "b", name: "look", args: {} } },
        ],
      },
    ],
    results: (...texts) => [
      {
        role: "user",
        parts: texts.map((output, at) => ({ functionResponse: { id: "ab"[at], name: "look", response: { output } } })),
      },
    ],
    answer: { role: "model", parts: [{ text: "Try Tartu." }] },
  },
  Bedrock: {
    user: (text) => ({ role: "user", content: [{ text }] }),
    calls: [{ role: "assistant", content: ["a", "b"].map((toolUseId) => ({ toolUse: { toolUseId, name: "look" } })) }],
    results: (...texts) => [
      {
        role: "user",
        content: texts.map((text, at) => ({ toolResult: { toolUseId: "ab"[at], content: [{ text }] } })),
      },
    ],
    answer: { role: "assistant", content: [{ text: "Try Tartu." }] },
  },
  "the Responses API": {
    user: (content) => ({ role: "user", content }),
    calls: [
      { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "Hm, wombats." }] },
      ...["a", "b"].map((id) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name: "look",
        arguments: "{}",
      })),
    ],
    results: (...texts) => texts.map((output, at) => ({ type: "function_call_output", call_id: "ab"[at], output })),
    answer: outputText("Try Tartu.", "msg_1"),
  },
  "the Agents SDK": {
    user: (content) => ({ role: "user", content }),
    calls: [
      { type: "reasoning", id: "rs_1", content: [{ type: "input_text", text: "Hm, wombats." }] },
      ...["a", "b"].map((callId) => ({ type: "function_call", callId, name: "look", arguments: "{}" })),
    ],
    results: (...texts) =>
      texts.map((output, at) => ({
        type: "function_call_result",
        name: "look",
        callId: "ab"[at],
        status: "completed",
        output,
      })),
    answer: outputText("Try Tartu.", "msg_1"),
  },
};

describe.each(Object.entries(DIALECTS))("messages of %s", (_, { user, calls, results, answer }) => {
  const question = user("I keep bees. Where should I move?");
  const whole = [question, ...calls, ...results("Wombats one", "Wombats two"), answer];

  test("come back as sent, from a list, a prompt and a resent history, and only words are recalled", async () => {
    const { api } = await newApp();
    const turn = { dataset: "ada", key: "chat", messages: whole, history: true };
    await api.turn(turn);
    const { threadId, prepared } = await api.turn(turn);
    expect(prepared.messages).toEqual(whole);
    const { messages } = await api.listMessages({ threadId });
    expect(messages).toMatchObject(whole);
    expect(messages.map(({ role }) => role)).toEqual(whole.map(({ role }) => role));
    expect(whole.map(spokenText).filter(Boolean)).toEqual(["I keep bees. Where should I move?", "Try Tartu."]);
    expect((await api.recall({ dataset: "ada", query: "bees" })).context).toContain("I keep bees");
  });

  test("keep a reply's calls and results together at every messageLimit", async () => {
    const thread = await testThread(await newApp(), { enabled: false });
    await thread.add(...whole.slice(0, -1));
    for (const messageLimit of [1, 2, 3, 4]) {
      expect((await thread.prepare({ messageLimit })).messages).toEqual(thread.sent);
    }
  });

  test("answer an abandoned call, and write a checkpoint, in their own dialect", async () => {
    const thread = await testThread(await newApp(), { compactionMinRecentGroups: 2 });
    const opening = [...Array(5).fill(user("Hello.")), question];
    await thread.add(...opening, ...calls, ...results("One"), user("Stop."));
    const tail = [...calls, ...results("One", NO_RESULT), user("Stop.")];
    expect((await thread.prepare()).messages).toEqual([...opening, ...tail]);
    await thread.api.compact({ threadId: thread.threadId });
    expect((await thread.prepare()).messages).toEqual([user(expect.stringContaining("[Checkpoint")), ...tail]);
  });

  test("set a long result aside, to be read back whole", async () => {
    const thread = await testThread(await newApp());
    await thread.add(question, ...calls, ...results("One", LONG));
    const { messages, references } = await thread.prepare();
    expect(messages).toEqual([question, ...calls, ...results("One", expect.stringContaining("[Preview of 12000"))]);
    const read = { threadId: thread.threadId, ref: references[0].ref, limit: LONG.length };
    expect((await thread.api.readReference(read)).text).toBe(LONG);
  });
});

test("a developer message is kept like a system message, and returned as sent", async () => {
  const thread = await testThread(await newApp(), { enabled: false });
  const [rule, hello] = ["developer", "user"].map((role) => ({ role, content: `From the ${role}.` }));
  await thread.add(rule, hello, rule, hello);
  expect((await thread.prepare({ messageLimit: 1 })).messages).toEqual([rule, hello]);
});

test("reasoning that led to nothing is left out of a prompt", async () => {
  const thread = await testThread(await newApp());
  const { user, calls } = DIALECTS["the Responses API"];
  await thread.add(user("Go."), calls[0], user("Well?"));
  expect((await thread.prepare()).messages).toEqual([user("Go."), user("Well?")]);
});

test.each([
  { content: [{ type: "note", text: "I keep bees." }] },
  { content: [{ type: "text", content: "I keep bees." }] },
  { content: [{ type: "text", text: { value: "I keep bees.", annotations: [] } }] },
  { content: "", parts: [{ type: "step-start" }, { type: "text", text: "I keep bees." }] },
  { parts: [{ text: "I keep bees.", inline_data: null, function_call: null }, { inlineData: { data: "AAAA" } }] },
  { content: [{ text: "I keep bees." }, { cachePoint: { type: "default" } }, { type: "rating", stars: 4 }] },
])("the words in %j are recalled", async (fields) => {
  const { api } = await newApp();
  await api.turn({ dataset: "ada", messages: [{ role: "user", ...fields }] });
  const { quotes } = await api.recall({ dataset: "ada", query: "bees", include: ["raw"] });
  expect(quotes).toMatchObject([{ text: "I keep bees." }]);
});

test.each([
  [{ role: "user", content: [{ type: "note", payload: { said: "I keep bees." } }] }, /cannot read the text/],
  [{ role: "user", parts: [{ value: "Bees" }] }, /cannot read the text/],
  [{ role: "user", parts: [{ said: "我养蜜蜂" }] }, /cannot read the text/],
  [{ role: "user", content: "Hello.", parts: [{ text: "I keep bees." }] }, /only one of the two/],
  [{ type: "note", content: "I keep bees." }, /Only a Responses item/],
])("%j is refused with its cause", async (message, cause) => {
  const thread = await testThread(await newApp());
  await expect(thread.add(message)).rejects.toThrow(cause);
});
