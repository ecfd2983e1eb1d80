import { describe, expect, it } from "vitest";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, type PipelineApp, setUpPipelineApp } from "@/testing/pipeline-app";
import { scriptedModel } from "@/testing/scripted-models";

const createApp = setUpPipelineApp();
const newApp = () => createApp({ model: everydayModel() });

const user = (content) => ({ role: "user", content });
const reply = (content) => ({ role: "assistant", content });

async function transcript({ api }: PipelineApp, threadId: string) {
  return (await api.listMessages({ threadId, limit: 100 })).messages;
}
const said = async (app, threadId) => (await transcript(app, threadId)).map(({ content }) => content);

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
