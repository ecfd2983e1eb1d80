import { expect, it } from "vitest";
import { dataset, EXPECTED, jsonLines, MESSAGES, setUpImports } from "@/testing/import-app";

const { server } = setUpImports();

it("follows the branch of a ChatGPT conversation that its user last saw", async () => {
  const node = (id, parent, role, content, more = {}) => [
    id,
    { id, parent, message: { id, author: { role }, create_time: 1710079500.25, content, recipient: "all", ...more } },
  ];
  const text = (...parts) => ({ content_type: "text", parts });
  const mapping = Object.fromEntries([
    ["root", { id: "root", message: null, parent: null }],
    node("hidden", "root", "system", text(""), { metadata: { is_visually_hidden_from_conversation: true } }),
    node("asked", "hidden", "user", {
      content_type: "multimodal_text",
      parts: [{ asset_pointer: "file" }, "What is it?"],
    }),
    node("search", "asked", "assistant", text("search(bee)"), { recipient: "web" }),
    node("second", "search", "assistant", text("A bee."), { create_time: null }),
    node("first", "asked", "assistant", text("A wasp.")),
  ]);
  const soda = await server();
  const said = await soda.load([
    { title: "Insect", conversation_id: "c1", create_time: 1710079000, current_node: "second", mapping },
  ]);
  expect(said).toContain("ChatGPT messages: 3");
  expect(await soda.transcripts()).toEqual([
    ["2024-03-10T14:05:00.250Z user What is it?", "2024-03-10T14:05:00.250Z assistant A bee."],
  ]);
  expect((await soda.api.listThreads({})).threads).toMatchObject([{ key: "c1", metadata: { title: "Insect" } }]);
});

it("takes Memory Soda's threads and facts, with their dates and types, once", async () => {
  const fact = (object, validAt, invalidAt) => ({
    ...{ factId: object, subject: "user", predicate: "lives in", object, objectIsEntity: true, confidence: 0.9 },
    ...{ sourceQuote: null, validAt, validUntil: null, invalidAt, episodeId: null },
  });
  const file = {
    dataset: "old",
    threads: [
      {
        threadId: "t1",
        tags: ["home"],
        messages: MESSAGES.map((m, n) => ({ ...m, messageId: `m${n}`, sequenceNumber: n + 1, tokens: null })),
      },
    ],
    episodes: [{ episodeId: "e1", summary: "They moved." }],
    facts: [fact("ghent", "2019-01-01T00:00:00Z", "2023-01-01T00:00:00Z"), fact("tartu", "2023-01-01T00:00:00Z", null)],
    entities: ["ghent", "tartu"].map((name) => ({ entityId: name, name, type: "PLACE" })),
  };
  const soda = await server();
  await soda.load(file);
  const { exportedAt: _, ...once } = await soda.exported();
  await soda.load(file);
  expect(await soda.exported()).toMatchObject(once);
  expect(await soda.transcripts()).toEqual(EXPECTED);
  expect(once).toMatchObject({ threads: [{ tags: ["home"] }], entities: [{ type: "PLACE" }, { type: "PLACE" }] });
  const objects = async (validAt?) =>
    (await soda.api.listFacts({ dataset, validAt })).facts.map(({ object }) => object);
  expect([await objects(), await objects("2020-01-01")]).toEqual([["tartu"], ["ghent"]]);
});

it("keeps an exported thread's words in its scope", async () => {
  const soda = await server();
  await soda.api.turn({ dataset: "old", scope: "clinic", messages: [{ role: "user", content: "I have asthma." }] });
  await soda.load(await soda.api.exportDataset({ dataset: "old" }));
  expect((await soda.api.recall({ dataset, query: "asthma" })).context).toBe("");
  expect((await soda.api.recall({ dataset, query: "asthma", scope: "clinic" })).context).toContain("asthma");
});

it("takes one user's memories from Mem0, and OpenMemory's but for the deleted", async () => {
  const soda = await server();
  const memory = (text, user_id) => ({
    id: text,
    memory: text,
    user_id,
    created_at: "2024-07-20T01:30:36.275141-07:00",
    updated_at: null,
  });
  await soda.load({ count: 2, results: [memory("Likes figs", "ann"), memory("Plays oboe", "bo")] }, { user: "ann" });
  await soda.load(
    jsonLines(
      ["active", "deleted"].map((state) => ({ content: `Is ${state}`, state, created_at: "2024-01-01T10:00:00" })),
    ),
  );
  const { context } = await soda.api.recall({ dataset });
  expect(context.match(/^- .*/gm)).toEqual([
    "- user noted: Likes figs  (valid: 2024-07-20 – present)",
    "- user noted: Is active  (valid: 2024-01-01 – present)",
  ]);
});
