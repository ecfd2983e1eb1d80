import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { everydayModel } from "@/testing/everyday-facts";
import { fuzz } from "@/testing/fuzz/fuzz";
import { mutatedBytes, mutatedJson } from "@/testing/fuzz/mutations";
import { DATASET, setUpPipelineApp } from "@/testing/pipeline-app";

const createApp = setUpPipelineApp();
const dataset = DATASET;

/** With the end that makes it whole, so that its rows are checked and not only its checksum. */
function sealed(records) {
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return `${text}${JSON.stringify({ kind: "end", records: records.length, sha256: hash("sha256", text) })}\n`;
}

it("restores or refuses any damaged archive, and can read what it restored", async () => {
  const app = await createApp({ model: everydayModel() });
  const { api } = app;
  await api.compact({
    threadId: await app.converse(["I live in Ghent.", "I keep bees.", "I live in Tartu."], { tags: ["home"] }),
  });
  const records = [];
  for await (const record of await api.archiveDataset({ dataset })) records.push(JSON.parse(JSON.stringify(record)));
  records.pop();
  const archives = fc.oneof(
    { weight: 5, arbitrary: mutatedJson(records).map(sealed) },
    { weight: 1, arbitrary: mutatedBytes(Buffer.from(sealed(records))).map(String) },
  );
  const { taken, refused } = await fuzz(archives, 100, async (text) => {
    await api.forgetDataset({ dataset });
    await api.restoreArchive({ dataset, text, last: true });
    await api.recall({ dataset, query: "Where do I live?", include: ["raw", "episodes", "history"] });
    const { threads } = await api.exportDataset({ dataset });
    for (const { threadId } of threads) await api.prepare({ threadId });
  });
  expect(Math.min(taken, refused)).toBeGreaterThan(0);
});
