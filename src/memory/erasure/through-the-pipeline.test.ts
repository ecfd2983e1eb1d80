import { expect, test } from "vitest";
import { tablesHolding } from "@/testing/facts-app";
import { DATASET as dataset, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";

const newApp = setUpPipelineApp();

test("a deleted fact is in no fact, quote or summary, even once its thread is extracted again", async () => {
  const phrases = {
    "I smoke.": { predicate: "has habit", object: "smoking" },
    "Smoking calms me.": { predicate: "is calmed by", object: "smoking" },
    "I like figs.": {},
  };
  const app = await newApp({ model: scriptedModel(pipelineScript(phrases)) });
  const reply = { role: "assistant", content: "Tobacco is hard to give up." };
  const threadId = await app.converse(["I smoke.", reply, "I like figs."]);
  const waiting = await app.chat(["Smoking calms me."]);
  const recalled = () => app.api.recall({ dataset, query: "smoking", include: ["episodes", "raw", "history"] });
  expect(JSON.stringify(await recalled())).toMatch(/Tobacco/);

  const { facts } = await app.api.listFacts({ dataset, q: "smoking" });
  await app.api.deleteFact({ dataset, factId: facts[0].factId });
  expect(JSON.stringify(await recalled())).not.toMatch(/smok|tobacco/i);

  await app.api.endThread({ threadId: waiting });
  await app.api.reextractThread({ threadId });
  await app.drain();
  expect(JSON.stringify(await recalled())).not.toMatch(/smok|tobacco/i);
  expect(await app.claims()).toEqual(["user likes figs"]);
  expect((await app.episodes())[0].summary).toContain("I like figs.");

  await app.converse(["I smoke."]);
  expect(await app.claims()).toContain("user has habit smoking");
});

test("extracting again revives no fact that was retracted or edited, in any words", async () => {
  const phrases = { "I like figs.": {}, "I live in Gent.": { predicate: "lives in", object: "Gent" } };
  const app = await newApp({ model: scriptedModel(pipelineScript(phrases)) });
  const threadId = await app.converse(Object.keys(phrases));
  const idOf = async (q) => (await app.api.listFacts({ dataset, q })).facts[0].factId;
  await app.api.retractFact({ dataset, factId: await idOf("figs") });
  await app.api.editFact({ dataset, factId: await idOf("Gent"), object: "Ghent" });

  phrases["I like figs."] = { predicate: "enjoys" };
  await app.api.reextractThread({ threadId });
  await app.drain();
  expect(await app.claims()).toEqual(["user lives in Ghent"]);
});

test("a dataset forgotten during an extraction leaves its words and its name in no table", async () => {
  const keeps = (object) => ({ predicate: "keeps", object, objectType: "THING", oneValue: true });
  const script = pipelineScript({ "a quokka": keeps("quokka"), "two quokkas": keeps("quokka pair"), "Quokkas!": {} });
  let forgetting = false;
  const model = scriptedModel(async (call) => {
    if (forgetting && call.purpose === "extract") await app.api.forgetDataset({ dataset });
    return call.purpose === "checkpoint" ? "They keep a quokka." : script(call);
  });
  const app = await newApp({ model });
  const threadId = await app.converse(["I keep a quokka.", ...Array(12).fill("More on that quokka of mine.")]);
  await app.api.compact({ threadId });
  await app.converse(["Now I keep two quokkas."]);
  expect(await tablesHolding(app.services.db, "quokka")).toEqual(
    expect.arrayContaining(["checkpoints", "entities", "episodes", "facts", "messages", "passages", "tellings"]),
  );

  forgetting = true;
  await app.converse(["Quokkas!"]);
  expect(await tablesHolding(app.services.db, "quokka")).toEqual([]);
  expect(await tablesHolding(app.services.db, dataset)).toEqual([]);
});

test("a failed episode that is deleted is extracted with its thread, while a deleted summary stays deleted", async () => {
  const script = pipelineScript({ "I like figs.": {}, "I like plums.": { object: "plums" } });
  let isDown = true;
  const model = scriptedModel((call) => {
    if (isDown && call.purpose === "extract" && call.input.includes("plums")) throw new Error("Refused.");
    return script(call);
  });
  const app = await newApp({ model, settings: { episodic: { maxRetries: 0 } } });
  const threadId = await app.converse(["I like figs."]);
  await app.api.addMessage({ threadId, role: "user", content: "I like plums." });
  await app.api.endThread({ threadId });
  await app.drain();
  const episodes = await app.episodes();
  expect(episodes.map(({ status }) => status)).toEqual(["completed", "failed"]);
  for (const { episodeId } of episodes) await app.api.deleteEpisode({ episodeId });

  isDown = false;
  expect(await app.api.reextractThread({ threadId })).toMatchObject({ episodeQueued: true });
  await app.drain();
  expect(await app.claims()).toEqual(["user likes figs", "user likes plums"]);
  expect((await app.episodes()).map(({ summary }) => summary)).toEqual(["I like plums."]);
});
