import { expect, it } from "vitest";
import { everydayModel } from "@/testing/everyday-facts";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";

const createApp = setUpPipelineApp();

it.each([
  [{}, 0.7 + 0.3 / 4],
  [{ similarityWeight: 0.2 }, 0.2 + 0.3 / 4],
  [{ recencyWeight: 0.8 }, 0.7 + 0.8 / 4],
])("under %j, the best match, three days old, scores %d", async (episodic, score) => {
  const app = await createApp({ model: everydayModel(), settings: { episodic } });
  await app.converse([{ role: "user", content: "I keep bees.", createdAt: "2026-08-12T12:00:00Z" }]);
  const { episodes } = await app.api.recall({ dataset: DATASET, query: "bees", include: ["episodes"] });
  expect(episodes.episodes[0].relevanceScore).toBeCloseTo(score);
});

it.each([
  [{}, 3],
  [{ contextEpisodes: 4 }, 4],
])("under %j, recall returns %i of five episodes", async (episodic, count) => {
  const app = await createApp({ model: everydayModel(), settings: { episodic } });
  for (let day = 1; day <= 5; day++) await app.converse([`Rain on day ${day}.`]);
  const { episodes } = await app.api.recall({ dataset: DATASET, query: "rain", include: ["episodes"] });
  expect([episodes.episodes.length, episodes.episodeCount]).toEqual([count, 5]);
});
