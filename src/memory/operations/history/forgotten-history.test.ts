import { expect, test } from "vitest";
import { forgottenThreads } from "@/db/schema/receipts";
import { markFinder } from "@/memory/log/forgotten-threads";
import { digestOf } from "@/memory/log/receipts";
import { tablesHolding } from "@/testing/facts-app";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();
const dataset = "zebedee";
const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });
const textsOf = (messages) => messages.map(({ content }) => content);

const OLD = [user("Hi"), reply("Hello"), user("I have lupus."), reply("Lupus is hard."), user("Why?"), reply("Lupus.")];
const NEW = [user("I keep bees."), reply("Good."), user("I row."), reply("Where?"), user("In Ghent."), reply("Nice.")];

async function forgotten(old = OLD, before = async (_api, _threadId) => {}) {
  const { api, services } = await newApp();
  const send = (messages, options = {}) => api.turn({ dataset, key: "chat", history: true, messages, ...options });
  await before(api, (await send(old)).threadId);
  await api.forgetDataset({ dataset });
  async function stored() {
    const { threadId } = await api.createThread({ dataset, key: "chat" });
    return textsOf((await api.listMessages({ threadId, limit: 100 })).messages);
  }
  return { api, db: services.db, send, stored };
}

test("nothing that is kept of a forgotten dataset has its name or its words", async () => {
  const { db } = await forgotten();
  expect([await tablesHolding(db, dataset), await tablesHolding(db, "lupus")]).toEqual([[], []]);
});

test.each([
  ["all of its history", OLD, 100, true],
  ["all of it, and says so", OLD, 100, "whole"],
  ["its last four messages", OLD, 4, true],
  ["its last three messages", OLD, 3, true],
  ["a new chat under the old key", [], 100, true],
  ["a new chat, and says that it is whole", [], 100, "whole"],
])("after forgetting, an app that sends %s has only the new turns stored", async (_, kept, size, history) => {
  const { send, stored } = await forgotten();
  for (let count = 1; count <= NEW.length; count++) {
    await send([...kept, ...NEW.slice(0, count)].slice(-size), { history });
    expect(await stored()).toEqual(textsOf(NEW.slice(0, count)));
  }
});

test("a retry or a regeneration of the last turn stores nothing, and gets no reply stored", async () => {
  const { api, send, stored } = await forgotten();
  await send(OLD);
  const { position } = await api.startTurn({ dataset, key: "chat", messages: OLD.slice(0, -1) });
  expect([position, await stored()]).toEqual([null, []]);
});

test("an app whose trimmed history is always as long as the forgotten one loses no turn", async () => {
  const { send, stored } = await forgotten();
  const history = [...OLD];
  for (const message of NEW) {
    history.push(message);
    if (message.role === "user") await send(history.slice(-5));
  }
  expect(await stored()).toEqual(textsOf(NEW.slice(0, 5)));
});

test.each([
  ["after each reply", OLD.slice(0, 2), [2, 4, 6]],
  ["only at its end", OLD, [6]],
  ["from its second turn", OLD, [3, 6]],
  ["but for one turn", OLD, [1, 5, 6]],
])("a new chat under the old key that is sent %s loses nothing", async (_, old, lengths) => {
  const { send, stored } = await forgotten(old);
  for (const length of lengths) await send(NEW.slice(0, length));
  expect(await stored()).toEqual(textsOf(NEW));
});

test("a new chat that opens with two messages, or is sent in parts, loses nothing", async () => {
  const twice = await forgotten();
  await twice.send([NEW[0], NEW[2]]);
  expect(await twice.stored()).toEqual(textsOf([NEW[0], NEW[2]]));
  const inParts = await forgotten();
  await inParts.send(NEW.slice(0, 4), { history: "earlier" });
  await inParts.send(NEW.slice(2));
  expect(await inParts.stored()).toEqual(textsOf(NEW));
});

test("an app that sends only the last reply and question keeps its replies", async () => {
  const { send, stored } = await forgotten();
  for (const length of [1, 3, 5]) await send([...OLD, ...NEW.slice(0, length)].slice(-2));
  expect(await stored()).toEqual(textsOf(NEW.slice(0, 5)));
});

test("the same conversation can be had again, a turn at a time", async () => {
  const { send, stored } = await forgotten();
  for (const length of [1, 3, 5, 6]) await send(OLD.slice(0, length));
  expect(await stored()).toEqual(textsOf(OLD));
});

test("what is kept cannot confirm a guess, since many texts pass for the old ones", async () => {
  const { db } = await forgotten();
  const [{ marks }] = (await db.select().from(forgottenThreads)).slice(-1);
  const passing = Array.from({ length: 25_600 }, (_, guess) => digestOf(guess)).filter(markFinder(marks));
  expect(passing.length).toBeGreaterThan(50);
  expect(passing.length).toBeLessThan(150);
});

test("old words that are said anew are stored, and bring none of the rest back", async () => {
  const { send, stored } = await forgotten();
  await send([...OLD, user("Why?")]);
  await send([...OLD, user("Why?"), reply("Why what?"), user("Hi")]);
  await send([...OLD, user("Why?"), reply("Why what?"), user("Hi"), reply("Hello"), user("I row.")]);
  expect(await stored()).toEqual(["Why?", "Why what?", "Hi", "Hello", "I row."]);
});

test("an old tab brings nothing back into a new chat that opens alike", async () => {
  const { send, stored } = await forgotten();
  await send([user("Hi")]);
  await send([...OLD, user("I row.")]);
  expect(await stored()).toEqual(["Hi", "I row."]);
});

test.each([
  ["the thread", (api, threadId) => api.deleteThread({ threadId })],
  [
    "a message",
    async (api, threadId) => {
      const { messages } = await api.listMessages({ threadId });
      await api.deleteMessage({ threadId, messageId: messages[2].messageId });
    },
  ],
])("it stays out if %s was deleted first, and after a second forgetting", async (_, remove) => {
  const { api, send, stored } = await forgotten(OLD, remove);
  await send([...OLD, ...NEW.slice(0, 2)]);
  expect(await stored()).toEqual(textsOf(NEW.slice(0, 2)));
  await api.forgetDataset({ dataset });
  await send([...OLD, ...NEW.slice(0, 3)]);
  expect(await stored()).toEqual(["I row."]);
});

test("a reply that echoes the forgotten history is not recalled", async () => {
  const { api } = await forgotten();
  const started = await api.startTurn({ dataset, key: "chat", messages: [...OLD, user("Suggest a sport.")] });
  const { threadId, position, deletedTexts } = started;
  await api.finishTurn({ threadId, position, deletedTexts, messages: [reply("Given your lupus, rest. Try darts.")] });
  const { context } = await api.recall({ dataset, query: "What sport did you suggest, given my lupus? Darts?" });
  expect(context).toMatch(/^(?!.*lupus).*darts/is);
});

test("another key, dataset or project, and an import, store all that they are sent", async () => {
  const { api, send, stored } = await forgotten();
  const other = (await newApp()).api.turn({ dataset, key: "chat", history: true, messages: OLD });
  const turns = [await send(OLD, { key: "other" }), await send(OLD, { dataset: "other" }), await other];
  expect(turns.map(({ prepared }) => prepared.messages.length)).toEqual([6, 6, 6]);
  await api.importThreads({ dataset, threads: [{ key: "chat", messages: OLD }] });
  await send([...OLD, ...NEW]);
  expect(await stored()).toEqual(textsOf([...OLD, ...NEW]));
});
