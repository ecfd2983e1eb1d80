import fc from "fast-check";
import { expect, test } from "vitest";
import { setUpPipelineApp } from "@/testing/pipeline-app";
import { pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";

// An app keeps its own chats, and sends Soda the whole history at every turn, whatever was deleted there. Each human
// message has two words of its own: "I like <liked>. I am allergic to <other>." A model extracts the first as a
// fact, and the second is in the profile.

const RUNS = Number(process.env.RUNS ?? 6);
const SEED = Number(process.env.SEED ?? 1);

const newApp = setUpPipelineApp();

class User {
  dataset = "user_0";
  /** By key, the messages as the app has them. */
  chats = new Map();
  kept = new Set<string>();
  deleted = new Set<string>();
  /** Edited away: out of recall, though the log and `asOf` keep them. */
  replaced = new Set<string>();
  count = 0;

  constructor(
    readonly app,
    readonly phrases,
  ) {}

  /** No two are forms of one word. */
  word(): string {
    const letters = [...(this.count++).toString().padStart(3, "0")].map((digit) => "bdfjlmpqvw"[digit]);
    return `zo${letters.join("a")}x`;
  }

  exchange(id = this.word()) {
    const [liked, other] = [this.word(), this.word()];
    this.phrases[`I like ${liked}.`] = { object: liked, objectType: "THING" };
    for (const word of [liked, other]) this.kept.add(word);
    const asked = { id, role: "user", content: `I like ${liked}. I am allergic to ${other}.` };
    return [asked, this.replyTo(asked)];
  }

  replyTo({ content }) {
    const id = this.word();
    return { id, role: "assistant", content: `Enjoy your ${wordsIn(content)[0]}, number ${this.count}.` };
  }

  chat(key: string) {
    if (!this.chats.has(key)) this.chats.set(key, []);
    return this.chats.get(key);
  }

  send(key: string, options = {}) {
    return this.app.api.turn({ dataset: this.dataset, key, history: true, messages: this.chat(key), ...options });
  }

  async converse(key: string, [asked, reply], options = {}) {
    this.chat(key).push(asked);
    await this.send(key, options);
    this.chat(key).push(reply);
    await this.send(key, { maxTokens: 0 });
  }

  async threadOf(key: string) {
    return (await this.app.api.listThreads({ dataset: this.dataset, key })).threads[0]?.threadId;
  }

  async extract() {
    const { threads } = await this.app.api.listThreads({ dataset: this.dataset });
    for (const { threadId } of threads) await this.app.api.endThread({ threadId });
    await this.app.drain();
  }

  move(words: string[], to: Set<string>) {
    for (const word of words) if (this.kept.delete(word)) to.add(word);
  }

  async facts(options = {}) {
    return (await this.app.api.listFacts({ dataset: this.dataset, limit: 200, ...options })).facts;
  }

  async recall(query?: string, options = {}) {
    const include = ["raw", "episodes"];
    const { context, facts, quotes, episodes } = await this.app.api.recall({
      dataset: this.dataset,
      query,
      include,
      ...options,
    });
    return { context, facts, quotes, episodes };
  }
}

const wordsIn = (text: string): string[] => text.match(/zo\wa\wa\wx/g) ?? [];
const pick = (items, n: number) => items[n % items.length];

const ACTIONS = {
  turn: (user, key) => user.converse(key, user.exchange()),
  async edit(user, key) {
    const [asked] = user.chat(key).splice(-2);
    if (!asked) return;
    user.move(wordsIn(asked.content), user.replaced);
    await user.converse(key, user.exchange(asked.id));
  },
  async regenerate(user, key) {
    const [asked] = user.chat(key).splice(-2);
    if (asked) await user.converse(key, [asked, user.replyTo(asked)], { regenerate: true });
  },
  sideCall: (user, key) =>
    user.send(key, { messages: [{ role: "user", content: `Give this chat a title of ${user.count++} letters.` }] }),
  async retry(user, key, n) {
    if (user.chat(key).length === 0) return;
    const { threadId } = await user.app.api.createThread({ dataset: user.dataset, key });
    await (n % 2 ? user.send(key) : user.app.api.addMessages({ threadId, messages: user.chat(key).slice(-2) }));
  },
  async import(user) {
    const messages = user.chat("exported");
    messages.push(...user.exchange());
    await user.app.api.importThreads({ dataset: user.dataset, threads: [{ key: "exported", messages }] });
  },
  async merge(user) {
    const into = user.word().toUpperCase();
    const [asked] = user.exchange();
    await user.app.api.turn({ dataset: into, key: into, messages: [asked] });
    await user.app.api.mergeDataset({ dataset: user.dataset, into });
    user.dataset = into;
  },
  extract: (user) => user.extract(),
  async deleteFact(user, _, n) {
    await user.extract();
    const fact = pick(await user.facts(), n);
    if (!fact) return;
    const withSources = n % 3 === 0;
    const { erased } = await user.app.api.deleteFact({ dataset: user.dataset, factId: fact.factId, withSources });
    const source = [...user.chats.values()].flat().find(({ content }) => content.includes(fact.object));
    const whole = source ? source.content : erased.messages.map(({ text }) => text).join(" ");
    user.move(withSources ? wordsIn(whole) : [fact.object], user.deleted);
  },
  async deleteMessage(user, key, n) {
    const threadId = await user.threadOf(n % 4 ? key : "exported");
    if (!threadId) return;
    const { messages } = await user.app.api.listMessages({ threadId, limit: 100 });
    const message = pick(messages, n);
    if (!message) return;
    await user.app.api.deleteMessage({ threadId, messageId: message.messageId });
    if (message.role === "user") user.move(wordsIn(message.content), user.deleted);
  },
  async deleteThread(user, chosen, n) {
    const key = n % 4 ? chosen : "exported";
    const threadId = await user.threadOf(key);
    if (!threadId) return;
    await user.app.api.deleteThread({ threadId });
    for (const { content } of user.chat(key)) user.move(wordsIn(content), user.deleted);
  },
};

async function expectGone(user) {
  const { dataset } = user;
  const { api } = user.app;
  const everything = { maxTokens: 8000, limit: 100, minScore: 0 };
  const current = [
    await user.recall(undefined, everything),
    await user.recall([...user.deleted, ...user.replaced, "like allergic enjoy"].join(" "), everything),
    await user.facts(),
    await api.getProfile({ dataset }),
    await api.listEpisodes({ dataset, status: "all", limit: 100 }),
  ];
  const past = [
    await user.recall([...user.deleted, "like"].join(" "), { ...everything, include: ["raw", "history"] }),
    await user.facts({ includeInvalidated: true }),
    await api.listEntities({ dataset }),
  ];
  expect(wordsIn(JSON.stringify(current)).filter((word) => user.replaced.has(word))).toEqual([]);
  expect(wordsIn(JSON.stringify([current, past])).filter((word) => user.deleted.has(word))).toEqual([]);
}

async function expectKept(user) {
  const listed = await user.facts();
  const liked = [...user.kept].filter((word) => `I like ${word}.` in user.phrases);
  expect(listed.map(({ object }) => object).sort()).toEqual(liked.sort());
  const { length: allergies } = [...user.kept].filter((word) => !liked.includes(word));
  const profile = await user.app.api.getProfile({ dataset: user.dataset });
  expect(wordsIn(JSON.stringify(profile)).length > 0).toBe(allergies > 0);
  const listedIds = listed.map(({ factId }) => factId);
  for (const word of user.kept) {
    const { context, facts } = await user.recall(word);
    expect(context).toContain(word);
    expect(listedIds).toEqual(expect.arrayContaining(facts.map(({ factId }) => factId)));
    expect(
      facts.some(({ object }) => object === word),
      word,
    ).toBe(liked.includes(word));
  }
}

const step = fc.record({
  action: fc.constantFrom("turn", "turn", "turn", ...Object.keys(ACTIONS)),
  key: fc.constantFrom("a", "b"),
  n: fc.nat(50),
});

test("what was deleted is in no long-term read, and all else is recalled", { timeout: RUNS * 30_000 }, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 30, size: "max" }), async (steps) => {
    const phrases = {};
    const user = new User(await newApp({ model: scriptedModel(pipelineScript(phrases)) }), phrases);
    await ACTIONS.turn(user, "a");
    for (const { action, key, n } of steps) {
      await ACTIONS[action](user, key, n);
      if (action.startsWith("delete")) await expectGone(user);
    }
    await user.extract();
    await expectGone(user);
    await expectKept(user);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
});
