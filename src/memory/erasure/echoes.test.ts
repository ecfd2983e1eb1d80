import { describe, expect, test } from "vitest";
import { findDataset } from "@/memory/core/find-dataset";
import { deleteMemories } from "@/memory/operations/memories/write-memories";
import { dataset, setUpFactsApp, tablesHolding } from "@/testing/facts-app";
import { deleteMatching } from "./delete-matching";
import { echoFinder, wordLookup } from "./echo-finder";

const newApp = setUpFactsApp();
const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });
const threadOf = async (app, key) => (await app.api.createThread({ dataset, key })).threadId;
const recalled = async (app, query) => (await app.api.recall({ dataset, query, minScore: 0 })).context;

// What was deleted, its echoes in any thread, those in its own thread only, and other sentences.
test.each([
  [
    "I had cancer last year.",
    ["Your cancer matters here."],
    ["After cancer, go gently."],
    ["Last year's model is fine."],
  ],
  ["My locker code is 48213.", ["Your locker code is 48213."], ["It was 48213."], ["Your code compiles."]],
  ["My ex is called Torvald.", ["Your ex Torvald may come."], ["Invite Torvald."], ["It is called a monad."]],
  ["I use Postgres at work.", [], ["Postgres is free, and your team can host it."], []],
  ["I am gay.", [], ["As a gay man you may like it."], ["I am glad."]],
  ["What should I cook this weekend?", [], [], ["The weekend will be sunny.", "Cook the pasta."]],
  ["Ich habe Krebs.", ["Wegen deinem Krebs ist Ruhe gut."], ["Bei Krebs hilft Ruhe."], ["Ich habe drei Ideen."]],
  ["У меня волчанка.", ["Из-за вашей волчанки избегайте солнца."], ["При волчанке нужен крем."], ["У меня три идеи."]],
  ["我今天查出了癫痫。", ["考虑到你的癫痫，别游泳。"], ["癫痫患者要小心。"], ["今天天气很好。"]],
])("the echoes of %s", (deleted, anywhere, here, others) => {
  const text = [...anywhere, ...here, ...others].join("\n");
  const found = (isSameThread, said = []) =>
    echoFinder([deleted])(text, { isSameThread, isAccountedFor: wordLookup(said) }).map((at) =>
      text.slice(at.start, at.end),
    );
  expect(found(true)).toEqual([...anywhere, ...here]);
  expect(found(false)).toEqual(anywhere);
  expect(found(true, [deleted])).toEqual([]);
});

describe("an echo is withheld, and the rest of its reply stays", () => {
  const [told, echo] = ["I was diagnosed with epilepsy.", "Given your epilepsy, do not swim. Try badminton."];

  async function expectWithheld(app) {
    expect(await tablesHolding(app.ctx.db, "epilepsy")).toEqual(["messages"]);
    expect(await recalled(app, "Which sport, badminton?")).toContain("Try badminton.");
  }

  test("in a later turn, as the dry run says", async () => {
    const app = await newApp();
    const [messageId] = await app.chat([told, "I am sorry.", "Suggest a sport.", echo], { key: "a" });
    const ref = { threadId: await threadOf(app, "a"), messageId };
    const { erased } = await app.api.deleteMessage({ ...ref, dryRun: true });
    expect((await app.api.deleteMessage(ref)).erased).toEqual({ ...erased, dryRun: false });
    await expectWithheld(app);
  });

  test("in another thread, unless the user brought the word up there", async () => {
    const app = await newApp();
    await app.chat(["I have gout.", "I am sorry."], { key: "a" });
    await app.chat(["Suggest a sport.", "Given your gout, do not run."]);
    await app.chat(["Can dogs get gout?", "Your dog can get gout."]);
    const { erased } = await app.api.deleteThread({ threadId: await threadOf(app, "a") });
    expect(erased.sentences).toMatchObject([{ text: "Given your gout, do not run." }]);
    expect(await recalled(app, "dog gout")).toContain("Your dog can get gout.");
  });

  test.each([
    ["by a filter", (app, datasetId) => deleteMatching(app.ctx, datasetId, ({ scope }) => scope === "run")],
    [
      "as Mem0's memories",
      (app, id, messageIds) =>
        deleteMemories(
          app.ctx,
          messageIds.map((itemId) => ({ kind: "quote", itemId, dataset: { id, name: dataset } })),
        ),
    ],
    [
      "as the sources of facts",
      async (app, _, messageIds) => {
        const sources = messageIds.map((messageId) => ({ messageId }));
        const { facts } = await app.add({ predicate: "feels", object: "unwell", sources, scope: "run" });
        await app.api.deleteFact({ dataset, factId: facts[0].factId, withSources: true });
      },
    ],
  ])("in another thread, when messages of several threads are deleted %s", async (_, remove) => {
    const app = await newApp();
    const [first] = await app.chat([told, "I am sorry."], { scope: "run" });
    const [second] = await app.chat(["I have gout.", "I am sorry."], { scope: "run" });
    await app.chat(["Suggest a sport.", `Mind your gout. ${echo}`], { scope: "run/later" });
    await remove(app, (await findDataset(app.ctx, dataset)).id, [first, second]);
    const { context } = await app.api.recall({
      dataset,
      scope: "run/later",
      query: "Which sport, badminton?",
      minScore: 0,
    });
    expect(context).toMatch(/^(?!.*(gout|epilepsy)).*Try badminton/s);
  });

  test("in a new reply, whose prompt holds a withheld sentence", async () => {
    const app = await newApp();
    await app.chat([told, "I am sorry."], { key: "a" });
    const { facts } = await app.add({ predicate: "has", object: "epilepsy" });
    await app.api.deleteFact({ dataset, factId: facts[0].factId });
    await app.chat(["Suggest a sport.", echo], { key: "a" });
    await expectWithheld(app);
  });

  test.each(["deleteMessage", "deleteThread"])("in each new reply to an open tab, after %s", async (method) => {
    const app = await newApp();
    const history = [];
    async function take(question, answer) {
      const digest = () => `${history.length}`.padEnd(43, "0");
      const started = { dataset, key: "a", digest: digest(), messages: [...history, user(question)] };
      const { threadId, position, deletedTexts } = await app.api.startTurn(started);
      history.push(user(question), reply(answer));
      await app.api.finishTurn({ threadId, position, deletedTexts, digest: digest(), messages: [reply(answer)] });
      return threadId;
    }
    const threadId = await take(told, "I am sorry.");
    const [{ messageId }] = (await app.api.listMessages({ threadId })).messages;
    await app.api[method](method === "deleteThread" ? { threadId } : { threadId, messageId });
    await take("Suggest a sport.", echo);
    await take("And a job?", "With epilepsy, do not drive.");
    await expectWithheld(app);
  });
});

test.each([1, 2])("a deletion while %i replies are being written leaves no echo, then or later", async (replies) => {
  const app = await newApp();
  const start = (messages, digest) => app.api.startTurn({ dataset, key: "a", messages, digest });
  const history = [user("I was diagnosed with epilepsy."), reply("I am sorry."), user("Suggest a sport.")];
  const { threadId, position } = await start(history, "before");
  const [{ messageId }] = (await app.api.listMessages({ threadId })).messages;
  await app.api.deleteMessage({ threadId, messageId });
  if (replies === 2) await start(history, "before");
  const echo = reply("Given your epilepsy, do not swim alone.");
  await app.api.finishTurn({ threadId, position, digest: "after", messages: [echo] });
  const next = await start([...history, echo, user("And a job?")], "after");
  expect(next.deletedTexts).toEqual([history[0].content]);
  expect(await tablesHolding(app.ctx.db, "epilepsy")).not.toContain("passages");
});

test("a call for a title goes with the message that it quotes", async () => {
  const app = await newApp();
  const turn = (...messages) => app.api.turn({ dataset, key: "a", history: true, messages });
  const opening = [user("I keep two ferrets."), reply("Fun.")];
  const { threadId } = await turn(...opening);
  await turn(user("Write a title for: I keep two ferrets."), reply("Ferrets at home"));
  await turn(...opening, user("I play the oboe."));
  const [{ messageId }] = (await app.api.listMessages({ threadId })).messages;
  await app.api.deleteMessage({ threadId, messageId });
  expect(await tablesHolding(app.ctx.db, "ferret")).toEqual(["messages"]);
});

test("an answer leaves the profile with its question", async () => {
  const app = await newApp();
  const [, messageId] = await app.chat(["Book a table.", "Do you have any allergies?", "Walnuts"], { key: "a" });
  expect((await app.api.getProfile({ dataset })).lines).toHaveLength(1);
  await app.api.deleteMessage({ threadId: await threadOf(app, "a"), messageId });
  expect((await app.api.getProfile({ dataset })).lines).toEqual([]);
});
