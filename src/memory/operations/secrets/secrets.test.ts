import { text } from "node:stream/consumers";
import { sql } from "drizzle-orm";
import { describe, expect, it } from "vitest";
import { chat } from "@/admin/inspect/chat";
import { DAY_MS } from "@/contract/time";
import { rowsOf } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { projects } from "@/db/schema/projects";
import { applySettings } from "@/memory/operations/change-settings";
import { createRecallLog } from "@/memory/recall/log/create-recall-log";
import { fullAccess } from "@/projects/projects";
import { madeUpSecrets } from "@/testing/made-up-secrets";
import { DATASET as dataset, setUpPipelineApp } from "@/testing/pipeline-app";
import { extractedFact, messagesIn, replyWith } from "@/testing/pipeline-script";
import { scriptedEmbedder, scriptedModel } from "@/testing/scripted-models";
import { changeSettings } from "@/testing/test-operator";
import { maskStoredSecrets } from "./mask-stored-secrets";

const newApp = setUpPipelineApp();
const secrets = madeUpSecrets();
const ofKind = (name) => secrets.find(({ kind }) => kind === name);
const [card, key, twilio] = [ofKind("Visa with spaces"), ofKind("RSA key"), ofKind("Twilio token")];
const OFF = { privacy: { maskSecrets: false } };

/** The kinds of which a text holds ten characters in a row, in any case and with any spacing. */
function kindsIn(text) {
  const bare = (each) => each.replace(/\\+[nr]|[^\p{L}\p{N}]/gu, "").toLowerCase();
  const searched = bare(text);
  return secrets
    .filter(({ secret }) =>
      (bare(secret.replace(/-----[^-]+-----/g, "")).match(/.{10}/g) ?? []).some((piece) => searched.includes(piece)),
    )
    .map(({ kind }) => kind);
}

/** A model that repeats all that it is shown, in every field that it writes. */
function parrot({ purpose, input }) {
  if (purpose === "judge") return { verdicts: [] };
  if (["checkpoint", "synthesis", "chat"].includes(purpose)) return input;
  const shown = messagesIn(input);
  const texts = shown.map(({ text }) => text);
  if (purpose === "summarise") return { summary: texts.join(" "), keyLearnings: texts };
  const facts = shown.flatMap(({ id, text }) => {
    const object = /(?:I use |token is |phrase: )(.{1,150}?)(?: for work|$)/.exec(
      text.replace(/I use (my Twilio|seed)/, ""),
    )?.[1];
    const fields = { message: id, quote: text, text, predicate: "uses", object, objectType: "THING" as const };
    return id && object ? [extractedFact(fields)] : [];
  });
  return replyWith(facts, input);
}

async function watchedApp(settings = {}, { withModel = true } = {}) {
  const [model, embedder] = [scriptedModel(parrot), scriptedEmbedder({ dimensions: 4 })];
  const app = await newApp({ settings, embedder, model: withModel ? model : undefined });
  const { db } = app.services;
  app.services.recallLog = createRecallLog(app.services);
  return {
    ...app,
    model,
    embedder,
    /** Every table, and every kind of request to a model, that holds a secret once all work is done. */
    async leaks() {
      await app.drain();
      await app.services.recallLog?.flush();
      const places = new Map<string, string>();
      for (const { name } of await rowsOf(db, sql`select tablename as name from pg_tables where schemaname = 'public'`))
        places.set(name, JSON.stringify(await rowsOf(db, sql`select t::text from ${sql.identifier(name)} t`)));
      for (const call of model.calls) places.set(call.purpose, places.get(call.purpose) + JSON.stringify(call));
      places.set("embedder", JSON.stringify(embedder.calls.map(({ texts }) => texts)));
      return [...places].flatMap(([place, text]) => (kindsIn(text).length > 0 ? place : [])).sort();
    },
  };
}

const all = secrets.map(({ said }) => `I use ${said} for work`);
const smallTalk = Array.from({ length: 14 }, (_, n) => ({ role: n % 2 ? "assistant" : "user", content: `Part ${n}.` }));
const toolRound = (content) => [
  "Read my settings.",
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "a", type: "function", function: { name: "read", arguments: JSON.stringify({ content }) } }],
  },
  { role: "tool", tool_call_id: "a", content },
];

async function compacted(app, messages) {
  const threadId = await app.converse([...messages, ...smallTalk]);
  expect(await app.api.compact({ threadId })).toMatchObject({ compactedCount: expect.any(Number) });
  return threadId;
}

/** What long-term memory gives back, through each kind of read. */
async function served({ api }) {
  const include = ["raw", "episodes", "history", "trace", "synthesis"];
  const { facts, entities, episodes, recalls } = await api.exportDataset({ dataset });
  const asked = [undefined, "What do I use for work?", "my card, key or token"];
  const blocks = await Promise.all(
    asked.map((query) => api.recall({ dataset, query, include, maxTokens: 20_000, minScore: 0 })),
  );
  return JSON.stringify([facts, entities, episodes, recalls, blocks, await api.getProfile({ dataset })]);
}

const NOTE_TABLES = ["note_passages", "note_versions"];

/** Each way in, the tables that rightly keep what came that way, and the model calls that it must have led to. */
const WAYS_IN = {
  "a user's messages": {
    send: (app) => compacted(app, all),
    calls: ["summarise", "extract", "checkpoint", "synthesis"],
  },
  "one long message": { send: (app) => compacted(app, [all.join(".\n")]), calls: ["extract", "checkpoint"] },
  "the assistant's reply": {
    send: (app) =>
      compacted(app, ["Set it up.", { role: "assistant", content: all.map((line) => `- ${line}`).join("\n") }]),
    calls: ["summarise", "checkpoint"],
  },
  "a tool's call and result": { send: (app) => compacted(app, toolRound(all.join("\n"))), calls: ["checkpoint"] },
  "a checkpoint made of previews": {
    withModel: false,
    send: (app) => compacted(app, [...all.slice(0, 12), ...toolRound(twilio.said)]),
  },
  "a message that loses a sentence": {
    async send(app) {
      await compacted(app, [`I keep bees. I use ${key.said} for work. I use ${card.said} for work`]);
      const { facts } = await app.api.addFacts({ dataset, facts: [{ predicate: "keeps", object: "bees" }] });
      await app.api.deleteFact({ dataset, factId: facts[0].factId });
    },
  },
  turns: {
    async send({ api }) {
      for (const content of [card.said, "Yes", key.said, "Go on", `${"x ".repeat(1200)}${key.said}`])
        await api.turn({ dataset, key: "chat", messages: [{ role: "user", content }] });
    },
  },
  queries: {
    async send(app) {
      await app.converse(["I use a red pen for work"]);
      for (const query of [all.slice(0, 15).join("\n"), key.said]) {
        await app.api.recall({ dataset, query, include: ["synthesis", "episodes"] });
        await app.api.searchEpisodes({ dataset, q: query.slice(0, 900) });
      }
    },
    keeps: [],
    calls: ["synthesis"],
  },
  "a message that a written fact cites": {
    async send({ api, chat }) {
      const { messages } = await api.listMessages({ threadId: await chat([`I pay by Visa, with ${card.said}.`]) });
      const sources = [{ messageId: messages[0].messageId }];
      await api.addFacts({ dataset, facts: [{ predicate: "pays by", object: "Visa", sources }] });
    },
  },
  "a note": {
    send: ({ api }) => api.putNote({ dataset, text: all.join("\n\n") }),
    keeps: NOTE_TABLES,
    isServed: true,
    calls: ["synthesis"],
  },
  "written facts that the daily pass compares": {
    async send({ api, clock, drain }) {
      const facts = ["uses", "makes use of"].map((predicate) => ({ predicate, object: card.secret }));
      await api.addFacts({ dataset, facts });
      await drain();
      clock.advance(2 * DAY_MS);
    },
    keeps: ["facts"],
    isServed: true,
    calls: ["judge"],
  },
  "an import": {
    send: ({ api }) =>
      api.importThreads({
        dataset,
        threads: [{ key: "old", messages: all.map((content) => ({ role: "user", content })) }],
      }),
  },
  "the playground's chat": {
    async send({ services, projectId, chat: say }) {
      await say(["Hello, I keep bees."]);
      const ctx = { ...services, access: await fullAccess(services.db, projectId) };
      const messages = [key, card].map(({ said }) => ({ role: "user", text: said }));
      await text(chat(ctx, { dataset, context: twilio.said, messages }));
    },
    keeps: [],
    calls: ["chat"],
  },
  "a written fact": {
    async send(app) {
      await app.api.addFacts({ dataset, facts: [{ predicate: "uses", object: card.secret, pinned: true }] });
      await app.converse(["I use a red pen for work"]);
    },
    keeps: ["facts"],
    isServed: true,
    calls: ["extract", "synthesis"],
  },
};

describe("a secret", () => {
  it.each(Object.keys(WAYS_IN))("in %s reaches no other table and no model", async (way) => {
    const { send, keeps = ["messages"], calls = [], isServed = false, withModel } = WAYS_IN[way];
    const app = await watchedApp({}, { withModel });
    await send(app);
    expect(kindsIn(await served(app)).length > 0).toBe(isServed);
    expect(await app.leaks()).toEqual(keeps);
    expect(app.model.calls.map(({ purpose }) => purpose)).toEqual(expect.arrayContaining(calls));
    expect(app.embedder.calls).not.toEqual([]);
  });

  it("stays in the transcript and the prompt, and the words around it are remembered and cited", async () => {
    const app = await watchedApp();
    const content = `I use ${card.said} for work. My order number is 4242424242424242. The wifi password is otter-lamp.`;
    const threadId = await app.converse([content]);
    expect((await app.api.prepare({ threadId })).messages).toEqual([{ role: "user", content }]);
    const { facts } = await app.api.listFacts({ dataset });
    expect(facts).toMatchObject([{ object: "[card number]", sourceQuote: expect.stringContaining("otter-lamp") }]);
    expect(facts[0].sourceQuote).toHaveLength(content.length);
    const { context } = await app.api.recall({ dataset, query: "What is the wifi password?" });
    expect(context).toContain("I use [card number] for work. My order number is 4242424242424242.");
    expect(context).toContain("otter-lamp");
  });

  it("is erased from the log with the message that held it", async () => {
    const { api } = await watchedApp();
    const { threadId } = await api.turn({
      dataset,
      messages: [{ role: "user", content: `Pay Ana with ${card.said}` }],
    });
    expect((await api.exportDataset({ dataset })).recalls).toMatchObject([{ query: "Pay Ana with [card number]" }]);
    await api.deleteMessage({ threadId, messageId: (await api.listMessages({ threadId })).messages[0].messageId });
    expect((await api.exportDataset({ dataset })).recalls).toMatchObject([{ query: null }]);
  });
});

const turnOn = ({ services }) => services.db.update(projects).set({ settings: {} });

const WAYS_TO_CLEAN = {
  "as Soda starts after the upgrade": async (app) => {
    await turnOn(app);
    await app.services.db.update(datasets).set({ unmasked: true });
    await maskStoredSecrets(app.services);
  },
  "when masking is turned on": async (app) => {
    await turnOn(app);
    await applySettings(app.services, { projectId: app.projectId, reset: ["privacy"] });
  },
  "as Soda starts, if it stopped just after masking was turned on": async ({ services, projectId }) => {
    // The first that is done once the setting has committed.
    const recallLog = { flush: () => Promise.reject(new Error("Stopped")) };
    await expect(changeSettings({ ...services, recallLog }, { projectId, reset: ["privacy"] })).rejects.toThrow(
      "Stopped",
    );
    await maskStoredSecrets(services);
  },
  "as an archive is restored": async (app) => {
    let text = "";
    for await (const record of await app.api.archiveDataset({ dataset })) text += `${JSON.stringify(record)}\n`;
    await app.api.forgetDataset({ dataset });
    await turnOn(app);
    await app.api.restoreArchive({ dataset, text, last: true });
  },
};

describe("what was stored unmasked", () => {
  it.each(Object.keys(WAYS_TO_CLEAN))("is masked %s, and nothing else is lost", async (way) => {
    const app = await watchedApp(OFF);
    const { api } = app;
    const threadId = await compacted(app, [...all, ...toolRound(all.join("\n"))]);
    await app.converse([`I use ${ofKind("GitHub token").said} for work, sometimes`]);
    await api.deleteEpisode({ episodeId: (await app.episodes()).at(-1).episodeId });
    await api.recall({ dataset, query: card.said });
    const written = { predicate: "pays with", object: madeUpSecrets(1)[1].secret, objectType: "THING" };
    await api.addFacts({ dataset, facts: [written] });
    expect(kindsIn(await served(app))).toHaveLength(secrets.length);
    const tables = ["checkpoints", "entities", "episodes", "facts", "messages", "passages", "recalls", "tellings"];
    expect(await app.leaks()).toEqual(
      [...tables, "checkpoint", "extract", "summarise", "synthesis", "embedder"].sort(),
    );
    const before = await api.exportDataset({ dataset });

    await WAYS_TO_CLEAN[way](app);
    app.model.calls.length = app.embedder.calls.length = 0;
    expect(kindsIn(await served(app))).toEqual([]);
    const after = await api.exportDataset({ dataset });
    expect(after.threads).toEqual(before.threads);
    expect(after.facts.map(({ factId }) => factId)).toEqual(before.facts.map(({ factId }) => factId));
    expect(after.facts).toContainEqual(expect.objectContaining({ object: written.object, objectIsEntity: true }));
    expect(after.episodes[0].summary).toContain("I use [card number] for work");

    await api.addMessages({ threadId, messages: [{ role: "user", content: "I use a pen for work" }, ...smallTalk] });
    await api.compact({ threadId });
    await api.endThread({ threadId });
    expect(await app.leaks()).toEqual(["messages"]);
  });
});

it("shows the judge what extraction saw, where masking is off", async () => {
  const said = `I pay with ${card.said}`;
  const fact = { message: 1, quote: said, text: said, predicate: "pays with", object: card.said, oneValue: true };
  const model = scriptedModel((call) =>
    call.purpose === "extract" ? { facts: [extractedFact(fact)], otherNames: [] } : parrot(call),
  );
  const app = await newApp({ settings: OFF, model });
  await app.api.addFacts({ dataset, facts: [{ predicate: "pays with", object: "cash" }] });
  await app.converse([said]);
  const shown = model.calls.filter(({ input }) => input.includes(card.said)).map(({ purpose }) => purpose);
  expect(shown).toEqual(["summarise", "extract", "judge"]);
});
