import { LIVES_IN } from "../harness/everyday-script";
import { between, pick, type Random } from "../harness/random";
import type { Caller } from "./caller";
import { type Dataset, isGone, isLive, type Ledger, type Message, messagesOf, type Thread } from "./ledger";

export interface Actor extends Caller {
  ledger: Ledger;
  random: Random;
  /** A number that no other call gets. */
  next(): number;
}

type Action = (actor: Actor, dataset: Dataset) => Promise<void>;

const TOWNS = ["Ghent", "Tartu", "Porto", "Graz", "Turku", "Split"];
const SETTINGS = { episodic: { autoEpisodeIntervalMs: 1000, maxMessages: 10 } };
/** Room for all that a dataset holds, so that ranking cannot be why recall leaves something out. */
const WHOLE_DATASET_TOKENS = 32_000;
const FIRST_DAY = Date.UTC(2020, 0, 1);

/** Distinct, and in no order, so that the last to arrive is seldom the last said. */
function someTime({ random, next }: Actor): string {
  return new Date(FIRST_DAY + between(random, 0, 1000) * 86_400_000 + next() * 1000).toISOString();
}

function someHome(actor: Actor, dataset: Dataset): Dataset["homes"][number] {
  const home = { town: String(pick(actor.random, TOWNS)), saidAt: someTime(actor) };
  dataset.homes.push(home);
  return home;
}

function compose(actor: Actor, thread: Thread): Message {
  const number = actor.next();
  const [secret, handle] = [`secret${number}x`, `handle${number}x`];
  const fact = pick(actor.random, ["home", "liking", null, null] as const) ?? null;
  const home = fact === "home" ? someHome(actor, thread.dataset) : null;
  const plain = fact ? `I like ${secret}.` : `The code for ${handle} is ${secret}.`;
  const content = home ? `I live in ${home.town}. It has ${secret}.` : plain;
  return { thread, state: "live", secret, handle, content, fact, createdAt: home?.saidAt ?? someTime(actor) };
}

function someThread({ random }: Actor, dataset: Dataset): Thread | undefined {
  return pick(random, dataset.threads.filter(isLive).slice(-3));
}

function byName<T>(dataset: Dataset, writing: Promise<T>): Promise<T> {
  dataset.writesByName.push(writing);
  return writing;
}

/** Adds a few messages to a thread, in a turn or in a plain batch. */
const append: Action = async (actor, dataset) => {
  const thread = someThread(actor, dataset);
  if (!thread) return createThread(actor, dataset);
  const batch = Array.from({ length: between(actor.random, 1, 3) }, () => compose(actor, thread));
  thread.messages.push(...batch);
  const messages = batch.map(({ secret, content, createdAt }) => ({
    id: secret,
    role: "user" as const,
    content,
    createdAt,
  }));
  if (actor.random() < 0.4) await actor.write((client) => client.turn({ threadId: thread.id, messages }));
  // After a turn this is a repeat, which gives the ids.
  const added = await actor.write((client) => client.addMessages(thread.id, messages));
  for (const [position, message] of batch.entries()) message.stored = added?.[position];
  if (!added && isLive(thread)) actor.ledger.violations.push({ invariant: "messages", detail: "A thread was lost." });
};

const createThread: Action = async (actor, dataset) => {
  const autoCompactThreshold = actor.random() < 0.5 ? 12 : null;
  const options = { dataset: dataset.name, key: `thread-${actor.next()}`, settings: SETTINGS, autoCompactThreshold };
  const creating = actor.write((client) => client.createThread(options));
  const created = await byName(dataset, creating);
  if (created) dataset.threads.push({ id: created.threadId, dataset, state: "live", messages: [] });
};

const endThread: Action = async (actor, dataset) => {
  const thread = someThread(actor, dataset);
  if (thread) await actor.write((client) => client.endThread(thread.id));
};

const addFact: Action = async (actor, dataset) => {
  const { town, saidAt } = someHome(actor, dataset);
  const fact = { predicate: LIVES_IN, object: town, objectType: "PLACE" as const, exclusive: true, saidAt };
  const adding = actor.write((client) => client.addFacts(dataset.name, [fact]));
  await byName(dataset, adding);
};

/** Whichever instance answers must already show every acknowledged write and deletion. */
const recall: Action = async ({ ask, random, ledger }, dataset) => {
  const stored = messagesOf([dataset]).filter((message) => message.stored);
  const notes = stored.filter((message) => !message.fact);
  const deleted = stored.filter(isGone);
  const query = `${pick(random, notes)?.handle ?? "Hello"}: where do I live?`;
  const options = { dataset: dataset.name, query, maxTokens: WHOLE_DATASET_TOKENS, minScore: 0 };
  const recalled = await ask((client) => client.recall({ ...options, include: ["raw"] }));
  const isServed = ({ secret }: Message): boolean => recalled?.context.includes(secret) ?? false;
  const homes = recalled?.facts?.filter((fact) => fact.predicate === LIVES_IN && fact.validUntil === null) ?? [];
  const { violations } = ledger;
  for (const { secret } of notes.filter((note) => isLive(note) && !isServed(note))) {
    violations.push({ invariant: "messages", detail: `Recall missed ${secret}.` });
  }
  for (const { secret } of deleted.filter(isServed)) {
    violations.push({ invariant: "erasure", detail: `Recall served ${secret}.` });
  }
  if (homes.length > 1) violations.push({ invariant: "one value", detail: `Recall gave ${homes.length} homes.` });
};

const deleteMessage: Action = async (actor, dataset) => {
  const stored = messagesOf([dataset]).filter((message) => message.stored && isLive(message));
  const message = pick(actor.random, stored.slice(-20));
  if (dataset.fate === "kept" || !message) return;
  message.state = "going";
  await actor.write((client) => client.deleteMessage(message.thread.id, String(message.stored?.messageId)));
  message.state = "gone";
};

const deleteThread: Action = async (actor, dataset) => {
  const thread = someThread(actor, dataset);
  if (dataset.fate === "kept" || !thread) return;
  thread.state = "going";
  await actor.write((client) => client.deleteThread(thread.id));
  thread.state = "gone";
};

const forget: Action = async (actor, dataset) => {
  if (dataset.fate !== "doomed" || messagesOf([dataset]).length < 10) return;
  dataset.state = "going";
  addDataset(actor, "doomed");
  await Promise.all(dataset.writesByName);
  await actor.write((client) => client.forgetDataset(dataset.name));
  dataset.state = "gone";
};

export function addDataset({ ledger, next }: Actor, fate: Dataset["fate"]): void {
  ledger.datasets.push({ name: `tenant${next()}x`, fate, state: "live", threads: [], writesByName: [], homes: [] });
}

export const ACTIONS = { append, createThread, endThread, addFact, recall, deleteMessage, deleteThread, forget };
