import { randomBytes } from "node:crypto";
import { deflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { scriptedModel } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";
import { dialects } from "@/testing/working/dialects";
import { promptFaults, providerFaults, realTokens } from "@/testing/working/prompt-faults";
import { chat, testThread, user } from "@/testing/working/test-thread";
import { NO_RESULT } from "./prompt/exchanges";

const newApp = setUpTestApp();
const newThread = async (options, model?) => testThread(await newApp({ model }), options);
const system = (content) => ({ role: "system", content });
const timesIn = (prepared, text) => JSON.stringify(prepared.messages).split(text).length - 1;

describe("uncompacted", () => {
  test("gives each system message once and first, then the last messages from a human one on, with none of Soda's fields", async () => {
    const thread = await newThread({ enabled: false });
    const own = { id: "x", metadata: { a: 1 }, tokens: { total: 3 }, model: "m", createdAt: "2026-01-01T00:00:00Z" };
    await thread.add(system("Be brief."), ...chat(4), system("Be kind."), system("Be brief."), {
      ...user("Hi"),
      ...own,
    });
    expect(await thread.prepare({ messageLimit: 2 })).toMatchObject({ messageCount: 8, truncated: true, budget: null });
    const { messages } = await thread.prepare({ messageLimit: 2 });
    expect(messages).toEqual([system("Be kind."), system("Be brief."), ...chat(4).slice(2), user("Hi")]);
    expect(await thread.prepare({ messageLimit: 5 })).toMatchObject({ messageCount: 8, truncated: false });
  });

  test("gives an empty thread as no messages, and a long tool result whole", async () => {
    const thread = await newThread({ enabled: false });
    expect(await thread.prepare()).toMatchObject({ messages: [], truncated: false, compacted: false, tokenCount: 0 });
    await thread.add(
      dialects.openai.calls([{ id: "a" }]),
      ...dialects.openai.results([{ id: "a", text: "x ".repeat(9000) }]),
    );
    expect((await thread.prepare()).messages).toEqual(thread.sent);
  });
});

describe.each(Object.entries(dialects))("in the %s dialect", (_, { calls, results }) => {
  const [a, b] = ["A", "B"].map((id) => results([{ id, text: `result-${id}` }]));
  const both = calls([{ id: "A" }, { id: "B" }]);

  test("keeps parallel calls with their results at every messageLimit, and never opens on a call", async () => {
    const thread = await newThread({ enabled: false });
    await thread.add(...chat(3), both, ...a, ...b, { role: "assistant", content: "Done." });
    for (let messageLimit = 1; messageLimit <= 7; messageLimit++) {
      const prepared = await thread.prepare({ messageLimit });
      expect(providerFaults(prepared.messages)).toEqual([]);
      expect(prepared.messages[0]).not.toEqual(both);
      expect([timesIn(prepared, "result-A"), timesIn(prepared, "result-B")]).toEqual(
        messageLimit > 1 ? [1, 1] : [0, 0],
      );
    }
  });

  test("leaves a call that is pending out of a checkpoint", async () => {
    const thread = await newThread({ compactionMinRecentGroups: 0 });
    await thread.add(...chat(7), both, ...a);
    expect(await thread.api.compact({ threadId: thread.threadId })).toMatchObject({ toSequence: 7 });
    await thread.add(...b);
    expect((await thread.prepare()).messages.slice(-3)).toEqual([both, ...a, ...b]);
  });

  test("answers an abandoned call with a placeholder, until its result comes after all", async () => {
    const thread = await newThread({});
    await thread.add(user("Go"), both, ...a, ...chat(60));
    const abandoned = await thread.prepare();
    expect(promptFaults(thread.sent, abandoned)).toEqual([]);
    expect(timesIn(abandoned, NO_RESULT)).toBe(1);

    await thread.add(...b);
    const answered = await thread.prepare();
    expect(promptFaults(thread.sent, answered)).toEqual([]);
    expect([timesIn(answered, NO_RESULT), timesIn(answered, "result-B")]).toEqual([0, 1]);
  });

  test("keeps the rule, the question and provider metadata through 40 tool rounds", async () => {
    const thread = await newThread({ maxContextWindow: 2000 });
    const opening = [
      system("Never book a middle seat."),
      { ...user("Which flight?"), providerOptions: { x: { y: 1 } } },
    ];
    await thread.add(...opening);
    for (let round = 0; round < 40; round++) {
      const call = calls([{ id: "A" }]);
      (call.content ?? call.tool_calls)[0].providerOptions = { google: { thoughtSignature: `sig${round}` } };
      await thread.add(call, ...results([{ id: "A", text: "seat ".repeat(60) }]));
      if (round % 8 !== 7) continue;
      const { messages } = await thread.prepare();
      expect(messages).toEqual(expect.arrayContaining([...opening, call]));
    }
    expect(timesIn(await thread.prepare(), "Which flight?")).toBe(1);
  });

  test("shows the newest result as a preview when even a read-back chunk would break the budget", async () => {
    const thread = await newThread({ maxContextWindow: 1000 });
    const read = { id: "A", name: "readReference" };
    await thread.add(user("Go"), calls([read]), ...results([{ ...read, text: "chunk ".repeat(2000) }]));
    const prepared = await thread.prepare();
    expect(promptFaults(thread.sent, prepared)).toEqual([]);
    expect(prepared).toMatchObject({ overBudget: false, references: [{ ref: "m3", chars: 12_000 }] });
    expect(prepared.messages.at(-2)).toEqual(calls([read]));
  });
});

test("keeps four of Anthropic's cache marks: the system prompt's and the newest", async () => {
  const thread = await newThread({ enabled: false });
  const mark = { type: "ephemeral" };
  const native = (text) => ({ role: "user", content: [{ type: "text", text, cache_control: mark }] });
  const viaSdk = (message) => ({ ...message, providerOptions: { anthropic: { cacheControl: mark } } });
  const turns = Array.from({ length: 10 }, (_, turn) => (turn % 2 ? native(`${turn}`) : viaSdk(user(`${turn}`))));
  await thread.add(viaSdk(system("Rules")), ...turns);

  const prepared = await thread.prepare();
  expect(timesIn(prepared, "ephemeral")).toBe(4);
  expect([prepared.messages[0], ...prepared.messages.slice(-3)]).toEqual([thread.sent[0], ...turns.slice(-3)]);
  expect((await thread.api.listMessages({ threadId: thread.threadId })).messages).toMatchObject(thread.sent);
});

const image = randomBytes(675_000).toString("base64");

test.each([
  ["an AI SDK part", { type: "image", image }],
  ["an OpenAI part", { type: "image_url", image_url: { url: `data:image/png;base64,${image}` } }],
  ["an Anthropic block", { type: "image", source: { type: "base64", media_type: "image/png", data: image } }],
])("returns a 900 kB image in %s whole, at a bounded cost, and never as text", async (_, part) => {
  const model = scriptedModel(() => "Notes.");
  const thread = await newThread({ maxContextWindow: 8000 }, model);
  const { api, threadId } = thread;
  await thread.add({ role: "user", content: [{ type: "text", text: "What is in this old photo?" }, part] });
  const prepared = await thread.prepare();
  expect(prepared.messages).toEqual(thread.sent);
  expect(prepared.tokenCount).toBeLessThan(2000);

  await thread.add(...chat(8));
  await api.compact({ threadId });
  expect(model.calls[0].input).toContain("old photo");
  expect(model.calls[0].input.length).toBeLessThan(2000);
  expect((await api.searchThread({ threadId, q: image.slice(0, 40) })).hits).toEqual([]);
});

/** With `packed`, its pages are in a compressed object stream, as most programs write them. */
function pdfOf(pages, packed = false) {
  const objects = `<</Type /Pages /Count ${pages}>>${"<</Type/Page /Parent 1 0 R>>\n".repeat(pages)}`;
  const stream = ["2 0 obj <</Type /ObjStm /Filter /FlateDecode>>\nstream\r\n", deflateSync(objects), "\nendstream"];
  return Buffer.concat(["%PDF-1.5\n", ...(packed ? stream : [objects])].map((part) => Buffer.from(part))).toString(
    "base64",
  );
}

const [pdf, csv] = [pdfOf(40), btoa("1,bees,214\n".repeat(5000))];

test.each([
  ["the AI SDK's PDF", { type: "file", mediaType: "application/pdf", filename: "image.pdf", data: pdf }, 120_000],
  ["OpenAI's PDF", { type: "file", file: { file_data: `data:application/pdf;base64,${pdf}` } }, 120_000],
  ["Anthropic's PDF", { type: "document", source: { type: "base64", data: pdfOf(40, true) } }, 120_000],
  ["Gemini's PDF", { inlineData: { mimeType: "application/pdf", data: pdfOf(1, true) } }, 3000],
  ["Bedrock's CSV", { document: { format: "csv", name: "images", source: { bytes: csv } } }, 35_000],
  ["a recording", { type: "input_audio", input_audio: { format: "mp3", data: image } }, 6750],
  ["a file's address", { type: "file", mediaType: "application/pdf", data: "https://example.com/a.pdf" }, 1600],
])("counts %s by what it holds", async (_, part, least) => {
  const thread = await newThread({ enabled: false });
  await thread.add({ role: "user", content: [part] });
  const { tokenCount } = await thread.prepare();
  expect(tokenCount).toBeGreaterThanOrEqual(least);
  expect(tokenCount).toBeLessThan(least * 1.5);
});

test("a long PDF leaves the prompt once it has been answered, and is overBudget until then", async () => {
  const thread = await newThread({ maxContextWindow: 32_000 });
  await thread.add({ role: "user", content: [{ type: "file", mediaType: "application/pdf", data: pdf }] });
  expect((await thread.prepare()).overBudget).toBe(true);
  await thread.add({ role: "assistant", content: "Read." }, user("Thanks."));
  const prepared = await thread.prepare();
  expect([prepared.overBudget, timesIn(prepared, pdf)]).toEqual([false, 0]);
});

test.each([false, true])(
  "a system message gives way to itself with a new date or block, compacted %s",
  async (enabled) => {
    const thread = await newThread({ enabled });
    const { api } = thread;
    const rules = [
      "Never mention prices.",
      "Never mention rivals.",
      "Meet on 2026-05-04.",
      "Meet on 2026-05-06.",
      "The limit is now 5.",
      "The limit is now 6.",
    ];
    await thread.add(...rules.map(system));
    let latest;
    for (const day of ["Monday, May 4, 2026", "Tuesday, June 9, 2026", "2026-07-01T09:30:00.000Z"]) {
      const { context } = await api.recall({ dataset: "ada", query: "What do I keep?" });
      latest = [`Today is ${day}.`, `Help the user. Current time: ${day}\nYou remember:\n${context}\nBe brief.`].map(
        system,
      );
      await thread.add(...latest, ...chat(2));
      await api.addFacts({ dataset: "ada", facts: [{ predicate: "keeps", object: `bees of ${day}` }] });
      await api.putNote({ dataset: "ada", text: `What I keep on ${day}:\nbees`, pinned: day.includes("May") });
      await api.turn({ dataset: "ada", messages: [user(`I keep hens since ${day}.`)] });
    }
    expect(latest[1].content).toMatch(/# PROFILE.*# QUOTES/s);
    const { messages } = await thread.prepare();
    expect(messages.filter(({ role }) => role === "system")).toEqual([...rules.map(system), ...latest]);
  },
);

test("holds the budget on text that costs far more than its length suggests", async () => {
  const thread = await newThread({ maxContextWindow: 3000 });
  for (const unit of ["ꙮᚠ𓀀", "qz xj vk ", "\u0001\u0002", "!@#$%^&*"]) {
    await thread.add(...Array.from({ length: 12 }, () => ({ role: "assistant", content: unit.repeat(60) })));
    const { messages, overBudget } = await thread.prepare();
    expect(overBudget).toBe(false);
    expect(realTokens(messages)).toBeLessThanOrEqual(2700);
  }
});

test("says overBudget for a system prompt that cannot fit, and starts no loop of summaries", async () => {
  const model = scriptedModel(() => "Notes.");
  const thread = await newThread({ maxContextWindow: 2000, modelContextWindowPercent: 1 }, model);
  await thread.add(system("rule ".repeat(2500)), ...chat(9));
  for (let time = 0; time < 10; time++) {
    const prepared = await thread.prepare();
    expect(prepared).toMatchObject({ overBudget: true, budget: 2000 });
    expect(promptFaults(thread.sent, prepared)).toEqual([]);
    await thread.settle();
  }
  expect(model.calls).toHaveLength(1);
});

test("extends the last prompt byte for byte between checkpoints, also past a new question", async () => {
  const thread = await newThread({ maxContextWindow: 1500 });
  const { calls, results } = dialects.openai;
  const round = [calls([{ id: "a" }]), ...results([{ id: "a", text: "row ".repeat(50) }])];
  let before = await thread.prepare();
  let checkpoints = 0;
  for (const message of [1, 2, 3].flatMap((turn) => [user(`Question ${turn}`), ...Array(7).fill(round).flat()])) {
    await thread.add(message);
    const after = await thread.prepare();
    if (after.compacted && after.messages[0].content !== before.messages[0].content) checkpoints++;
    else expect(JSON.stringify(after.messages.slice(0, -1))).toBe(JSON.stringify(before.messages));
    before = after;
  }
  expect(checkpoints).toBeGreaterThan(1);
  expect(checkpoints).toBeLessThan(6);
});

test("takes reserved tokens out of the budget", async () => {
  const thread = await newThread({ maxContextWindow: 2000 });
  await thread.add(...chat(30));
  expect(await thread.prepare()).toMatchObject({ compacted: false });
  const prepared = await thread.prepare({ reservedTokens: 1400 });
  expect(prepared).toMatchObject({ budget: 400, compacted: true, overBudget: false });
});

test("checkpoints a backlog far past the budget at once, keeping its goal and its latest question", async () => {
  const thread = await newThread({ maxContextWindow: 4000 });
  const replies = Array.from({ length: 900 }, (_, step) => ({ role: "assistant", content: `Step ${step}` }));
  await thread.add(user("Port the parser."), ...replies);
  await thread.add(user("Now the tests."), ...replies);
  await thread.add(...replies);
  const prepared = await thread.prepare();
  expect(promptFaults(thread.sent, prepared)).toEqual([]);
  expect(prepared.messages[0].content).toContain("- m1 user: Port the parser.");
});
