import fc from "fast-check";
import { expect, test } from "vitest";
import { SignPlanes, votersOf } from "./sign-planes";
import { probeOf, VectorIndex } from "./vector-index";

function unitVectors(count, dimensions, seed) {
  const numbers = fc.sample(fc.noBias(fc.integer({ min: -1000, max: 1000 })), { numRuns: count * dimensions, seed });
  return Array.from({ length: count }, (_, row) => {
    const vector = numbers.slice(row * dimensions, (row + 1) * dimensions);
    const length = Math.hypot(...vector);
    return Float32Array.from(vector, (value) => value / length);
  });
}

test.each([3, 50, 768])("a cosine in %i dimensions is within 0.01 of the exact one", (dimensions) => {
  const [query, ...vectors] = unitVectors(20, dimensions, 1);
  const index = new VectorIndex(dimensions);
  for (const [docId, vector] of vectors.entries()) index.set(docId, vector);
  for (const [docId, vector] of vectors.entries()) {
    const exact = vector.reduce((sum, value, at) => sum + value * query[at], 0);
    expect(Math.abs(index.cosine(probeOf(query), docId) - exact)).toBeLessThan(0.01);
  }
});

test.each([64, 768])(
  "counting votes 32 vectors at a time equals counting them one by one, in %i dimensions",
  (size) => {
    const [query, ...vectors] = unitVectors(100, size, 2);
    const signs = new SignPlanes(size);
    for (const [docId, vector] of vectors.entries()) signs.set(docId, vector);
    signs.clear(31);
    const voters = votersOf(probeOf(query).weights);
    signs.vote(voters);

    const agreeing = (vector, tier) =>
      tier.filter((voter) => (voter < 0 ? vector[~voter] <= 0 : vector[voter] > 0)).length;
    const votes = vectors.map((vector, docId) =>
      docId === 31 ? -1 : 2 * agreeing(vector, voters[0]) + agreeing(vector, voters[1]),
    );
    for (const count of [1, 10, 98]) {
      const least = votes.toSorted((a, b) => b - a)[count - 1];
      expect(signs.leaders(count).sort((a, b) => a - b)).toEqual(
        [...votes.keys()].filter((docId) => votes[docId] >= least),
      );
    }
  },
);

test("shortlists what is allowed, however far from the query and however rare", () => {
  const [query, ...vectors] = unitVectors(600, 64, 3);
  const index = new VectorIndex(64);
  for (const [docId, vector] of vectors.entries()) index.set(docId, vector);
  index.set(
    77,
    query.map((value) => -value),
  );
  expect(index.near(probeOf(query))(10, (docId) => docId === 77)).toEqual([77]);
});
