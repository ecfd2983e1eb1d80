import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { facts } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { threads } from "@/db/schema/threads";
import { drainPipeline } from "@/testing/drain-pipeline";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();

test("a reply of the first format that may repeat a deleted fact is not quoted, and a later one is", async () => {
  const { api, services, clock } = await newApp();
  const { db } = services;
  const { threadId } = await api.createThread({ dataset: "ada" });
  const exchange = (asked, replied) => {
    const messages = [
      { role: "user", content: asked },
      { role: "assistant", content: replied },
    ];
    return api.addMessages({ threadId, messages });
  };
  await api.addFacts({ dataset: "ada", facts: [{ predicate: "has", object: "lupus" }] });
  await exchange("A holiday?", "With your lupus, avoid the sun.");
  clock.advance(1000);
  await db.update(facts).set({ deletedAt: clock.now() });
  clock.advance(1000);
  await exchange("Where?", "Bergen.");
  await db.delete(passages).where(eq(passages.role, "assistant"));
  await db.update(threads).set({ unquotedSequence: 4 });

  await drainPipeline(services);
  const quoted = await db.select({ text: passages.text }).from(passages).where(eq(passages.role, "assistant"));
  expect(quoted).toEqual([{ text: "Bergen." }]);
});
