import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings } from "@/contract/settings/settings";
import { scriptedModel } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";
import { dialects } from "@/testing/working/dialects";
import { coveredBy, promptFaults, providerFaults } from "@/testing/working/prompt-faults";
import { testThread } from "@/testing/working/test-thread";
import { headingTokens } from "./checkpoints/checkpoint-text";
import { messageTokens } from "./prompt/message-tokens";

const newApp = setUpTestApp();
const RUNS = { seed: Number(process.env.SEED ?? 4), numRuns: Number(process.env.RUNS ?? 8), endOnFailure: true };

const unit = fc.oneof(
  fc.constantFrom("plain words ", "我对花生过敏", '{"id":"x9"},', "\u{1F9EC}\0", "qzx jvk ", "\ud83d\n", "ꙮᚠ𓀀"),
  fc.string({ unit: "binary", minLength: 1, maxLength: 12 }),
);
const text = (most) => fc.tuple(unit, fc.integer({ min: 1, max: most })).map(([part, times]) => part.repeat(times));
const anyText = fc.oneof({ arbitrary: text(12), weight: 6 }, text(600));

const toolUse = fc.record({
  // Few ids, since real agents reuse them.
  id: fc.constantFrom("a", "b", "c", "d"),
  text: anyText,
  fate: fc.constantFrom("answered", "answered", "answered", "answered", "late", "abandoned"),
});
const event = fc.oneof(
  { arbitrary: fc.record({ role: fc.constant("user"), text: text(12) }), weight: 3 },
  { arbitrary: fc.record({ role: fc.constant("assistant"), text: anyText }), weight: 2 },
  fc.record({ role: fc.constant("system"), text: fc.constantFrom("Be brief.", "Never guess.") }),
  { arbitrary: fc.record({ uses: fc.uniqueArray(toolUse, { minLength: 1, selector: ({ id }) => id }) }), weight: 5 },
);
const events = fc.array(event, { minLength: 10, maxLength: 24 });

const settings = fc.record({
  maxContextWindow: fc.integer({ min: 600, max: 4000 }),
  enableTokenCounting: fc.boolean(),
  enabled: fc.constantFrom(true, true, true, false),
  autoCompactThreshold: fc.oneof(fc.integer({ min: 2, max: 12 }), fc.constant(1000)),
  compressPercentage: fc.constantFrom(0.5, 0.85, 1),
  compactionMinRecentGroups: fc.constantFrom(0, 2, 50),
  compactionSummaryPercentage: fc.constantFrom(0.05, 0.4),
  minMessagesToCompress: fc.constantFrom(1, 5, 100),
  externalizeAtChars: fc.constantFrom(400, 6000),
  previewChars: fc.constantFrom(0, 51, 300),
});

function messagesOf(happened, dialect) {
  const messages = [];
  let late = [];
  for (const [index, { role, text, uses }] of happened.entries()) {
    const overdue = late;
    late = uses?.filter(({ fate }) => fate === "late") ?? [];
    if (role) messages.push({ role, content: role === "system" ? text : `${index} ${text}` });
    else messages.push(dialect.calls(uses.map(({ id, text }) => ({ id, input: { note: text.slice(0, 2000) } }))));
    const results = [...(uses?.filter(({ fate }) => fate === "answered") ?? []), ...overdue];
    if (results.length > 0) messages.push(...dialect.results(results));
  }
  return messages;
}

/** What no cut can remove: the system messages, the latest human message and a checkpoint's heading. */
function leastTokens(sent, options) {
  const counting = { ...defaultSettings.compaction, ...options };
  const system = new Map(sent.filter(({ role }) => role === "system").map((message) => [message.content, message]));
  const human = sent.filter(({ role, content }) => role === "user" && typeof content === "string").slice(-1);
  const pinned = [...system.values(), ...human].map((message) => messageTokens(message, counting));
  return pinned.reduce((total, tokens) => total + tokens, headingTokens(sent.length, counting));
}

test.each(Object.keys(dialects))("keeps every %s prompt valid, in budget and complete", async (name) => {
  const summariser = fc.constantFrom("none", "prompt", "slow", "wordy");
  const property = fc.asyncProperty(events, settings, summariser, async (happened, options, kind) => {
    const model = kind === "none" ? undefined : scriptedModel(() => "Notes. ".repeat(kind === "wordy" ? 3000 : 5));
    const thread = await testThread(await newApp({ model }), options);
    for (const message of messagesOf(happened, dialects[name])) {
      await thread.add(message);
      const prepared = await thread.prepare({ messageLimit: 1 });
      expect(promptFaults(thread.sent, prepared)).toEqual([]);
      if (prepared.overBudget) expect(leastTokens(thread.sent, options)).toBeGreaterThan(prepared.budget);
      if (kind !== "slow" || thread.sent.length % 9 === 0) await thread.settle();
    }
    const { threadId, api, sent } = thread;
    const last = await thread.prepare();
    expect(await api.getThread({ threadId })).toMatchObject({
      lastCompactedSequence: coveredBy(last),
      compactionError: null,
    });
    expect(await thread.prepare()).toEqual(last);
    const exported = [];
    for await (const message of await api.exportThread({ threadId })) exported.push(message);
    expect(exported).toMatchObject(sent);
  });
  await fc.assert(property, RUNS);
});

test.each(Object.keys(dialects))("keeps an uncompacted %s prompt valid at any messageLimit", async (name) => {
  const property = fc.asyncProperty(events, async (happened) => {
    const thread = await testThread(await newApp(), { enabled: false });
    await thread.add(...messagesOf(happened, dialects[name]));
    for (const messageLimit of [1, 2, 3, 5, 8, 13]) {
      expect(providerFaults((await thread.prepare({ messageLimit })).messages)).toEqual([]);
    }
    expect(promptFaults(thread.sent, await thread.prepare({ messageLimit: 100, modelContextWindow: 100 }))).toEqual([]);
  });
  await fc.assert(property, RUNS);
});
