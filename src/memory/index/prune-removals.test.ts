import { expect, it } from "vitest";
import { DAY_MS } from "@/contract/time";
import { removals } from "@/db/schema/datasets";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";

const createApp = setUpPipelineApp();

it("drops the ids of deleted rows daily, and an index that had not seen them serves none of those rows", async () => {
  const app = await createApp();
  const threadId = await app.chat(["I keep bees.", "I keep hens."]);
  const recalled = async () => (await app.api.recall({ dataset: DATASET, query: "keep" })).context;
  expect(await recalled()).toContain("bees");
  const [{ messageId }] = (await app.api.listMessages({ threadId })).messages;
  await app.api.deleteMessage({ threadId, messageId });
  expect(await app.services.db.$count(removals)).toBe(1);
  app.clock.advance(DAY_MS);
  await app.drain();
  expect(await app.services.db.$count(removals)).toBe(0);
  expect((await recalled()).match(/bees|hens/g)).toEqual(["hens"]);
});
