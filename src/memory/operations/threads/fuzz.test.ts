import fc from "fast-check";
import { expect, it } from "vitest";
import { conversations } from "@/testing/fuzz/conversations";
import { fuzz } from "@/testing/fuzz/fuzz";
import { mutatedJson } from "@/testing/fuzz/mutations";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";

const createApp = setUpPipelineApp();

const script = pipelineScript({ "I keep bees": { predicate: "keeps", object: "bees" } });
const compaction = { enabled: true, maxContextWindow: 2000, externalizeAtChars: 200, previewChars: 40 };

it("any messages that a write takes can be prepared, recalled, compacted, extracted and sent again", async () => {
  const model = scriptedModel((call) => (call.purpose === "checkpoint" ? "A summary." : script(call)));
  const app = await createApp({ model, settings: { compaction, semantic: { extractRoles: ["user", "assistant"] } } });
  const { api } = app;
  const { taken } = await fuzz(fc.oneof(...conversations.map(mutatedJson)), 30, async (messages) => {
    await api.forgetDataset({ dataset: DATASET });
    const { threadId } = await api.createThread({ dataset: DATASET });
    await api.addMessages({ threadId, messages });
    async function readThem() {
      await api.turn({ threadId, messages, history: true });
      await api.searchThread({ threadId, q: "hives" });
      await api.listMessages({ threadId });
      await api.compact({ threadId });
      await api.endThread({ threadId });
      await app.drain();
      model.calls.length = 0;
      return (await app.episodes()).filter(({ status }) => status !== "completed");
    }
    // Once they are stored, even a refusal is a fault.
    await expect(readThem()).resolves.toEqual([]);
  });
  expect(taken).toBeGreaterThan(5);
});
