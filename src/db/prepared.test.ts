import { eq, sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { setUpTestApp } from "@/testing/test-app";
import { preparedOnce } from "./prepared";
import { projects } from "./schema/projects";

const newApp = setUpTestApp();

const byId = preparedOnce((db) =>
  db
    .select()
    .from(projects)
    .where(eq(projects.id, sql.placeholder("id")))
    .prepare("project"),
);

test("a hot query gives what a plain one does, however often it runs, and after it has failed", async () => {
  const { services, projectId } = await newApp({ settings: { semantic: { factsInContext: 3 } } });
  const plain = await services.db.select().from(projects).where(eq(projects.id, projectId));
  for (let run = 0; run < 10; run++) {
    await expect(byId(services.db).execute({ id: "not a UUID" })).rejects.toMatchObject({ cause: { code: "22P02" } });
    expect(await byId(services.db).execute({ id: projectId })).toEqual(plain);
    expect(await byId(services.db).execute({ id: null })).toEqual([]);
  }
});

test("a hot query does not see into a transaction that is under way", async () => {
  const { services, projectId } = await newApp();
  let reading;
  const undone = services.db.transaction(async (tx) => {
    await tx.update(projects).set({ name: "Uncommitted" }).where(eq(projects.id, projectId));
    reading = byId(services.db).execute({ id: projectId });
    for (let step = 0; step < 5; step++) await tx.execute(sql`select 1`);
    tx.rollback();
  });
  await expect(undone).rejects.toThrow();
  expect(await reading).toMatchObject([{ name: "Test" }]);
});
