import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY_MS } from "@/contract/time";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, type PipelineApp, setUpPipelineApp } from "@/testing/pipeline-app";
import { scriptedModel } from "@/testing/scripted-models";
import { isRewording } from "./branches";

const createApp = setUpPipelineApp();
const newApp = () => createApp({ model: everydayModel() });

const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });

async function transcript({ api }: PipelineApp, threadId: string) {
  return (await api.listMessages({ threadId, limit: 100 })).messages;
}
const said = async (app, threadId) => (await transcript(app, threadId)).map(({ content }) => content);

const remembered = async ({ api }, query, options = {}) =>
  (await api.recall({ dataset: DATASET, query, maxTokens: 2000, ...options })).context;

it.each([
  ["Vivo en Madrid.", "Vivo en Sevilla.", true],
  ["我住在北京。", "我住在南京。", true],
  ["I keep bees.", "I play cello.", false],
  ["我住在北京。", "我喜欢喝茶。", false],
])("a short edit, from %s to %s, is a rewording: %s", (before, after, expected) => {
  expect(isRewording({ role: "user", content: before }, { role: "user", content: after })).toBe(expected);
});

it("takes a reworded first message for an edit while its reply is still to come", async () => {
  const { api } = await newApp();
  const start = (content) => api.startTurn({ dataset: DATASET, key: "a", messages: [{ role: "user", content }] });
  await start("I live in Lyon.");
  await start("I live in Turin.");
  expect((await api.recall({ dataset: DATASET })).context).toMatch(/^(?!.*Lyon).*Turin/s);
});

describe("a turn with the app's history", () => {
  const chat = [
    user("Hello"),
    reply("Hi"),
    user("I keep bees."),
    reply("Shall I note it?"),
    user("yes"),
    reply("Done"),
  ];

  async function started(history = chat) {
    const app = await newApp();
    const send = (messages, options = {}) =>
      app.api.turn({ dataset: DATASET, key: "chat", history: true, messages, ...options });
    const { threadId } = await send(history);
    const ids = async () => (await transcript(app, threadId)).map(({ messageId }) => messageId);
    return { app, send, threadId, ids };
  }

  it("replaces a reworded message, and the fact that it gave", async () => {
    const { app, send, threadId } = await started([...chat.slice(0, 2), user("Now I keep bees."), reply("Noted")]);
    await app.api.endThread({ threadId });
    await app.drain();
    const edited = [...chat.slice(0, 2), user("Now I keep goats.")];
    const { prepared } = await send(edited);
    expect(prepared.messages).toEqual(edited);
    expect(await remembered(app, "bees")).not.toContain("bees");
  });

  it("replaces a regenerated reply, and no other message", async () => {
    const { send, ids } = await started();
    const before = await ids();
    expect((await send(chat.slice(0, -1), { regenerate: true })).prepared.messages).toEqual(chat.slice(0, -1));
    await send(chat);
    const regenerated = [...chat.slice(0, -1), reply("Noted")];
    expect((await send(regenerated)).prepared.messages).toEqual(regenerated);
    expect((await ids()).slice(0, -1)).toEqual(before.slice(0, -1));
  });

  it("retires nothing for the last six messages, and keeps a second yes", async () => {
    const { send, ids } = await started();
    const before = await ids();
    const longer = [...chat, user("yes"), reply("Done"), user("yes")];
    expect((await send(longer.slice(-6))).prepared.messages).toEqual(longer);
    expect((await send(longer)).prepared.messages).toEqual(longer);
    expect((await ids()).slice(0, 6)).toEqual(before);
  });

  it("takes a moved cache mark or dropped reasoning for no edit", async () => {
    const thought = reply([
      { type: "reasoning", text: "Greet back." },
      { type: "text", text: "Hi" },
    ]);
    const { send, ids } = await started([user("Hello"), thought]);
    const before = await ids();
    await send([user([{ type: "text", text: "Hello", cache_control: { type: "ephemeral" } }]), reply("Hi")]);
    expect(await ids()).toEqual(before);
  });

  it("replaces a system prompt that changed, and nothing after it", async () => {
    const system = (content) => ({ role: "system", content });
    const { send, ids } = await started([system("It is Monday."), ...chat]);
    const [, ...before] = await ids();
    const { prepared } = await send([system("It is Tuesday."), ...chat.slice(-2), user("Thanks")]);
    expect(prepared.messages).toEqual([system("It is Tuesday."), ...chat, user("Thanks")]);
    expect((await ids()).slice(0, 6)).toEqual(before);
  });

  it("keeps its checkpoint when the system prompt changes", async () => {
    const model = scriptedModel(() => "Notes.");
    const { api } = await createApp({ model });
    const send = (content) =>
      api.turn({ dataset: DATASET, key: "chat", history: true, messages: [{ role: "system", content }, ...chat] });
    const { threadId } = await send("It is Monday.");
    await api.compact({ threadId });
    const [, ...before] = (await api.prepare({ threadId })).messages;
    expect(before[0].content).toContain("Notes.");
    const { prepared } = await send("It is Tuesday.");
    expect(prepared.messages).toEqual([{ role: "system", content: "It is Tuesday." }, ...before]);
  });

  it("keeps out the deleted end of a conversation, until the user says it again", async () => {
    const app = await newApp();
    const send = (messages, regenerate = false) =>
      app.api.turn({ dataset: DATASET, key: "chat", history: true, messages, regenerate });
    const history = [user("Hi"), reply("Hello"), user("I smoke"), reply("Noted")];
    const { threadId } = await send(history);
    for (const { messageId } of (await transcript(app, threadId)).slice(2)) {
      await app.api.deleteMessage({ threadId, messageId });
    }
    await send(history);
    history.push(user("Any news?"));
    await send(history, true);
    expect(await said(app, threadId)).toEqual(["Hi", "Hello", "Any news?"]);
    await send([...history, user("I smoke")]);
    expect(await said(app, threadId)).toEqual(["Hi", "Hello", "Any news?", "I smoke"]);
  });

  it("does not store again a message that was deleted", async () => {
    const { app, send, threadId, ids } = await started();
    await app.api.deleteMessage({ threadId, messageId: (await ids())[2] });
    await send([...chat, user("Thanks")]);
    expect(await said(app, threadId)).toEqual(["Hello", "Hi", "Shall I note it?", "yes", "Done", "Thanks"]);
  });

  it("takes other content under the same id for an edit", async () => {
    const { send } = await started([{ ...user("Helo"), id: "1" }, reply("Pardon?")]);
    expect((await send([{ ...user("Hello"), id: "1" }])).prepared.messages).toEqual([user("Hello")]);
  });

  it("stores a history once when it comes twice at once", async () => {
    const { app, send, threadId } = await started();
    await Promise.all([send([...chat, user("More")]), send([...chat, user("More")])]);
    expect(await said(app, threadId)).toHaveLength(7);
  });
});

describe.each([true, "whole"])("with history: %s", (history) => {
  const chat = [user("Hi"), reply("Hello"), user("Now I keep bees. I play cello."), reply("Lovely")];

  async function learnt(messages = chat) {
    const app = await newApp();
    const send = (sent, options = {}) =>
      app.api.turn({ dataset: DATASET, key: "chat", history, messages: sent, regenerate: true, ...options });
    const { threadId } = await send(messages);
    async function extract() {
      await app.api.endThread({ threadId });
      await app.drain();
    }
    await extract();
    return { app, send, threadId, extract };
  }
  const facts = async (app) => (await app.claims()).sort();
  const BOTH = ["user keeps bees", "user plays cello"];

  it.each([
    ["a call for a title", [user("Write a title for this chat.")]],
    ["a call for a title that quotes the chat", [user("Title: Now I keep bees. I play cello.")]],
    ["a stale tab", [...chat.slice(0, 2), user("What is the time?")]],
    ["a new chat that opens alike", [user("Hi")]],
    ["a new chat that goes on alike", [user("Hi"), reply("Hello"), user("Any news?")]],
  ])("%s costs no memory, and the chat goes on as it was", async (_, other) => {
    const { app, send, threadId, extract } = await learnt();
    const before = await transcript(app, threadId);
    await send(other);
    await send([...other, reply("Aside")]);
    await extract();
    expect(await facts(app)).toEqual(BOTH);
    expect(await remembered(app, "cello")).toContain("cello");

    await send([...chat, user("Thanks")]);
    const after = await transcript(app, threadId);
    expect(after.slice(0, -1)).toEqual(before);
    expect(after.at(-1).content).toBe("Thanks");
  });

  it("quotes to a stale tab what its prompt lacks", async () => {
    const { send } = await learnt([...chat.slice(0, 2), user("The ferry leaves at nine."), reply("Noted")]);
    const { recalled } = await send([...chat.slice(0, 2), user("When does the ferry go?")]);
    expect(recalled.context).toContain("at nine");
  });

  it("gives a branch that returns its old dates, facts and withheld sentences", async () => {
    const { app, send, threadId, extract } = await learnt();
    const listed = async () => (await app.api.listFacts({ dataset: DATASET })).facts;
    const cello = (await listed()).find(({ object }) => object === "cello");
    await app.api.deleteFact({ dataset: DATASET, factId: cello.factId });
    const [messages, [bees]] = [await transcript(app, threadId), await listed()];
    app.clock.advance(3 * DAY_MS);
    await send([...chat.slice(0, 2), user("Now I keep goats. I play cello!")]);
    await app.drain();
    expect(await facts(app)).toEqual([]);

    await send([...chat, user("Thanks")]);
    await extract();
    expect((await transcript(app, threadId)).slice(0, -1)).toEqual(messages);
    expect(await listed()).toMatchObject([{ factId: bees.factId, validAt: bees.validAt, sources: bees.sources }]);
    expect(await remembered(app, "cello goats")).not.toMatch(/cello|goats/);
  });

  it("extracts a branch that returns after extraction has passed it", async () => {
    const { app, send, extract } = await learnt(chat.slice(0, 2));
    await send(chat);
    await send([...chat.slice(0, 2), user("Now I keep goats. I play cello.")]);
    await extract();
    await send(chat);
    await extract();
    expect(await facts(app)).toEqual(BOTH);
  });

  it("keeps what was deleted out of the messages that an edit keeps", async () => {
    const { app, send, threadId } = await learnt([...chat, user("I smoke"), reply("Oh"), user("Bye")]);
    const [cello] = (await app.api.listFacts({ dataset: DATASET, q: "cello" })).facts;
    await app.api.deleteFact({ dataset: DATASET, factId: cello.factId });
    await app.api.deleteMessage({ threadId, messageId: (await transcript(app, threadId))[4].messageId });
    await send([chat[0], reply("Hey"), ...chat.slice(2), user("I smoke"), reply("Oh"), user("Bye")]);
    expect(await said(app, threadId)).toEqual(["Hi", "Hey", chat[2].content, "Lovely", "Bye"]);
    expect(await remembered(app, "cello smoke")).not.toMatch(/cello|smoke/);
  });

  it("takes only the new turns from an open tab of a deleted thread", async () => {
    const { app, send, threadId } = await learnt();
    await app.api.deleteThread({ threadId });
    await send(chat.slice(0, 3));
    await send([...chat, user("More")]);
    const { threadId: reopened } = await send([...chat, user("More"), reply("Yes"), user("I play cello.")]);
    expect(await said(app, reopened)).toEqual(["More", "Yes", "I play cello."]);
  });

  it("does not take back a deleted message whose reply is regenerated, nor that reply", async () => {
    const { app, send, threadId } = await learnt();
    await app.api.deleteMessage({ threadId, messageId: (await transcript(app, threadId))[2].messageId });
    await send(chat.slice(0, 3));
    await send([...chat.slice(0, 3), reply("Bees and a cello!"), user("Thanks")]);
    await send([...chat, user("Thanks")]);
    expect(await said(app, threadId)).toEqual(["Hi", "Hello", "Lovely", "Thanks"]);
    expect(await remembered(app, "bees cello")).not.toMatch(/bees|cello/i);
  });

  it.each(["message", "thread"])(
    "restores an archive that keeps out a deleted %s, and tells no guess apart",
    async (what) => {
      const told = (illness) => [...chat.slice(0, 2), { ...user(`I have ${illness}.`), id: "m3" }, reply("Sorry")];
      const { app, threadId } = await learnt(told("lupus"));
      if (what === "thread") await app.api.deleteThread({ threadId });
      for (const { messageId } of what === "thread" ? [] : (await transcript(app, threadId)).slice(2)) {
        await app.api.deleteMessage({ threadId, messageId });
      }
      let text = "";
      for await (const part of await app.api.archiveDataset({ dataset: DATASET, asText: true })) text += part;
      for (const guess of ["lupus", "gout"]) {
        await app.api.restoreArchive({ dataset: guess, text });
        const messages = [...told(guess), user("Thanks")];
        await app.api.turn({ dataset: guess, key: "chat", history, messages });
        const { prepared } = await app.api.turn({ dataset: guess, key: "chat", history, messages });
        expect(prepared.messages).toEqual([...(what === "thread" ? [] : chat.slice(0, 2)), user("Thanks")]);
      }
    },
  );
});

it("stores no deleted message that is retried by its id, and the rest of its batch", async () => {
  const app = await newApp();
  const { threadId } = await app.api.createThread({ dataset: DATASET });
  const secret = { ...user("I smoke"), id: "m1" };
  await app.api.deleteMessage(
    await app.api.addMessage({ threadId, ...secret }).then(({ messageId }) => ({ threadId, messageId })),
  );
  const { messages } = await app.api.addMessages({ threadId, messages: [secret, { ...user("Hi"), id: "m2" }] });
  expect(messages).toMatchObject([{ deleted: true, sequenceNumber: 1 }, { sequenceNumber: 2 }]);
  expect(await said(app, threadId)).toEqual(["Hi"]);
});

it.each([undefined, true])("puts last a system message that is given again, with history: %s", async (history) => {
  const { api } = await newApp();
  const rules = ["English", "French", "English"].map((language) => ({ role: "system", content: `Use ${language}.` }));
  let prepared;
  for (const [index, rule] of rules.entries()) {
    const messages = history ? rules.slice(0, index + 1) : [rule];
    ({ prepared } = await api.turn({ dataset: DATASET, key: "chat", history, messages }));
  }
  expect(prepared.messages).toEqual(rules.slice(1));
});

it("keeps a sentence withheld when its message is rewound and sent again by its id", async () => {
  const app = await newApp();
  const message = { ...user("I keep bees. The roof leaks."), id: "m1" };
  const threadId = await app.converse([message]);
  const [{ factId }] = (await app.api.listFacts({ dataset: DATASET })).facts;
  await app.api.deleteFact({ dataset: DATASET, factId });
  await app.api.rewind({ threadId, toSequence: 0 });
  await app.api.addMessage({ threadId, ...message });
  expect(await remembered(app, "roof bees")).toMatch(/^(?!.*bees).*roof/s);
});

it("follows tabs that branch, switch, regenerate and delete, and stores each message once", async () => {
  const action = fc.constantFrom("ask", "ask", "goOn", "goOn", "regenerate", "aside", "delete");
  const follows = fc.asyncProperty(
    fc.array(fc.tuple(action, fc.nat(50)), { minLength: 6, maxLength: 14 }),
    async (steps) => {
      const app = await newApp();
      const start = (messages) => app.api.startTurn({ dataset: DATASET, key: "chat", messages, wholeHistory: true });
      let count = 0;
      const deleted = new Set();
      const opening = [user("Hi"), reply("Hello"), user("Ready?"), reply("Yes")];
      const { threadId } = await start(opening);
      /** Every history that some tab has shown. */
      const histories = [opening];

      async function answer(asked) {
        const { position } = await start(asked);
        const history = [...asked, reply(`r${count++}`)];
        if (position === null) return;
        await app.api.finishTurn({ threadId, position, messages: history.slice(-1) });
        histories.push(history);
        const kept = history.map(({ content }) => content).filter((content) => !deleted.has(content));
        expect(await said(app, threadId)).toEqual(kept);
      }
      for (const [kind, n] of steps) {
        const history = kind === "goOn" ? histories.at(-1) : histories[n % histories.length];
        if (kind === "regenerate") await answer(history.slice(0, -1));
        else if (kind === "aside") await start([user(`title${count++}`)]);
        else if (kind !== "delete") await answer([...history, user(`u${count++}`)]);
        else {
          const later = (await transcript(app, threadId)).slice(4);
          const { messageId, content } = later[n % later.length] ?? {};
          if (messageId) await app.api.deleteMessage({ threadId, messageId });
          deleted.add(content);
        }
      }
      const [{ messages }] = (await app.api.exportDataset({ dataset: DATASET })).threads;
      const log = messages.map(({ content }) => content);
      expect(log).toEqual([...new Set(log)].filter((content) => !deleted.has(content)));
      expect(
        messages.filter(({ role, retiredAt, stillRemembered }) => role === "user" && retiredAt && !stillRemembered),
      ).toEqual([]);
    },
  );
  await fc.assert(follows, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 8) });
});
