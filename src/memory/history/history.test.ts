import { describe, expect, it } from "vitest";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, type PipelineApp, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";

const createApp = setUpPipelineApp();
const newApp = () => createApp({ model: everydayModel() });

const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });
const refused = (code) => ({ cause: { code } });

async function transcript({ api }: PipelineApp, threadId: string) {
  return (await api.listMessages({ threadId, limit: 100 })).messages;
}
const said = async (app, threadId) => (await transcript(app, threadId)).map(({ content }) => content);

async function longTerm({ api }: PipelineApp, options = {}) {
  const include = ["raw", "episodes", "history"];
  return JSON.stringify(await api.recall({ dataset: DATASET, include, maxTokens: 5000, ...options }));
}

describe("deleting a message", () => {
  it("removes what rested on it alone, from asOf too, and rebuilds the summary", async () => {
    const app = await newApp();
    await app.converse(["I play cello."]);
    const threadId = await app.converse(["I keep bees. I play cello.", "The roof leaks."]);
    const before = app.clock.now().toISOString();
    const [{ messageId }] = await transcript(app, threadId);
    await app.api.deleteMessage({ threadId, messageId });

    expect(await longTerm(app)).not.toContain("bees");
    expect(await longTerm(app, { asOf: before })).not.toContain("bees");
    await app.drain();
    expect(await app.claims()).toEqual(["user plays cello"]);
    expect((await app.episodes()).map(({ summary }) => summary)).toEqual(["I play cello.", "The roof leaks."]);
    expect(await said(app, threadId)).toEqual(["The roof leaks."]);
  });

  it("no longer counts it as pending, and finds it in no other thread", async () => {
    const app = await newApp();
    const [threadId, other] = [await app.chat(["One", "Two"]), await app.chat([])];
    const [{ messageId }] = await transcript(app, threadId);
    await expect(app.api.deleteMessage({ threadId: other, messageId })).rejects.toMatchObject(refused("not_found"));
    await app.api.deleteMessage({ threadId, messageId });
    expect((await app.api.recall({ dataset: DATASET })).pending).toBe(1);
  });
});

it("deleting a thread keeps the facts that another told too, and what it superseded stays closed", async () => {
  const app = await newApp();
  await app.converse(["I live in Ghent. I play cello."]);
  const threadId = await app.converse(["I live in Tartu.", "I keep bees.", "I play cello."]);
  await longTerm(app);
  await app.api.deleteThread({ threadId });
  expect(await app.claims()).toEqual(["user plays cello"]);
  expect(await longTerm(app)).not.toMatch(/Tartu|bees/);
  expect(await app.episodes()).toHaveLength(1);
  await expect(app.api.getThread({ threadId })).rejects.toMatchObject(refused("not_found"));
});

it("rewinding brings back what the retired messages displaced, and the log keeps them", async () => {
  const app = await newApp();
  const threadId = await app.converse(["I live in Ghent.", reply("Nice.")]);
  await app.api.addMessages({ threadId, messages: [user("I live in Tartu."), reply("Tartu it is.")] });
  await app.api.endThread({ threadId });
  await app.drain();
  expect(await app.claims()).toEqual(["user lives in Tartu"]);

  expect(await app.api.rewind({ threadId, toSequence: 2 })).toEqual({ threadId, retired: 2 });
  await app.drain();
  expect(await app.claims()).toEqual(["user lives in Ghent"]);
  expect(await longTerm(app)).not.toContain("Tartu");
  expect(await app.episodes()).toHaveLength(1);
  expect((await app.api.prepare({ threadId })).messages).toEqual([user("I live in Ghent."), reply("Nice.")]);
  const [{ messages }] = (await app.api.exportDataset({ dataset: DATASET })).threads;
  expect(messages.map(({ retiredAt }) => retiredAt !== undefined)).toEqual([false, false, true, true]);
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

  it("replaces an edited message, and the fact that it gave", async () => {
    const { app, send, threadId } = await started();
    await app.api.endThread({ threadId });
    await app.drain();
    const edited = [...chat.slice(0, 2), user("I play cello.")];
    const { prepared, recalled } = await send(edited);
    expect(prepared.messages).toEqual(edited);
    expect(recalled.context).not.toContain("bees");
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

it("lists threads once each while others are written, by tags and by when things were said", async () => {
  const app = await newApp();
  const old = await app.chat([{ ...user("Then"), createdAt: "2020-05-01T10:00:00Z" }], { tags: ["a", "b"] });
  const recent = await app.chat(["Now"], { tags: ["a"], scope: "support/run-7" });
  await app.chat(["Elsewhere"], { dataset: "user_8" });
  const list = async (filter) =>
    (await app.api.listThreads({ dataset: DATASET, ...filter })).threads.map((t) => t.threadId);
  expect(await list({ tags: ["a", "b"] })).toEqual([old]);
  expect(await list({ until: "2021-01-01" })).toEqual([old]);
  expect(await list({ since: "2021-01-01" })).toEqual([recent]);
  expect(await list({ scope: "support" })).toEqual([recent]);
  expect((await app.api.listThreads({})).total).toBe(3);

  const { threads, nextCursor } = await app.api.listThreads({ dataset: DATASET, limit: 1 });
  await app.chat(["Between pages"]);
  expect([threads[0].threadId, ...(await list({ cursor: nextCursor }))]).toEqual([recent, old]);
});

describe("merging a visitor's dataset", () => {
  const visitor = { dataset: "visitor" };

  it("joins equal facts and entities, lets the later said win, and leaves asOf as it was", async () => {
    const app = await newApp();
    await app.converse(["I live in Ghent.", "I keep bees."], { key: "main" });
    const threadId = await app.converse(["I live in Tartu.", "I keep bees.", "The roof leaks."], {
      ...visitor,
      key: "main",
    });
    const asOf = app.clock.now().toISOString();
    const before = await app.api.recall({ dataset: DATASET, asOf, include: ["episodes"] });

    const merged = await app.api.mergeDataset({ ...visitor, into: DATASET });
    expect(merged).toMatchObject({ moved: { threads: 1, episodes: 1, facts: 2 }, lostKeys: [threadId] });
    expect(await app.claims()).toEqual(["user keeps bees", "user lives in Tartu"]);
    expect((await app.api.listFacts({ dataset: DATASET, q: "bees" })).facts[0].sources).toHaveLength(2);
    const { entities } = await app.api.listEntities({ dataset: DATASET });
    expect(entities.map(({ name }) => name).sort()).toEqual(["Ghent", "Tartu", "bees"]);
    expect((await app.api.recall({ dataset: DATASET, query: "roof" })).context).toContain("The roof leaks.");
    expect(await app.api.recall({ dataset: DATASET, asOf, include: ["episodes"] })).toEqual(before);
    expect((await app.api.getThread({ threadId })).dataset).toBe(DATASET);
    expect((await app.api.listDatasets({})).datasets.map(({ dataset }) => dataset)).toEqual([DATASET]);
  });

  it("has the judge find the conflicts between the two, in the background and through an outage", async () => {
    const olives = (predicate) => ({ predicate, object: "olives" });
    const script = pipelineScript({ "I love olives": olives("loves"), "I hate olives": olives("hates") });
    const conflict = { verdicts: [{ statement: 1, candidate: 1, verdict: "conflict" }] };
    let isDown = true;
    const model = scriptedModel((call) => {
      if (call.purpose === "judge" && isDown) throw new Error("No answer.");
      return call.purpose === "judge" ? conflict : script(call);
    });
    const app = await createApp({ model });
    await app.converse(["I love olives."]);
    await app.converse(["I hate olives now."], visitor);
    await app.api.mergeDataset({ ...visitor, into: DATASET });
    await app.drain();
    expect(await app.claims()).toEqual(["user hates olives", "user loves olives"]);

    isDown = false;
    app.clock.advance(60_000);
    await app.drain();
    expect(await app.claims()).toEqual(["user hates olives"]);
    expect((await app.episodes()).map(({ status }) => status)).toEqual(["completed", "completed"]);
  });

  it("extracts what the visitor had waiting, into a dataset that is new", async () => {
    const app = await newApp();
    const threadId = await app.chat(["I play cello."], visitor);
    await app.api.endThread({ threadId });
    await app.api.mergeDataset({ ...visitor, into: DATASET });
    await app.drain();
    expect(await app.claims()).toEqual(["user plays cello"]);
  });

  it("follows a merge of entities that the other dataset has made", async () => {
    const app = await newApp();
    const knows = (object) => ({ predicate: "knows", object, objectType: "PERSON" });
    await app.api.addFacts({ dataset: DATASET, facts: [knows("Bob"), knows("Robert")] });
    const [bob, robert] = (await app.api.listEntities({ dataset: DATASET })).entities;
    await app.api.mergeEntities({ dataset: DATASET, entityId: bob.entityId, intoEntityId: robert.entityId });
    await app.api.addFacts({
      ...visitor,
      facts: [knows("Bob"), { subject: "Bob", predicate: "plays", object: "oboe" }],
    });
    await app.api.mergeDataset({ ...visitor, into: DATASET });
    expect(await app.claims()).toEqual(["Robert plays oboe", "user knows Robert"]);
  });
});
