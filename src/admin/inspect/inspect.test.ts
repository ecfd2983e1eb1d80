import { beforeAll, describe, expect, it } from "vitest";
import { resetPassword } from "@/projects/operators/reset-password";
import { addRecallTimes, latencyOf, readRecallTimes } from "@/projects/usage/recall-times";
import { type InspectedApp, setUpInspectedApp } from "@/testing/inspected-app";
import { scriptedModel } from "@/testing/scripted-models";
import { signInOperator } from "@/testing/test-operator";

const createApp = setUpInspectedApp();
const dataset = "sample-user";

describe("on the sample data", () => {
  let app: InspectedApp;
  const model = scriptedModel(() => "Hello there.");
  const search = async (kind, q, more = {}) => app.admin.searchDataset({ dataset, kind, q, ...more });
  beforeAll(async () => {
    app = await createApp({ model });
    await app.admin.addSampleData();
  });

  it("the sample calls no model, has a past on both axes, and is added once", async () => {
    const home = async (times) =>
      (await app.api.listFacts({ dataset, subject: "user", predicate: "lives in", ...times })).facts[0].object;
    expect(await home({ validAt: "2026-02-01" })).toBe("Tartu");
    expect(await home({ validAt: "2026-02-01", asOf: "2026-02-01" })).toBe("Ghent");
    expect(model.calls).toEqual([]);
    const before = await app.api.listDatasets({});
    await app.admin.addSampleData();
    expect(await app.api.listDatasets({})).toEqual(before);
  });

  it("search finds each kind, and not the JSON that a message is stored as", async () => {
    for (const kind of ["facts", "messages", "episodes"]) {
      expect((await search(kind, "TARTU")).hits[0].text, kind).toContain("Tartu");
    }
    expect((await search("checkpoints", "FINDCHARGERS")).hits[0].text).toContain("findChargers");
    expect((await search("messages", "role")).hits).toEqual([]);
    expect((await search("messages", "% _")).hits).toEqual([]);
    expect((await search("messages", '"powerKw":150 otepää')).hits).toHaveLength(1);
  });

  it("a total stops at countUpTo", async () => {
    const totals = async (more) => [
      (await app.api.listFacts({ dataset, ...more })).total,
      (await app.api.browseEntities({ dataset, ...more })).total,
    ];
    expect(await totals({})).toEqual([8, 11]);
    expect(await totals({ countUpTo: 9 })).toEqual([8, 9]);
    expect(await totals({ countUpTo: 0 })).toEqual([0, 0]);
  });

  it("search pages through each hit once", async () => {
    const all = (await search("messages", "tartu")).hits;
    const first = await search("messages", "tartu", { limit: 2 });
    expect([...first.hits, ...(await search("messages", "tartu", { cursor: first.nextCursor })).hits]).toEqual(all);
  });

  it("the timeline brings a fact's rivals, with beliefs that were replaced", async () => {
    const { lanes } = await app.admin.getTimeline({ dataset, q: "Model 3", limit: 1 });
    expect(lanes).toHaveLength(1);
    expect(lanes[0].beliefs.map(({ object, replacedAt }) => `${object} ${replacedAt === null}`).sort()).toEqual([
      "Honda Civic false",
      "Honda Civic true",
      "Model 3 true",
    ]);
  });

  it("previewing a prompt keeps the window that the app gave", async () => {
    const [{ threadId }] = (await app.api.listThreads({ dataset, key: "charger-agent" })).threads;
    const sent = await app.api.prepare({ threadId, modelContextWindow: 1500 });
    expect((await app.admin.previewPrompt({ threadId })).prepared).toEqual(sent);
    expect((await app.admin.listCheckpoints({ threadId })).checkpoints).not.toEqual([]);
  });

  it("another project sees none of it", async () => {
    const { admin } = await createApp();
    const [{ id: messageId, threadId }] = (await search("messages", "Civic")).hits;
    expect(await app.admin.getPipeline()).toMatchObject({ episodes: { completed: 5 }, waitingThreads: 1 });
    expect(await admin.getPipeline()).toMatchObject({ episodes: { completed: 0 }, waitingThreads: 0 });
    expect((await admin.listRuns({})).episodes).toEqual([]);
    expect((await admin.listWaiting({})).threads).toEqual([]);
    expect((await admin.getTimeline({ dataset })).lanes).toEqual([]);
    await expect(admin.getMessageContext({ messageId })).rejects.toThrow(/No message/);
    await expect(admin.listCheckpoints({ threadId })).rejects.toThrow(/No thread/);
  });
});

it("chat gives a model that cannot stream in one piece, and passes a failure on", async () => {
  const { admin } = await createApp({ model: scriptedModel(({ input }) => (input === "Hi" ? "Hello." : "")) });
  async function reply(text: string) {
    const pieces = [];
    for await (const piece of await admin.chat({ dataset, context: "", messages: [{ role: "user", text }] }))
      pieces.push(piece);
    return pieces;
  }
  expect(await reply("Hi")).toEqual(["Hello."]);
  await expect(reply("Bye")).rejects.toThrow(/was empty/);
});

it("percentiles of recall times are within 2.5% of the truth", async () => {
  const { services, projectId, clock } = await createApp();
  await addRecallTimes(
    services.db,
    Array.from({ length: 100 }, (_, index) => ({ projectId, at: clock.now(), ms: index + 1 })),
  );
  const { p50, p95 } = latencyOf(await readRecallTimes(services.db, projectId, "2026-01-01"));
  expect(Math.abs(p50 / 50 - 1)).toBeLessThan(0.025);
  expect(Math.abs(p95 / 95 - 1)).toBeLessThan(0.025);
});

it("a reset password ends the operator's sign-ins and lifts their throttle", async () => {
  const { services, api } = await createApp();
  const { username, admin } = await signInOperator(services);
  const guess = () => api.admin.signIn({ username, password: "a guess" }).catch((error) => error.message);
  await Promise.all(Array.from({ length: 10 }, guess));
  expect(await guess()).toMatch(/Too many/);
  const password = await resetPassword(services.db, username);
  await expect(admin.me()).rejects.toThrow(/has ended/);
  expect((await api.admin.signIn({ username, password })).user.username).toBe(username);
  await expect(resetPassword(services.db, "nobody")).rejects.toThrow(/Name one of/);
});
