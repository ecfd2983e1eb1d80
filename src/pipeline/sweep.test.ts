import { gt } from "drizzle-orm";
import { expect, it } from "vitest";
import { MINUTE_MS } from "@/contract/time";
import { schedules } from "@/db/schema/schedules";
import { setUpPipelineApp } from "@/testing/pipeline-app";
import { scriptedModel } from "@/testing/scripted-models";
import { jobs } from "./jobs";

const createApp = setUpPipelineApp();
const due = (app, job, limit) => jobs.find(({ name }) => name === job).due(app.services, limit);

it.each(["thread", "checkpoint"])("finds a dataset's one %s behind another's backlog", async (job) => {
  const app = await createApp({ model: scriptedModel(() => "A summary.") });
  const chat = (dataset) => app.chat(Array(6).fill("Hello."), { dataset, autoCompactThreshold: 4 });
  const backlog = [];
  for (let thread = 0; thread < 5; thread++) backlog.push(await chat("importer"));
  const single = await chat("ann");
  app.clock.advance(31 * MINUTE_MS);
  expect((await due(app, job, 3)).map(({ id }) => id)).toEqual([backlog[0], single, backlog[1]]);
});

it("looks at a waiting thread once, and again only when it is due or has changed", async () => {
  const app = await createApp();
  const threadId = await app.chat(["Hello."]);
  await app.chat(["Hello."], { dataset: "manual", settings: { episodic: { autoEpisodeIntervalMs: null } } });
  const skipped = () => app.services.db.$count(schedules, gt(schedules.skippedUntil, app.clock.now()));
  expect([await skipped(), await due(app, "thread", 10), await skipped()]).toEqual([0, [], 2]);
  await app.api.addMessages({ threadId, messages: Array(100).fill({ role: "user", content: "More." }) });
  expect(await due(app, "thread", 10)).toMatchObject([{ id: threadId }]);
});
