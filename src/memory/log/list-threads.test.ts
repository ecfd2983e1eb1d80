import { expect, it } from "vitest";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";

const createApp = setUpPipelineApp();
const newApp = () => createApp({ model: everydayModel() });

const user = (content) => ({ role: "user", content });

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
