import fc from "fast-check";
import { expect, test } from "vitest";
import { setUpTestApp } from "@/testing/test-app";
import { dialects } from "@/testing/working/dialects";
import { testThread, user } from "@/testing/working/test-thread";

const newApp = setUpTestApp();

async function readAll({ api, threadId }, ref, limit?) {
  const chunks = [];
  for (let offset = 0; offset !== null; ) {
    const chunk = await api.readReference({ threadId, ref, offset, limit });
    chunks.push(chunk.text);
    offset = chunk.nextOffset;
  }
  return chunks;
}

test("reads back and finds any text, in any dialect, and no cut splits a character", async () => {
  const unit = fc.constantFrom("a", "\u{1F9EC}", "\0", "\n", '"', "\\", "%", "花", ".*");
  const text = fc.string({ unit, minLength: 12, maxLength: 24 });
  const property = fc.asyncProperty(
    text,
    fc.constantFrom(...Object.values(dialects)),
    async (output, { calls, results }) => {
      const thread = await testThread(await newApp(), { externalizeAtChars: 11, previewChars: 7, maxDefaultWindow: 9 });
      await thread.add(
        calls([{ id: "a" }, { id: "b" }]),
        ...results(["a", "b"].map((id) => ({ id, text: id + output }))),
      );
      const { references, messages } = await thread.prepare();
      expect(JSON.stringify(messages)).not.toMatch(/\\ud[89a-f]/);

      const chunks = await readAll(thread, references[1].ref, 5);
      expect(chunks.join("")).toBe(`b${output}`);
      const q = `b${[...output].slice(0, 3).join("")}`;
      const { hits } = await thread.api.searchThread({ threadId: thread.threadId, q });
      expect(hits).toEqual([{ ref: references[1].ref, offset: 0, text: expect.stringContaining(q) }]);
      expect([...chunks, hits[0].text].every((piece) => piece.isWellFormed())).toBe(true);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 12 });
});

test("finds text in a tool's JSON output and in a call's arguments", async () => {
  const thread = await testThread(await newApp());
  const output = { type: "json", value: { seat: "14C" } };
  await thread.add(dialects.openai.calls([{ id: "a", input: { seat: "14C" } }]), {
    role: "tool",
    content: [{ type: "tool-result", toolCallId: "a", toolName: "run", output }],
  });
  const { hits } = await thread.api.searchThread({ threadId: thread.threadId, q: '"seat":"14C"' });
  expect(hits.map((hit) => hit.ref)).toEqual(["m1", "m2"]);
  expect(JSON.parse((await readAll(thread, "m2.json")).join(""))).toEqual(thread.sent[1]);
});

test("pages through many hits, each once, in pages that a prompt shows whole", async () => {
  const thread = await testThread(await newApp());
  await thread.add(...Array(3).fill(user(`needle${" hay".repeat(100)}\n`.repeat(12))));
  const found = new Set();
  let pages = 0;
  for (let cursor; cursor !== null; pages++) {
    const page = await thread.api.searchThread({ threadId: thread.threadId, q: "needle", cursor });
    expect(JSON.stringify(page).length).toBeLessThanOrEqual(15_000);
    for (const { ref, offset } of page.hits) found.add(`${ref} ${offset}`);
    cursor = page.nextCursor;
  }
  expect([found.size, pages]).toEqual([36, 3]);
});

test("says what is wrong with a reference or an offset", async () => {
  const thread = await testThread(await newApp());
  const { api, threadId } = thread;
  await thread.add(user("Hello"));
  for (const ref of ["m2", "m1.2", "m1.0", "../1", "m99999999999"]) {
    await expect(api.readReference({ threadId, ref })).rejects.toMatchObject({ cause: { code: "not_found" } });
  }
  await expect(api.readReference({ threadId, ref: "m1", offset: 6 })).rejects.toThrow("has 5 characters");
  expect((await api.searchThread({ threadId, q: "\ud83d" })).hits).toEqual([]);
});
