import fc from "fast-check";
import { expect, it } from "vitest";
import { appRouter } from "@/api/router";
import { DAY_MS } from "@/contract/time";
import { projects } from "@/db/schema/projects";
import { createApiKey } from "@/projects/api-keys";
import { drainPipeline } from "@/testing/drain-pipeline";
import { breachesIn, type Home, nthWord, SCOPES, type Secret, wordsIn } from "@/testing/ledger";
import { extractedFact, messagesIn } from "@/testing/pipeline-script";
import { scriptedEmbedder, scriptedModel } from "@/testing/scripted-models";
import { setUpTestApp } from "@/testing/test-app";

const createApp = setUpTestApp();

const claim = (word: string, oneValue: boolean) => ({
  predicate: oneValue ? "lives in" : "keeps",
  object: word,
  objectType: "THING",
});

/** It finds a fact in every sentence, and its summaries repeat all that it was shown, the earlier messages too. */
const model = scriptedModel(({ purpose, input }) => {
  if (purpose === "judge") return { verdicts: [] };
  if (purpose === "summarise") return { summary: `keep live ${[...wordsIn(input)].join(" ")}`, keyLearnings: [] };
  const facts = messagesIn(input).flatMap(({ id, text }) =>
    [...text.matchAll(/I (keep|live in) (\w+)/g)].map(([quote, verb, word]) =>
      extractedFact({ message: id, quote, ...claim(word, verb !== "keep"), oneValue: verb !== "keep" }),
    ),
  );
  return { facts };
});

/** Two projects with datasets of the same names, and a ledger of what each may show. */
class World {
  secrets: Secret[] = [];
  instants: string[] = [];
  private written = 0;

  constructor(readonly homes: Home[]) {}

  static async create() {
    const options = {
      model,
      embedder: scriptedEmbedder(),
      settings: { retention: { supersededFactDays: 2, messageDays: 4 } },
    };
    await (await createApp()).services.db.delete(projects);
    const [first, second] = [await createApp(options), await createApp(options)];
    second.services.now = first.services.now;
    return new World([first, first, second].map((app, index) => ({ app, dataset: index === 1 ? "u_10" : "u_1" })));
  }

  word = () => nthWord(this.written++);
  drain = () => drainPipeline(this.homes[0].app.services);
  of = (home: Home) => this.secrets.filter(({ app, dataset }) => app === home.app && dataset === home.dataset);

  mark(secrets: Secret[], state: Secret["state"]) {
    for (const secret of secrets.filter((each) => each.state !== "deleted")) {
      secret.state = secret.shared ? "changed" : state;
    }
  }

  async pick(home: Home, n: number, kind: "facts" | "threads" | "episodes") {
    const { app, dataset } = home;
    const lists = {
      facts: () => app.api.listFacts({ dataset, includeInvalidated: true }),
      threads: () => app.api.listThreads({ dataset }),
      episodes: () => app.api.listEpisodes({ dataset, status: "all" }),
    };
    const rows = (await lists[kind]())[kind];
    return rows[n % rows.length];
  }

  /** Runs a step on some fact, with the secret that its object is a word of. */
  async withFact(home: Home, n: number, step) {
    const fact = await this.pick(home, n, "facts");
    const secret = this.secrets.find(({ words }) => words.includes(fact?.object));
    if (fact) await step({ dataset: home.dataset, factId: fact.factId }, secret, fact);
  }

  async withThread(home: Home, n: number, step) {
    const thread = await this.pick(home, n, "threads");
    if (thread)
      await step(
        thread.threadId,
        this.secrets.filter(({ threadId }) => threadId === thread.threadId),
        thread,
      );
  }
}

const unlessConflict = (error) => (error.cause?.code === "conflict" ? null : Promise.reject(error));

type Step = (world: World, home: Home, n: number) => Promise<unknown>;

const writes: Record<string, Step> = {
  async say(world, home, n) {
    const { app, dataset } = home;
    const [word, scope] = [world.word(), SCOPES[n % SCOPES.length]];
    const { threadId } = await app.api.createThread({
      dataset,
      key: `${scope}#${n % 3 === 0}`,
      scope: scope || undefined,
    });
    const content = n % 5 < 2 ? `I live in ${word}.` : `I keep ${word}.`;
    const { messageId, sequenceNumber } = await app.api.addMessage({ threadId, role: "user", content });
    await app.api.addMessage({ threadId, role: "assistant", content: "Noted." });
    world.secrets.push({ ...home, scope, words: [word], threadId, messageId, sequence: sequenceNumber, state: "kept" });
    if (n % 7 < 5) await app.api.endThread({ threadId });
    if (n % 7 < 4) await world.drain();
  },
  async addFact(world, home, n) {
    const [word, scope, exclusive] = [world.word(), SCOPES[n % SCOPES.length], n % 5 < 2];
    await home.app.api.addFacts({
      dataset: home.dataset,
      facts: [{ ...claim(word, exclusive), exclusive, scope: scope || undefined }],
    });
    world.secrets.push({ ...home, scope, words: [word], state: "kept" });
  },
};

const changes: Record<string, Step> = {
  drain: (world) => world.drain(),
  edit: (world, home, n) =>
    world.withFact(home, n, async (ref, secret) => {
      secret.words.push(world.word());
      world.mark([secret], "changed");
      await home.app.api.editFact({ ...ref, object: secret.words.at(-1) });
    }),
  pin: (world, home, n) => world.withFact(home, n, (ref) => home.app.api.pinFact(ref)),
  undo: (world, home, n) => world.withFact(home, n, (ref) => home.app.api.restoreFact(ref).catch(unlessConflict)),
  retract: (world, home, n) =>
    world.withFact(home, n, (ref, secret) => {
      world.mark([secret], "changed");
      return home.app.api.retractFact(ref);
    }),
  async mergeEntities(world, home, n) {
    const { entities } = await home.app.api.listEntities({ dataset: home.dataset });
    const named = entities.map((entity) => ({
      ...entity,
      secret: world.secrets.find(({ words }) => words.includes(entity.name)),
    }));
    const kept = named[n % named.length];
    const merged = named.find(({ secret }) => secret !== kept.secret && secret.scope === kept.secret.scope);
    if (!merged) return;
    world.mark([merged.secret], "changed");
    kept.secret.shared = true;
    await home.app.api.mergeEntities({ dataset: home.dataset, entityId: merged.entityId, intoEntityId: kept.entityId });
  },
  reextract: (world, home, n) => world.withThread(home, n, (threadId) => home.app.api.reextractThread({ threadId })),
  rewind: (world, home, n) =>
    world.withThread(home, n, (threadId, said) => {
      world.mark(
        said.filter(({ sequence }) => sequence > n % 3),
        "changed",
      );
      return home.app.api.rewind({ threadId, toSequence: n % 3 });
    }),
  async mergeDatasets(world, _, n) {
    const [from, into] = n % 2 === 0 ? world.homes : world.homes.slice(0, 2).reverse();
    await from.app.api.mergeDataset({ dataset: from.dataset, into: into.dataset });
    for (const secret of world.of(from)) secret.dataset = into.dataset;
  },
  async archiveAndRestore(world, home) {
    const { app, dataset } = home;
    if (!(await world.pick(home, 0, "threads"))) return;
    let text = "";
    for await (const record of await app.api.archiveDataset({ dataset })) text += `${JSON.stringify(record)}\n`;
    await app.api.forgetDataset({ dataset });
    await app.api.restoreArchive({ dataset, text });
  },
  async letDaysPass(world) {
    world.homes[0].app.clock.advance(3 * DAY_MS);
    await world.drain();
    world.mark(world.secrets, "changed");
  },
};

const deletions: Record<string, Step> = {
  deleteFact: (world, home, n) =>
    world.withFact(home, n, async (ref, secret) => {
      await home.app.api.deleteFact({ ...ref, withSources: n % 2 === 0 });
      world.mark([secret], "deleted");
      // The words around a deleted fact go with it, and a merged entity's facts were its own.
      if (secret.shared) world.mark(world.of(home), "changed");
    }),
  async deleteFactsInScope(world, home) {
    const { facts } = await home.app.api.listFacts({ dataset: home.dataset, includeInvalidated: true });
    await home.app.api.deleteFacts({ dataset: home.dataset, filter: { scope: "support" } });
    const inScope = world.of(home).filter(({ scope }) => scope.startsWith("support"));
    world.mark(inScope, "changed");
    world.mark(
      inScope.filter(({ words }) => facts.some(({ object }) => words.includes(object))),
      "deleted",
    );
  },
  deleteMessage: (world, home, n) =>
    world.withThread(home, n, async (threadId, said) => {
      const { threads } = await home.app.api.exportDataset({ dataset: home.dataset });
      const logged = said.filter(({ messageId }) => JSON.stringify(threads).includes(messageId));
      const secret = logged[n % logged.length];
      if (!secret) return;
      await home.app.api.deleteMessage({ threadId, messageId: secret.messageId });
      world.mark([secret], "deleted");
    }),
  deleteThread: (world, home, n) =>
    world.withThread(home, n, (threadId, said) => {
      world.mark(said, "deleted");
      return home.app.api.deleteThread({ threadId });
    }),
  async deleteEpisode(world, home, n) {
    const episode = await world.pick(home, n, "episodes");
    if (episode) await home.app.api.deleteEpisode({ episodeId: episode.episodeId });
  },
  async forget(world, home, n) {
    if (n % 3 > 0) return;
    await home.app.api.forgetDataset({ dataset: home.dataset });
    for (const secret of world.of(home)) secret.state = "deleted";
  },
};

/** Keys that may not change a dataset try to, and those that may not read it try that too. */
async function trespass(world: World, home: Home) {
  const { app, dataset } = home;
  const { services, projectId } = app;
  const keyWith = async (bounds) => {
    const { key } = await createApiKey(services.db, { projectId, name: "Test", ...bounds }, services.now());
    return appRouter.createCaller({ services, token: key });
  };
  const other = dataset === "u_1" ? "u_10" : "u_1";
  const [bound, expired, readOnly] = await Promise.all(
    [{ dataset: other }, { expiresAt: services.now() }, { readOnly: true }].map(keyWith),
  );
  const stranger = world.homes.find((each) => each.app !== app).app.api;
  const { threadId } = (await world.pick(home, 0, "threads")) ?? { threadId: crypto.randomUUID() };
  const { factId } = (await world.pick(home, 0, "facts")) ?? { factId: crypto.randomUUID() };
  const attempts = [
    ...[bound, expired, readOnly, stranger].flatMap((api) => [
      api.deleteThread({ threadId }),
      api.rewind({ threadId, toSequence: 0 }),
      api.deleteFact({ dataset, factId }),
      api.deleteFact({ dataset: other, factId }),
    ]),
    ...[bound, expired, readOnly].flatMap((api) => [
      api.mergeDataset({ dataset, into: other }),
      api.mergeDataset({ dataset: other, into: dataset }),
      api.forgetDataset({ dataset }),
    ]),
    ...[bound, expired, stranger].flatMap((api) => [
      api.listMessages({ threadId }),
      api.recall({ dataset: other, threadId }),
    ]),
    ...[bound, expired].flatMap((api) => [
      api.recall({ dataset }),
      api.archiveDataset({ dataset }),
      api.listThreads({ dataset }),
    ]),
  ];
  for (const { reason } of await Promise.allSettled(attempts)) {
    expect(["unauthorized", "forbidden", "not_found"]).toContain(reason?.cause?.code);
  }
  expect((await bound.listThreads({})).threads.filter((thread) => thread.dataset !== other)).toEqual([]);
}

const steps = { ...writes, ...changes, ...deletions };
const stepOf = (kinds: object) =>
  fc.tuple(fc.constantFrom(...Object.keys(kinds)), fc.constantFrom(0, 0, 0, 0, 1, 2), fc.nat(419));
const anyStep = fc.oneof(stepOf(writes), stepOf(changes), stepOf(deletions));
const story = fc.tuple(
  fc.array(stepOf(writes), { minLength: 8, maxLength: 8 }),
  fc.array(anyStep, { minLength: 20, maxLength: 20 }),
);

const numRuns = Number(process.env.TEST_PROPERTY_RUNS ?? 4);

it("shows nothing deleted, and nothing across a scope, a dataset or a key's bounds", {
  timeout: numRuns * 60_000,
}, async () => {
  const holds = fc.asyncProperty(story, async (told) => {
    const world = await World.create();
    const check = async (home: Home, asOf?: string) =>
      expect(await breachesIn(home, world.secrets, asOf), `After step ${world.instants.length}`).toEqual([]);
    for (const [name, index, n] of told.flat()) {
      const home = world.homes[index];
      world.instants.push(home.app.services.now().toISOString());
      await steps[name](world, home, n);
      // Before the pipeline has mended anything, and as of just before the deletion.
      if (name in deletions) await check(home, n % 2 === 0 ? world.instants.at(-1) : undefined);
    }
    await trespass(world, world.homes[0]);
    await world.drain();
    for (const home of world.homes) await check(home);
    await check(world.homes[0], world.instants[14]);
  });
  await fc.assert(holds, {
    seed: Number(process.env.TEST_PROPERTY_SEED ?? 5),
    numRuns,
    unbiased: true,
    endOnFailure: true,
  });
});
