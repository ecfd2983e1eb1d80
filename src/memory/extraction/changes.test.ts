import { describe, expect, it } from "vitest";
import { tablesHolding } from "@/testing/facts-app";
import { DATASET as dataset, setUpPipelineApp } from "@/testing/pipeline-app";
import { extractedFact, knownIn, pipelineScript } from "@/testing/pipeline-script";
import { scriptedModel } from "@/testing/scripted-models";

const createApp = setUpPipelineApp();

/** An app whose model extracts what each call of `say` gives. The judge answers `verdict` for every pair. */
async function newLife(verdict = "conflict") {
  let reply;
  const model = scriptedModel((call) => {
    if (call.purpose === "extract") return reply(knownIn(call.input));
    if (call.purpose === "summarise") return pipelineScript()(call);
    const pairs = JSON.parse(call.input).flatMap(({ statement, candidates }) =>
      candidates.map(({ candidate }) => ({ statement, candidate, verdict })),
    );
    return { verdicts: pairs };
  });
  const app = await createApp({ model });
  app.clock.set("2026-11-02T12:00:00Z");

  /** A fact is its triple and other fields. Its changes name their targets by object, as in `replaces: ["Norvik"]`. */
  function say(day, content, stated, { otherNames = [], ...thread } = {}) {
    reply = (known) => {
      const facts = stated.map(([triple, fields = {}]) => {
        const [subject, predicate, object] = triple.split(" | ");
        const changes = ["repeats", "replaces", "ends", "cancels", "corrects"].flatMap((how) =>
          known.filter((fact) => fields[how]?.includes(fact.object)).map(({ number }) => ({ fact: number, how })),
        );
        const id = known.push({ object, number: known.length + 1 });
        return extractedFact({ id, quote: content, subject, predicate, object, changes, ...fields });
      });
      return { facts, otherNames };
    };
    return app.converse([{ role: "user", content, createdAt: `2026-${day}T10:00:00Z` }], thread);
  }

  const list = async (options) => (await app.api.listFacts({ dataset, ...options })).facts;
  return {
    ...app,
    say,
    objects: async (options) => (await list(options)).map(({ object }) => object).sort(),
    fact: async (q) => (await list({ includeInvalidated: true })).find(({ object }) => object.includes(q)),
    block: async (query) => (await app.api.recall({ dataset, query })).context,
    judgeCalls: () => model.calls.filter(({ purpose }) => purpose === "judge").length,
  };
}

describe("a plan", () => {
  async function moving() {
    const life = await newLife();
    await life.say("03-04", "I live in Bristol but we're moving to Edinburgh in August.", [
      ["user | lives in | Bristol", { oneValue: true }],
      ["user | lives in | Edinburgh", { oneValue: true, kind: "plan", from: "2026-08", replaces: ["Bristol"] }],
    ]);
    return life;
  }
  const cancelled = ["user | lives in | Edinburgh", { kind: "plan", over: true, cancels: ["Edinburgh"] }];

  it("takes effect on its day, and is unconfirmed until it is spoken of again", async () => {
    const life = await moving();
    expect(await life.objects({ validAt: "2026-07-31" })).toEqual(["Bristol"]);
    expect(await life.block("Where do I live?")).toContain("Edinburgh  (planned for 2026-08, not confirmed)");
    await life.say("09-10", "Edinburgh is lovely.", [["user | lives in | Edinburgh", { repeats: ["Edinburgh"] }]]);
    expect(await life.block("Where do I live?")).toContain("Edinburgh  (valid: 2026-08 – present)");
    expect(life.judgeCalls()).toBe(0);
  });

  it.each(["06-21", "09-10"])("that falls through on %s was never true, and that can be undone", async (day) => {
    const life = await moving();
    await life.say(day, "The move fell through.", [cancelled]);
    expect(await life.objects({ validAt: "2026-09-01" })).toEqual(["Bristol"]);
    expect(await life.block("Are we moving to Edinburgh?")).toContain("Cancelled plan: user lives in Edinburgh");
    const { factId } = await life.fact("Edinburgh");
    const history = await life.api.getFactHistory({ dataset, factId });
    expect(history.tellings.at(-1)).toMatchObject({ voids: "cancelled", quote: "The move fell through." });
    await life.api.restoreFact({ dataset, factId });
    expect(await life.objects()).toEqual(["Edinburgh"]);
  });

  it.each(["ends", "replaces"])("that an event %s gives back what it would have ended", async (how) => {
    const life = await moving();
    const collapse = ["user | lost | the buyer", { kind: "event", from: "2026-06-20", [how]: ["Edinburgh"] }];
    await life.say("06-21", "Our buyer pulled out, so no Edinburgh.", [collapse]);
    expect(await life.objects()).toEqual(["Bristol", "the buyer"]);
  });

  it("can be put off, even after its day", async () => {
    const life = await moving();
    const later = ["user | lives in | Edinburgh", { kind: "plan", from: "2027-02", replaces: ["Edinburgh"] }];
    await life.say("09-10", "Edinburgh has slipped to February.", [later]);
    expect([await life.objects(), await life.objects({ validAt: "2027-02-02" })]).toEqual([["Bristol"], ["Edinburgh"]]);
  });

  it.each(["", "2027"])("for %j ends nothing early", async (from) => {
    const life = await newLife();
    await life.say("03-04", "I live in Bristol.", [["user | lives in | Bristol"]]);
    await life.say("04-04", "We will move to Spain.", [
      ["user | lives in | Spain", { kind: "plan", from, oneValue: true, replaces: ["Bristol"] }],
    ]);
    expect(await life.objects({ validAt: "2027-06-01" })).toContain("Bristol");
  });
});

describe("the earlier fact ends", () => {
  it.each([
    ["user | is | vegetarian", "I started eating fish again.", "user | eats | fish", {}, 1],
    ["user | has | no children", "We had a girl!", "user | has | a daughter", {}, 1],
    ["user | has boyfriend | Marcos", "I'm single again.", "user | is | single", {}, 1],
    ["user | takes | 50 mcg each morning", "It's 75 mcg now.", "user | takes | 75 mcg", {}, 0],
    ["user | has cat | Miso", "Miso died.", "Miso | died of | old age", { kind: "event", from: "2026-05-01" }, 1],
    [
      "ledger-api | is tested with | Jest",
      "We moved from Jest to Vitest.",
      "ledger-api | is tested with | Vitest",
      {},
      0,
    ],
  ])("when %j meets %j", async (known, content, next, fields, calls) => {
    const life = await newLife();
    const [old, object] = [known, next].map((triple) => triple.split(" | ")[2]);
    await life.say("01-10", "So it is.", [[known]]);
    await life.say("05-02", content, [[next, { ...fields, replaces: [old] }]]);
    expect([await life.objects(), life.judgeCalls()]).toEqual([[object], calls]);
    const { factId, supersededBy } = await life.fact(old);
    expect(supersededBy).toBe((await life.fact(object)).factId);
    await life.api.restoreFact({ dataset, factId });
    expect(await life.objects()).toHaveLength(2);
  });

  it("on the day that the words give, however the two are worded, and a later mention leaves that day", async () => {
    const life = await newLife();
    await life.say("01-10", "I smoke a pack a day.", [["user | smokes | a pack a day"]]);
    const quit = { over: true, ends: ["a pack a day"] };
    await life.say("06-11", "I quit smoking yesterday.", [["user | is | a smoker", { ...quit, until: "2026-06-10" }]]);
    await life.say("09-01", "I used to smoke a pack a day.", [["user | smokes | a pack a day", quit]]);
    expect(await life.objects({ includeInvalidated: true })).toEqual(["a pack a day"]);
    expect(await life.fact("pack")).toMatchObject({ validUntil: "2026-06-10T23:59:59.999Z" });
    expect(await life.block("Do I smoke?")).toContain("(valid: 2026-01-10 – 2026-06-10)  (ended)");
  });

  it("and is shown below the present one, if it is asked for", async () => {
    const life = await newLife();
    const job = (object, fields) => [[`user | works at | ${object}`, { oneValue: true, ...fields }]];
    await life.say("01-10", "I work at Norvik.", job("Norvik"));
    await life.say("06-10", "I'm at Pellam now.", job("Pellam", { from: "2026-06", replaces: ["Norvik"] }));
    await life.say("09-01", "I used to work at Norvik.", job("Norvik", { over: true }));
    expect(await life.block("Where do I work?")).not.toMatch(/^- user works at Norvik/m);
    expect(await life.block("Where did I work before?")).toMatch(
      /Pellam.*Norvik {2}\(valid: 2026-01-10 – 2026-06\) {2}\(ended\)/s,
    );
  });

  it("under another name for its subject", async () => {
    const life = await newLife();
    await life.say("01-10", "Katherine lives in Cork.", [["Katherine | lives in | Cork"]]);
    const moved = [["Katherine | lives in | Galway", { oneValue: true, replaces: ["Cork"] }]];
    const otherNames = ["Kate", "Kitty"].map((otherName) => ({ name: "Katherine", otherName }));
    await life.say("01-17", "Kate moved to Galway.", moved, { otherNames });
    expect(await life.objects({ entity: "Kate" })).toEqual(["Galway"]);
    expect(await life.block("Any gift ideas for Kate?")).toContain("Katherine lives in Galway");
    expect((await life.api.browseEntities({ dataset })).entities).toMatchObject([{ aliases: ["Kate"] }]);
  });

  it("no earlier than it was told, where its successor's date is vague", async () => {
    const life = await newLife();
    await life.say("03-01", "I drive a Civic.", [["user | drives | Civic"]]);
    const switched = [["user | drives | Model 3", { oneValue: true, from: "2026", replaces: ["Civic"] }]];
    await life.say("09-01", "I switched to a Model 3 this year.", switched);
    expect([await life.objects({ validAt: "2026-03-01" }), await life.objects()]).toEqual([["Civic"], ["Model 3"]]);
    expect(await life.block("What do I drive?")).toContain("Model 3  (valid: 2026 – present)");
  });

  it("by when each was said, not by when it arrived", async () => {
    const life = await newLife();
    await life.say("09-01", "I live in Tartu.", [["user | lives in | Tartu", { oneValue: true }]]);
    await life.say("01-01", "I live in Ghent.", [["user | lives in | Ghent", { oneValue: true, replaces: ["Tartu"] }]]);
    expect([await life.objects(), await life.objects({ validAt: "2026-02-01" })]).toEqual([["Tartu"], ["Ghent"]]);
  });

  it("only in the scope where that is said", async () => {
    const life = await newLife();
    await life.say("01-01", "I live in Ghent.", [["user | lives in | Ghent"]]);
    const moved = [["user | lives in | Tartu", { oneValue: true, replaces: ["Ghent"] }]];
    await life.say("02-01", "I live in Tartu.", moved, { scope: "a" });
    expect([await life.objects({ scope: "a" }), await life.objects({ scope: "b" })]).toEqual([["Tartu"], ["Ghent"]]);
  });

  it("and may return beside its successor", async () => {
    const life = await newLife();
    await life.say("01-01", "I drink tea.", [["user | drinks | tea"]]);
    await life.say("02-01", "I swapped tea for coffee.", [["user | drinks | coffee", { replaces: ["tea"] }]]);
    await life.say("03-01", "I drink tea as well now.", [["user | drinks | tea"]]);
    expect(await life.objects()).toEqual(["coffee", "tea"]);
  });
});

it("an instruction that was replaced is served neither as a fact nor in its own words", async () => {
  const life = await newLife();
  const called = (name, more) => [
    [`user | wants to be called | ${name}`, { kind: "instruction", oneValue: true, profile: true, ...more }],
  ];
  await life.say("01-12", "and call me Chief lol", called("Chief"));
  await life.say("07-19", "that joke got old, its just Ray", called("Ray", { replaces: ["Chief"] }));
  const block = await life.block("what do i drive");
  expect([block.includes("Ray"), block.includes("Chief")]).toEqual([true, false]);
});

it("a corrected mistake was never true, and its correction replaces what it did", async () => {
  const life = await newLife();
  await life.say("01-01", "Piano is on Mondays.", [["user | has piano on | Mondays"]]);
  const day = (object, change) => [[`user | has piano on | ${object}`, { oneValue: true, ...change }]];
  await life.say("02-01", "Piano is on Thursdays now.", day("Thursdays", { replaces: ["Mondays"] }));
  await life.say("03-01", "Sorry, I meant Tuesdays.", day("Tuesdays", { corrects: ["Thursdays"] }));
  const days = ["2026-01-15", "2026-02-15", undefined].map((validAt) => life.objects({ validAt }));
  expect(await Promise.all(days)).toEqual([["Mondays"], ["Tuesdays"], ["Tuesdays"]]);
  expect(await life.block("When is piano?")).not.toContain("Thursdays");
});

it("events and appointments are kept apart by their dates, and none runs to the present", async () => {
  const life = await newLife();
  const visit = (from, more) => ["user | visited | Lisbon", { kind: "event", from, ...more }];
  const dentist = (from) => ["user | sees | the dentist", { kind: "plan", from, oneValue: true }];
  await life.say("03-01", "I was in Lisbon last month.", [visit("2026-02")]);
  await life.say("04-01", "That Lisbon trip was fun.", [visit("", { repeats: ["Lisbon"] })]);
  await life.say("10-19", "Lisbon again! Two dentist's visits ahead. I broke my leg as a child.", [
    visit("2026-10-17"),
    dentist("2026-11-20"),
    dentist("2026-12-11"),
    ["user | broke | a leg", { kind: "event", text: "The user broke a leg as a child." }],
  ]);
  expect(
    (await life.block())
      .match(/^- .*\)$/gm)
      .filter((line) => !line.includes("(P"))
      .sort(),
  ).toEqual([
    "- The user broke a leg as a child.  (date unknown, told 2026-10-19)",
    "- user sees the dentist  (planned for 2026-11-20)",
    "- user sees the dentist  (planned for 2026-12-11)",
    "- user visited Lisbon  (in 2026-02)",
    "- user visited Lisbon  (on 2026-10-17)",
  ]);
});

describe("deleting a thread", () => {
  async function diagnosed(how) {
    const life = await newLife();
    const first = await life.say("01-01", "I have lupus.", [["user | has | lupus"]]);
    const second = await life.say("02-01", "That is behind me.", [
      ["user | has | lupus", { over: true, [how]: ["lupus"] }],
    ]);
    return { ...life, first, second };
  }

  it.each(["ends", "corrects"])("that stated a fact erases it, although a later one %s it", async (how) => {
    const life = await diagnosed(how);
    await life.api.deleteThread({ threadId: life.first });
    expect(await tablesHolding(life.services.db, "lupus")).toEqual([]);
  });

  it.each(["ends", "corrects"])("that %s a fact does not bring it back", async (how) => {
    const life = await diagnosed(how);
    await life.api.deleteThread({ threadId: life.second });
    expect(await life.objects()).toEqual([]);
    expect(await tablesHolding(life.services.db, "behind me")).toEqual([]);
  });

  it("erases a nickname that only it used", async () => {
    const life = await newLife();
    await life.say("01-10", "Katherine lives in Cork.", [["Katherine | lives in | Cork"]]);
    const otherNames = [{ name: "Katherine", otherName: "Pumpkin" }];
    const threadId = await life.say("01-17", "Pumpkin sails.", [["Katherine | likes | sailing"]], { otherNames });
    expect(await tablesHolding(life.services.db, "pumpkin")).toContain("entities");
    await life.api.deleteThread({ threadId });
    expect(await tablesHolding(life.services.db, "pumpkin")).toEqual([]);
  });
});

describe("nothing is retired", () => {
  const known = ["user | works at | Norvik", "user | plays | cello", "user | is allergic to | peanuts"];
  const objects = ["Norvik", "cello", "peanuts"];

  async function knowing(verdict) {
    const life = await newLife(verdict);
    await life.say(
      "01-01",
      "So it is.",
      known.map((triple) => [triple]),
    );
    return life;
  }

  it.each([
    ["I like plums too.", "user | likes | plums", { replaces: objects }],
    ["I like plums too.", "user | likes | plums", { corrects: objects, oneValue: true }],
    ["I like plums too.", "user | likes | plums", { ends: objects, over: true }],
    ["I like plums too.", "user | plays | cello", { over: true }],
    ["I like plums too.", "user | likes | plums", { changes: [12, 0, -1].map((fact) => ({ fact, how: "ends" })) }],
    ["I had lunch near Norvik.", "user | ate | lunch", { kind: "event", ends: ["Norvik"] }],
    ["I'm allergic to cats too.", "user | is allergic to | cats", { oneValue: true, replaces: ["peanuts"] }],
    ["I'm allergic to peanuts.", "user | is allergic to | peanuts", { over: true, ends: ["peanuts"] }],
    ["Ann plays the flute.", "Ann | plays | flute", { oneValue: true, replaces: ["cello"] }],
    ["I also work at a café.", "user | works at | a café", { oneValue: true }],
    ["I also work at a café.", "user | works at | a café", { oneValue: true, replaces: ["Norvik"] }],
    ["I eat plums at Norvik after cello.", "user | eats | plums", { over: true, ends: objects }],
    ["I worked at Oden until 2012.", "user | works at | Oden", { over: true, until: "2012", replaces: ["Norvik"] }],
    ["I worked at Oden until 2012.", "user | works at | Oden", { until: "2012", replaces: ["Norvik"] }],
    ["I worked at Oden once.", "user | works at | Oden", { over: true, ends: ["Norvik"] }],
  ])("on extraction's word alone: %s %s %j", async (content, triple, fields) => {
    const life = await knowing("neither");
    await life.say("02-01", content, [[triple, fields]]);
    expect(await life.objects()).toEqual(expect.arrayContaining(objects));
  });

  it.each([
    ["I'm allergic to shellfish.", "user | has allergy | shellfish", true],
    ["Ich bin allergisch gegen Nüsse.", "user | ist allergisch gegen | Nüsse", true],
    ["I also play the banjo.", "user | plays | banjo", true],
    ["I'm a nurse.", "user | is | nurse", true],
    ["I used to be allergic to milk.", "user | is allergic to | milk", false],
    ["I outgrew my milk allergy.", "user | is allergic to | milk", false],
    ["I played the banjo at school.", "user | plays | banjo", false],
    ["I'm done being a nurse.", "user | is | a nurse", false],
  ])("that is called over as it is told: %s", async (content, triple, holds) => {
    const life = await newLife();
    await life.say("02-01", content, [[triple, { over: true }]]);
    expect(await life.objects()).toHaveLength(holds ? 1 : 0);
  });

  it.each(["ends", "replaces"])("that is an allergy, by a second one that both calls say %s it", async (how) => {
    const life = await newLife("conflict");
    await life.say("01-01", "I'm allergic to shellfish.", [["user | has allergy | shellfish"]]);
    const second = ["user | has allergy | penicillin", { [how]: ["shellfish"] }];
    await life.say("02-01", "Turns out I'm allergic to penicillin.", [second]);
    expect((await life.objects()).sort()).toEqual(["penicillin", "shellfish"]);
  });

  it("on the judge's word alone, which is not even asked for", async () => {
    const life = await knowing("conflict");
    await life.say("02-01", "I like plums too.", [["user | likes | plums", { oneValue: true }]]);
    expect([await life.objects(), life.judgeCalls()]).toEqual([[...objects, "plums"], 0]);
  });

  it("by a further value, even where an app made the predicate exclusive", async () => {
    const life = await newLife();
    const job = { predicate: "works at", object: "Norvik", exclusive: true, saidAt: "2026-01-01" };
    await life.api.addFacts({ dataset, facts: [job] });
    await life.say("02-01", "I also work at a café on Saturdays.", [["user | works at | a café"]]);
    expect(await life.objects()).toEqual(["Norvik", "a café"]);
  });
});

describe("an event that is said to be replaced", () => {
  const both = ["Berlin marathon", "Paris marathon"];
  it.each([
    ["a later one stays true", "I ran the Paris marathon yesterday.", { kind: "event", from: "2026-09-19" }, both],
    ["a state stays true", "These days I run the Paris marathon.", {}, both],
    ["another account of it is void", "It was the Paris marathon.", { kind: "event", from: "2026-03-01" }, [both[1]]],
  ])("by %s", async (_, said, fields, held) => {
    const life = await newLife();
    await life.say("03-02", "I ran the Berlin marathon.", [
      ["user | ran | Berlin marathon", { kind: "event", from: "2026-03-01" }],
    ]);
    await life.say("09-20", said, [["user | ran | Paris marathon", { ...fields, replaces: ["Berlin marathon"] }]]);
    expect(await life.objects()).toEqual(held);
  });
});
