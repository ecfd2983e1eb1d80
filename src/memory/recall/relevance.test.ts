import { expect, test } from "vitest";
import { DATASET, saidAt, setUpRecallApp } from "@/testing/recall-app";
import { scriptedEmbedder, wordVector } from "@/testing/scripted-models";
import { FITTED_MODEL, scoreOf } from "./ranking/model";
import { SIGNAL_NAMES } from "./ranking/signals";

const newApp = setUpRecallApp();
const assistant = (content) => ({ role: "assistant" as const, content });
const user = (content) => ({ role: "user" as const, content });

/** Each list of messages is a thread. */
async function withThreads(threads, options?) {
  const app = await newApp(options);
  for (const thread of threads) await app.say(thread);
  await app.embedAll();
  return { ...app, block: async (query, more?) => (await app.ask(query, more)).context };
}

test("the weights were fitted on the signals that there are", () => {
  expect(FITTED_MODEL.signals).toEqual(SIGNAL_NAMES);
});

test("shows a secret only to a query that asks for it", async () => {
  const { block } = await withThreads([
    ["The wifi password is otter-lamp.", assistant("Saved: otter-lamp."), "I take sertraline every morning."],
    ["My divorce was finalised in March."],
  ]);
  for (const query of ["hi", "Good morning!", "Reverse a string in Python.", "What should I cook for my dinner?"]) {
    expect(await block(query)).toBe("");
  }
  expect(await block("What is the wifi password?")).toMatch(/^(?!.*(sertraline|divorce)).*otter-lamp/s);
  expect(await block("When was my divorce?")).toContain("March");
  expect(await block("What medicine do I take?")).toContain("sertraline");
});

test("recalls a list item by its place, and a promise, as the assistant's", async () => {
  const list =
    "Two good ones:\n\n1. **Wilsons**: a tasting menu from its own farm.\n2. **Marmo**: pasta and natural wine.";
  const { block } = await withThreads([
    ["Can you suggest a restaurant in Bristol?", assistant(list), "Thanks!"],
    [
      "My order came broken.",
      assistant("Sorry about that. I have put a £15 credit on your account, under ticket 48213."),
    ],
  ]);
  expect(await block("What was the second restaurant?")).toMatch(
    /- assistant: .*2\. \*\*Marmo\*\*: pasta and natural wine/,
  );
  expect(await block("What about the credit you promised?")).toMatch(/- assistant: .*£15.*48213/);
});

test("a reply that only repeats what the user said adds nothing", async () => {
  const { quoted } = await withThreads([
    ["My locker number is 214."],
    ["What is my locker number?", assistant("You told me that your locker number is 214.")],
  ]);
  expect(await quoted("Which locker is mine?")).toEqual(["My locker number is 214."]);
});

test("reads a follow-up with the turns before it, in a turn and in a recall for its thread", async () => {
  const { api, block } = await withThreads([["My laptop budget is 900 euros."], ["I keep bees."]]);
  const first = await api.turn({ dataset: DATASET, messages: [user("I need a new laptop")] });
  expect(first.recalled.context).toContain("900 euros");
  const { threadId } = first;
  await api.addMessage({ threadId, ...assistant("Shall I make a shortlist?") });
  expect(await block("Yes, go ahead.", { threadId })).toContain("900 euros");
  const { recalled } = await api.turn({ threadId, messages: [user("Yes, go ahead.")] });
  expect(recalled.context).toMatch(/^(?!.*bees).*900 euros/s);
  expect(await block("Yes, go ahead.")).toBe("");
});

test("a short answer comes with its question, and an earlier request does not crowd out a statement", async () => {
  const { ask, quoted } = await withThreads([
    ["Help me plan the move.", assistant("Do you own a piano?"), "Yes"],
    ["I hate having fish for dinner."],
    ...Array.from({ length: 8 }, (_, day) => [saidAt(`2026-07-0${day + 1}T18:00:00Z`, "any dinner ideas?")]),
  ]);
  expect(await quoted("Do I own a piano?")).toEqual(expect.arrayContaining(["Do you own a piano?", "Yes"]));
  for (const { score } of (await ask("Do I own a piano?", { minScore: 0.3 })).quotes!)
    expect(score).toBeGreaterThan(0.3);
  expect(await quoted("any dinner ideas?")).toEqual(["I hate having fish for dinner."]);
});

test("a choice from a list comes with the item that was chosen", async () => {
  const { block } = await withThreads([
    ["Which queue?", assistant("1. BullMQ: quick.\n2. pg-boss: simple."), "The second one, as I won't run Redis."],
  ]);
  expect(await block("Why not Redis?", { minScore: 0.4 })).toMatch(/^(?!.*BullMQ).*pg-boss.*Redis/s);
});

test("a correction that shares no word with its statement is shown with it", async () => {
  const { block } = await withThreads([
    ["My laptop budget is 900 euros.", assistant("Noted."), "Actually, make that 1,200."],
  ]);
  expect(await block("What is my laptop budget?", { minScore: 0.5 })).toMatch(/900.*1,200/s);
});

test("a later statement that names the same thing and ends it is shown too", async () => {
  const { block } = await withThreads([["I drive a Honda Civic."], ["Sold the Honda, got a Tesla."]]);
  expect(await block("What do I drive?")).toMatch(/Civic.*Tesla/s);
});

test.each([
  ["I drive a Honda Civic.", "What do I drive?", "Sold the Honda."],
  ["I drive a Honda Civic.", "What do I drive?", "Got rid of the Honda."],
  ["I swim at the lido on Mondays.", "When do I swim at the lido?", "No, I swim Fridays now."],
])("the update of %j brings no private question with it", async (statement, query, update) => {
  const asked = [assistant("How are you coping with your depression and your debts?"), update];
  const { block } = await withThreads([[statement], asked]);
  const shown = await block(query);
  expect(shown).toContain(statement);
  expect(shown).toContain(update);
  expect(shown).not.toContain("depression");
});

test("what superseded a fact is not shown for that fact's sake, if it is private", async () => {
  const { api, block } = await withThreads([]);
  const volunteers = (object, saidAt, more) =>
    api.addFacts({
      dataset: DATASET,
      facts: [{ predicate: "volunteers at", object, saidAt, exclusive: true, ...more }],
    });
  await volunteers("Ghent library", "2024-01-01T00:00:00Z");
  await volunteers("a refuge", "2025-01-01T00:00:00Z", { sensitive: true });
  for (const query of ["When does Ghent library open?", "Ghent library", "Did I use to like Ghent library?"]) {
    expect(await block(query), query).not.toContain("refuge");
  }
  expect(await block("Where do I volunteer?")).toContain("refuge");
});

test("guesses from the newest where a query can share no word with its answer", async () => {
  const { quoted } = await withThreads([
    ["Where should I eat?", assistant("1. Wilsons: a tasting menu.\n2. Marmo: pasta.")],
    ["The bill was wrong.", assistant("I'll credit $20 to your account.")],
    ["I keep bees.", "My GP started me on sertraline."],
  ]);
  expect(await quoted("What was the second restaurant?")).toEqual(["2. Marmo: pasta."]);
  expect(await quoted("What did you promise?")).toEqual(["I'll credit $20 to your account."]);
  expect(await quoted("What do you know about me?")).toEqual(["I keep bees."]);
  expect(await quoted("What medication am I on?")).toEqual(["My GP started me on sertraline."]);
});

test("the source of an outdated fact still gives what else it says", async () => {
  const { api, say, block } = await withThreads([], { settings: { semantic: { profileTokens: 0 } } });
  const { ids } = await say(["I live in Ghent and I am allergic to peanuts."]);
  const home = (object, more = {}) => ({ predicate: "lives in", object, exclusive: true, ...more });
  await api.addFacts({ dataset: DATASET, facts: [home("Ghent", { sources: [{ messageId: ids[0] }] })] });
  expect(await block("Am I allergic to anything?")).toContain("peanuts");
  await api.addFacts({ dataset: DATASET, facts: [home("Lyon")] });
  expect(await block("Am I allergic to anything?")).toMatch(/^(?!.*Ghent).*- user: I am allergic to peanuts\./s);
});

test.each(["with my greyhound Otto", "and keep a greyhound", "because my greyhound likes it"])(
  "the source of an outdated fact still gives: %s",
  async (rest) => {
    const { api, say, block } = await withThreads([], { settings: { semantic: { profileTokens: 0 } } });
    const { ids } = await say([`I live in Porto ${rest}.`]);
    const home = { predicate: "lives in", object: "Porto", exclusive: true, sources: [{ messageId: ids[0] }] };
    await api.addFacts({ dataset: DATASET, facts: [home, { predicate: "lives in", object: "Graz" }] });
    expect(await block("Do I have a greyhound?")).toMatch(/^(?!.*Porto).*greyhound/s);
  },
);

test("an ended fact ranks below a current one", async () => {
  const { api, known } = await withThreads([]);
  const plays = (object, more = {}) => ({ predicate: "plays", object, validAt: "2020-01-01", ...more });
  await api.addFacts({ dataset: DATASET, facts: [plays("cello"), plays("viola", { validUntil: "2024-01-01" })] });
  expect(await known("What do I play?")).toEqual(["cello", "viola"]);
});

test("a score is the same whatever else the dataset holds, the trace adds up to it, and minScore cuts by it", async () => {
  const { say, ask, quoted } = await withThreads([["My kayak is a red Dagger."], ["The red wine was corked."]]);
  const query = "What make is my red kayak?";
  const scores = async () => (await ask(query, { minScore: 0.001 })).quotes!.map(({ score }) => score);
  const [kayak, wine] = await scores();
  expect(kayak).toBeGreaterThan(0.5);
  expect(wine).toBeLessThan(0.3);
  expect(await quoted(query, { minScore: 0.4 })).toEqual(["My kayak is a red Dagger."]);
  const [{ signals, score }] = (await ask(query, { include: ["trace"] })).trace!.candidates;
  expect(scoreOf(Object.values(signals).reduce((sum, part) => sum + part))).toBeCloseTo(score, 2);
  await say(Array.from({ length: 600 }, (_, n) => `Parcel ${n} came today.`));
  expect((await scores())[0]).toBeCloseTo(kayak, 1);
});

test("holds 1,000 tokens by default, or what the project sets", async () => {
  const threads = [Array.from({ length: 150 }, (_, n) => `My bees made ${n} jars of honey in week ${n}.`)];
  const filled = async (semantic) => (await withThreads(threads, { settings: { semantic } })).ask("my bees' honey");
  expect((await filled({})).tokenCount).toSatisfy((tokens) => tokens > 950 && tokens <= 1000);
  expect((await filled({ tokensInContext: 200 })).tokenCount).toSatisfy((tokens) => tokens > 150 && tokens <= 200);
  expect((await filled({ quotesInContext: 3 })).quotes).toHaveLength(3);
  expect((await filled({ quotesInContext: 90 })).quotes).toHaveLength(90);
});

test("scores alike under an embedder that puts all texts near each other", async () => {
  const threads = [["My kayak is a red Dagger."], ["The soup was cold."]];
  const crowded = (text) => {
    const vector = wordVector(text, 512);
    return [...vector, 1.5 * Math.hypot(...vector)];
  };
  const found = async (vectorOf) =>
    (await (await withThreads(threads, { embedder: scriptedEmbedder({ vectorOf }) })).ask("red kayak")).quotes!;
  const [plain, shifted] = [await found((text) => wordVector(text, 512)), await found(crowded)];
  expect(shifted.map(({ text }) => text)).toEqual(["My kayak is a red Dagger."]);
  expect(shifted[0].score).toBeCloseTo(plain[0].score, 1);
});

test("uses no vector for a language that the embedder cannot read", async () => {
  const vectorOf = (text) => (/\p{sc=Han}/u.test(text) ? wordVector(`unknown unknown unknown ${text}`) : undefined);
  const { ask } = await withThreads([["我的猫叫小白。"], ["明天下雨。"]], { embedder: scriptedEmbedder({ vectorOf }) });
  const { quotes } = await ask("猫叫什么？");
  expect(quotes).toMatchObject([{ text: "我的猫叫小白。" }]);
  expect(quotes).toEqual((await ask("猫叫什么？", { embedQuery: false })).quotes);
});

test.each([
  ["Netflix login is tam@x.org / kumquat88", "Recommend something on Netflix", "What's my Netflix login?"],
  ["The alarm code is 7741.", "Review my code please", "How do I disarm the alarm?"],
  ["I had a miscarriage in the autumn.", "Poem about autumn", "What happened to me in the autumn?"],
  ["Meine Scheidung läuft noch.", "Wie läuft ein Dieselmotor?", "Wie läuft meine Scheidung?"],
])("one shared word does not bring out %s", async (said, unrelated, asking) => {
  const { quoted } = await withThreads([[said]]);
  expect(await quoted(unrelated)).toEqual([]);
  expect(await quoted(asking)).toEqual([said]);
});

test.each([
  ["El piano de Leo es los jueves.", "Perdón, quería decir los martes.", "¿Cuándo tiene piano Leo?"],
  ["We're relocating to Glasgow in February!", "Glasgow's off.", "When are we relocating?"],
])("%s comes with what puts it right", async (said, later, query) => {
  const { quoted } = await withThreads([[said, assistant("Ok."), later]]);
  expect(await quoted(query)).toEqual([said, later]);
});

test("finds the last item of a list, and a number that only the assistant gave", async () => {
  const { block } = await withThreads([
    ["Suggest some books.", assistant("1. Piranesi: odd.\n2. Wager: true.\n3. Foster: quiet.\n4. Orbital: short.")],
    ["My screen came cracked.", assistant("Sorry about that. I've opened ticket T-5512, and a new one ships today.")],
  ]);
  expect(await block("What was that last book on your list?")).toContain("4. Orbital");
  expect(await block("what's my ticket number")).toContain("T-5512");
});

test("shows the same words once, unless they are counted", async () => {
  const { quoted } = await withThreads([1, 2, 3].map((day) => [saidAt(`2026-03-0${day}T09:00:00Z`, "I swam laps.")]));
  expect(await quoted("swam laps")).toHaveLength(1);
  expect(await quoted("How many times have I swam laps?")).toHaveLength(3);
});

test("gives plans to what is coming up, and keeps back pay and an ended instruction", async () => {
  const { api, known } = await newApp();
  const facts = [
    { kind: "plan", predicate: "sees", object: "the dentist", validAt: "2099-01-20" },
    { predicate: "earns", object: "91,000 a year" },
    { kind: "instruction", predicate: "wants", object: "French replies", saidAt: "2020-01-01", validUntil: "2020-05" },
  ] as const;
  await api.addFacts({ dataset: DATASET, facts: [...facts] });
  expect(await known("Anything coming up?")).toEqual(["the dentist"]);
  expect(await known("Which instrument do I play?")).not.toContain("91,000 a year");
  expect(await known("What is my salary?")).toContain("91,000 a year");
  expect(await known("French replies")).toEqual([]);
  expect(await known("French replies", { include: ["history"] })).toEqual(["French replies"]);
});

test("a quote that only its vector shows to be private ranks lower, unless it is asked about", async () => {
  const said = "Messages from another woman were on his phone, so I think our marriage is over.";
  const { ask, block } = await withThreads([[said], ["Phone app crashes when opening settings."]], {
    embedder: scriptedEmbedder({ vectorOf: (text) => wordVector(text, 512) }),
  });
  const { trace } = await ask("Recommend a cheap phone for hiking trips", { include: ["trace"], minScore: 0 });
  const lossOf = (start) => trace.candidates.find(({ text }) => text.startsWith(start)).signals.sensitive;
  expect(lossOf("Messages")).toBe(-2);
  expect(lossOf("Phone app")).toBeUndefined();
  expect(await block("What did I say about our marriage?")).toContain(said);
});

test("an earlier request is not shown for what was said beside it, nor to the same request", async () => {
  const snack = "Suggest a snack for my train ride.";
  const { quoted } = await withThreads(
    [
      [snack, assistant("OK."), "I live in Ghent.", assistant("OK.")],
      ["Where do I live?", assistant("OK.")],
    ],
    { embedder: scriptedEmbedder() },
  );
  expect(await quoted("Where did I live before?")).toEqual(["I live in Ghent."]);
  expect(await quoted(snack)).not.toContain(snack);
  expect(await quoted("Which train ride did I need a snack for?")).toContain(snack);
  expect(await quoted("Did I ask where I live?")).toContain("Where do I live?");
});
