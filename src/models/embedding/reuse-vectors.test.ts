import { describe, expect, it } from "vitest";
import { scriptedEmbedder } from "@/testing/scripted-models";
import { reuseVectors } from "./reuse-vectors";

const call = { projectId: "p", datasetId: "d", purpose: "embed" };
const sent = (inner) => inner.calls.map(({ texts }) => texts);

describe("a query's vector", () => {
  it("is made once for the same text, even while under way, and serves the stored message", async () => {
    const inner = scriptedEmbedder();
    const embedder = reuseVectors(inner, true);
    const [first, twin] = await Promise.all([1, 2].map(() => embedder.embed(["I keep bees"], "query", call)));
    const stored = await embedder.embed(["figs", "I keep bees", "plums"], "document", call);
    expect(sent(inner)).toEqual([["I keep bees"], ["figs", "plums"]]);
    expect(twin).toEqual(first);
    expect(stored).toEqual(await inner.embed(["figs", "I keep bees", "plums"], "document", call));
  });

  it("does not serve a document where the model tells the two apart", async () => {
    const inner = scriptedEmbedder();
    const embedder = reuseVectors(inner, false);
    await embedder.embed(["bees"], "query", call);
    await embedder.embed(["bees"], "document", call);
    expect(inner.calls.map(({ kind }) => kind)).toEqual(["query", "document"]);
  });

  it("is not shared between projects or datasets", async () => {
    const inner = scriptedEmbedder();
    const embedder = reuseVectors(inner, true);
    for (const other of [{}, { projectId: "q" }, { datasetId: "e" }]) {
      await embedder.embed(["bees"], "query", { ...call, ...other });
    }
    expect(inner.calls).toHaveLength(3);
  });

  it("is made afresh by whoever waited for a call that failed", async () => {
    const failures = [new Error("cancelled")];
    const inner = scriptedEmbedder({ vectorOf: () => (failures.length ? Promise.reject(failures.pop()) : [3, 4]) });
    const embedder = reuseVectors(inner, true);
    const results = await Promise.allSettled([1, 2].map(() => embedder.embed(["bees"], "query", call)));
    expect(results).toMatchObject([{ status: "rejected" }, { value: [Float32Array.of(0.6, 0.8)] }]);
  });
});
