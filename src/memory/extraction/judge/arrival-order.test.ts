import fc from "fast-check";
import { expect, test } from "vitest";
import { dataset, judgeBy, said, setUpFactsApp } from "@/testing/facts-app";
import { scriptedEmbedder } from "@/testing/scripted-models";

const newApp = setUpFactsApp();

/** Claims of one topic conflict: by a shared slot, by the same object, or only by the judge's word. */
const CLAIMS = [
  { topic: "home", predicate: "lives in", object: "Ghent", oneValue: true },
  { topic: "home", predicate: "lives in", object: "Tartu", oneValue: true },
  { topic: "home", predicate: "lives in", object: "Oslo", oneValue: true },
  { topic: "home", predicate: "resides at", object: "Lyon", oneValue: true },
  { topic: "olives", predicate: "loves", object: "olives", oneValue: false },
  { topic: "olives", predicate: "hates", object: "olives", oneValue: false },
  { topic: "cello", predicate: "plays", object: "cello", oneValue: false },
];
const claimOf = (text) => CLAIMS.find(({ predicate, object }) => text === `user ${predicate} ${object}`);
const oracle = (a, b) => (claimOf(a).topic === claimOf(b).topic ? "conflict" : "neither");
const embedder = scriptedEmbedder({
  vectorOf: (text) => ["home", "olives", "cello"].map((topic) => Number(claimOf(text).topic === topic)),
});

const year = fc.integer({ min: 2015, max: 2022 }).map((n) => `${n}-01-01`);
const statement = fc
  .record({
    claim: fc.constantFrom(...CLAIMS),
    saidAt: year,
    validAt: fc.option(year, { freq: 2, nil: undefined }),
    validUntil: fc.oneof(fc.constant(undefined), fc.constant(undefined), year),
    exclusive: fc.boolean(),
    ends: fc.constantFrom(false, false, true),
    confidence: fc.constantFrom(1, 1, 0.8, 0.2),
  })
  .map(({ claim, ...fields }) => ({
    claim,
    statement: said(claim.predicate, claim.object, { ...fields, exclusive: fields.exclusive && claim.oneValue }),
  }));

/** An order of arrival, and where it is cut into batches. */
const arrivalOf = (items) =>
  fc.record({
    order: fc.shuffledSubarray(items, { minLength: items.length }),
    cuts: fc.array(fc.boolean(), { minLength: items.length, maxLength: items.length }),
  });

const story = fc.array(statement, { minLength: 3, maxLength: 7 }).chain((items) =>
  fc.record({
    arrivals: fc.tuple(arrivalOf(items), arrivalOf(items)),
    deleted: fc.subarray([...new Set(items.map(({ claim }) => claim))], { maxLength: 1 }),
    embedded: fc.boolean(),
  }),
);

/**
 * A fact is deleted as early as can be: after its own tellings, since a later one would be saying it again, and after
 * the rivals that only the judge can name, since a tombstone has no words to show it.
 */
const waitsFor = (doomed, { claim }) =>
  claim === doomed || (claim.topic === doomed.topic && claim.predicate !== doomed.predicate);

async function timelineAfter({ order, cuts }, { deleted, embedded }) {
  const app = await newApp({ embedder: embedded ? embedder : undefined });
  let doomed = deleted[0];
  let batch = [];
  for (const [index, item] of order.entries()) {
    batch.push(item.statement);
    if (!cuts[index] && index < order.length - 1) continue;
    await app.learn(batch, { model: judgeBy(oracle) });
    batch = [];
    if (!doomed || order.slice(index + 1).some((rest) => waitsFor(doomed, rest))) continue;
    const filter = { predicate: doomed.predicate, q: doomed.object };
    expect(await app.api.deleteFacts({ dataset, filter })).toMatchObject({ deleted: 1 });
    doomed = undefined;
  }

  const { facts } = await app.api.listFacts({ dataset, includeInvalidated: true });
  const names = new Map(facts.map((fact) => [fact.factId, `${fact.predicate} ${fact.object}`]));
  const timeline = {};
  for (const { factId, invalidAt } of facts) {
    const { beliefs } = await app.api.getFactHistory({ dataset, factId });
    const spans = beliefs
      .filter((belief) => belief.replacedAt === null)
      .map((span) =>
        [span.validAt, span.validUntil, span.confidence, span.reason, names.get(span.supersededBy)].join(),
      );
    timeline[names.get(factId)] = { invalidAt, spans: spans.sort() };
  }
  return timeline;
}

test("any arrival order of the same dated statements, with deletions, gives the same timeline", async () => {
  let supersessions = 0;
  await fc.assert(
    fc.asyncProperty(story, async ({ arrivals: [one, another], ...rest }) => {
      const timeline = await timelineAfter(one, rest);
      expect(await timelineAfter(another, rest)).toEqual(timeline);
      supersessions += Object.values(timeline).filter(({ invalidAt }) => invalidAt !== null).length;
    }),
    { seed: 2027, numRuns: 20 },
  );
  expect(supersessions).toBeGreaterThan(5);
}, 120_000);

const month = fc.integer({ min: 1, max: 9 }).map((n) => `2026-0${n}`);
const writtenFact = fc.record(
  {
    object: fc.constantFrom("Ghent", "Tartu"),
    saidAt: month.map((each) => `${each}-10`),
    kind: fc.constantFrom("state", "event", "plan", "instruction"),
    validAt: fc.oneof(month, fc.constantFrom("2025", "2026", "2026-05-04")),
    validUntil: fc.constant("2027"),
    exclusive: fc.boolean(),
    ends: fc.boolean(),
    text: fc.constantFrom("One sentence.", "Another."),
  },
  { requiredKeys: ["object", "saidAt"] },
);

test("any arrival order of events, plans, states and instructions gives the same facts", async () => {
  async function factsAfter(written) {
    const app = await newApp();
    for (const fact of written) await app.add({ predicate: "stays in", ...fact });
    const { facts } = await app.api.listFacts({ dataset, includeInvalidated: true });
    const shown = ({ factId, recordedAt, supersededBy, ...fact }) => JSON.stringify(fact);
    return facts.map(shown).sort();
  }
  const orders = fc
    .array(writtenFact, { minLength: 3, maxLength: 6 })
    .chain((all) => fc.tuple(fc.constant(all), arrivalOf(all)));
  await fc.assert(
    fc.asyncProperty(orders, async ([all, { order }]) => {
      expect(await factsAfter(order)).toEqual(await factsAfter(all));
    }),
    { seed: 2027, numRuns: 20 },
  );
}, 120_000);
