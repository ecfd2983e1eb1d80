import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DAY_MS } from "@/contract/time";
import { rowsOf } from "@/db/database";
import { createRecallLog } from "@/memory/recall/log/create-recall-log";
import { createOperator } from "@/projects/operators/operators";
import { drainPipeline } from "@/testing/drain-pipeline";
import { DATASET, fillDataset, SECRET, validInput } from "@/testing/procedure-inputs";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { tableDigests } from "@/testing/table-digests";
import { setUpTestApp } from "@/testing/test-app";
import { signInOperator } from "@/testing/test-operator";
import { startWebhookReceiver } from "@/testing/webhook-receiver";
import { refusalIn } from "./errors";
import { mem0Router } from "./mem0/router";
import { listProcedures, procedures } from "./procedure-list";
import { appRouter } from "./router";

const newApp = setUpTestApp();

let db;
let owner;
let receiver;

beforeAll(async () => {
  const { services } = await newApp();
  db = services.db;
  owner = await signInOperator(services);
  receiver = await startWebhookReceiver();
});
afterAll(() => receiver.close());

async function newProject(options) {
  const app = await newApp(options);
  app.services.webhookNetworks = ["127.0.0.1"];
  const ctx = { services: app.services, token: owner.token, chosenProject: app.projectId };
  const operator = appRouter.createCaller(ctx);
  const entries = async (filters) =>
    (await operator.admin.listAudit({ projectId: app.projectId, ...filters })).entries.filter((each) => each.projectId);
  const fields = await fillDataset(app);
  await db.execute(sql`delete from audit_entries where project_id = ${app.projectId}`);
  return { ...app, ctx, operator, entries, fields };
}

const storedEntries = async () => JSON.stringify(await rowsOf(db, sql`select * from audit_entries`));

async function whileTheLogRefuses(work) {
  await db.execute(sql`alter table audit_entries add constraint refuses check (false) not valid`);
  return work().finally(() => db.execute(sql`alter table audit_entries drop constraint refuses`));
}

/** What operators' own procedures need, each made only for those that name it. */
async function adminFields({ operator: { admin }, projectId, services, api, fields }, { name }) {
  const unique = crypto.randomUUID();
  const made = { projectId, domain: `${unique}.example` };
  if (/(update|remove)Operator|resetPassword/.test(name)) {
    made.operatorId = (await createOperator(db, { username: unique, password: "a password" }, services.now())).id;
  }
  if (/Webhook/.test(name)) made.webhookId = (await admin.createWebhook({ projectId, url: receiver.url })).id;
  if (name === "admin.removeDomain") await admin.allowDomain({ domain: made.domain });
  if (name === "mergeDataset") await api.createThread({ dataset: fields.into });
  if (name === "restoreArchive")
    await api.deleteNote({ dataset: "empty", key: (await api.putNote({ dataset: "empty", text: "a" })).key });
  if (name === "retryEpisode")
    await db.execute(sql`update episodes set status = 'failed', step = 'summarise' where id = ${fields.episodeId}`);
  if (name === "restoreFact") {
    const home = (object) =>
      api.addFacts({ dataset: DATASET, facts: [{ predicate: "lives in", object, exclusive: true }] });
    made.factId = (await home("Ghent")).facts[0].factId;
    await home("Tartu");
  }
  const memory = { memory_id: fields.factId, text: `A ${SECRET}.` };
  return {
    ...made,
    keyId: (await admin.listApiKeys({ projectId })).apiKeys[0].id,
    url: receiver.url,
    memory_id: fields.factId,
    "for restoreArchive": { ...fields["for restoreArchive"], dataset: "empty" },
    "for admin.createOperator": { email: `${unique}@example.com` },
    "for admin.updateOperator": { role: "viewer" },
    "for admin.changePassword": { currentPassword: owner.password, newPassword: owner.password },
    "for admin.updateSettings": { semantic: { factsInContext: 3, extractionInstructions: `Note each ${SECRET}.` } },
    "for admin.createApiKey": { name: `For ${DATASET}`, dataset: DATASET, shared: [SECRET] },
    "for admin.chat": { context: SECRET, messages: [{ role: "user", text: SECRET }] },
    "for admin.deleteMatchingFacts": { show: "all", q: SECRET },
    "for admin.withholdWords": { text: SECRET },
    "for mem0.add": { user_id: DATASET, messages: `A ${SECRET}.` },
    "for mem0.update": memory,
    "for mem0.batchUpdate": { memories: [memory] },
    "for mem0.batchDelete": { memories: [{ memory_id: fields.noteId }, { memory_id: fields.factId }] },
    "for mem0.deleteAll": { user_id: DATASET },
    "for mem0.deleteEntity": { type: "user", name: DATASET },
  };
}

describe("every change by an operator", () => {
  const mutations = [...procedures, ...listProcedures(mem0Router)].filter(
    ({ name, type }) => type === "mutation" && !/^admin\.(signIn|signOut|checkServer)$/.test(name),
  );

  test.each(mutations)("$name commits with its entry or not at all, and logs no user's words", async (procedure) => {
    const project = await newProject();
    const input = validInput(procedure, { ...project.fields, ...(await adminFields(project, procedure)) });
    const requestId = crypto.randomUUID();
    const call = () => procedure.call({ ...project.ctx, requestId }, input);

    const before = await tableDigests(db);
    const failure = await whileTheLogRefuses(() =>
      call().then(
        () => null,
        (error) => error,
      ),
    );
    expect(failure && (refusalIn(failure)?.message ?? "the log refused")).toBe("the log refused");
    expect(await tableDigests(db)).toEqual(before);

    await call();
    const { entries } = await owner.admin.listAllAudit({ requestId });
    expect(entries.length).toBeGreaterThan(0);
    for (const entry of entries) {
      expect(entry).toMatchObject({ operation: procedure.name, actor: { kind: "operator", name: owner.username } });
    }
    expect(await storedEntries()).not.toMatch(/quokka|user_7|user_8|pets\/care|bees|figs|Hello/);
  });
});

test("an API key's writes and recalls are not logged, and its corrections, erasures and exports are", async () => {
  const { api, entries, fields } = await newProject();
  const { threadId, factId, noteId } = fields;
  const messages = [{ role: "user", content: "Hi" }];
  await api.turn({ threadId, messages });
  await api.recall({ dataset: DATASET, query: SECRET });
  await api.deleteFact({ dataset: DATASET, factId, dryRun: true });
  await api.forgetDataset({ dataset: DATASET, dryRun: true });
  expect(await entries()).toEqual([]);

  await api.pinFact({ dataset: DATASET, factId });
  await api.exportThread({ threadId });
  await api.deleteNote({ dataset: DATASET, key: "pets/care" });
  const actor = { kind: "apiKey", name: "Test" };
  expect((await entries()).reverse()).toMatchObject([
    { actor, action: "change", operation: "pinFact", target: { dataset: DATASET, factId } },
    { actor, action: "export", operation: "exportThread", target: { dataset: DATASET, threadId } },
    { actor, action: "erase", operation: "deleteNote", target: { noteIds: [noteId], erased: { notes: 1 } } },
  ]);
});

test("nothing is exported or shown to an operator unless that is logged", async () => {
  const { api, operator } = await newProject();
  await whileTheLogRefuses(async () => {
    await expect(api.exportDataset({ dataset: DATASET })).rejects.toThrow();
    await expect(api.archiveDataset({ dataset: DATASET })).rejects.toThrow();
    await expect(operator.listFacts({ dataset: DATASET })).rejects.toThrow();
  });
});

test("an operator's reads of a dataset are one entry an hour, however they name it", async () => {
  const { operator, entries, fields, clock, ctx } = await newProject();
  const { threadId, episodeId, messageId, noteId, factId } = fields;
  await db.execute(sql`update episodes set summary = 'They keep bees.' where id = ${episodeId}`);
  const reads = [
    () => operator.listFacts({ dataset: DATASET, q: SECRET }),
    () => operator.listMessages({ threadId }),
    () => operator.getEpisode({ episodeId }),
    () => operator.getNoteById({ noteId }),
    () => operator.admin.getMessageContext({ messageId }),
    () => operator.admin.readItems({ ids: [messageId, factId] }),
    () => operator.admin.listRuns({}),
    () => operator.recall({ dataset: "nobody", shared: [DATASET] }),
    () => operator.forgetDataset({ dataset: DATASET, dryRun: true }),
    () => mem0Router.createCaller(ctx).mem0.get({ memory_id: factId }),
    () => mem0Router.createCaller(ctx).mem0.list({ filters: { user_id: DATASET } }),
  ];
  for (const [done, read] of reads.entries()) {
    clock.advance(3_600_000);
    await Promise.all([read(), read()]);
    expect(await entries(), String(read)).toMatchObject(
      Array(done + 1).fill({ action: "open", target: { dataset: DATASET } }),
    );
  }
});

test.each(["getRecall", "explainRecall"])("%s is also a visit to the shared datasets that it shows", async (method) => {
  const { operator, entries, ctx } = await newProject();
  const recallLog = createRecallLog(ctx.services);
  const api = appRouter.createCaller({ ...ctx, services: { ...ctx.services, recallLog } });
  await api.putNote({ dataset: "reader", text: "Likes honey." });
  await api.recall({ dataset: "reader", shared: [DATASET], query: "bees" });
  await recallLog.flush();
  const [{ recallId }] = (await operator.admin.listRecalls({ dataset: "reader" })).recalls;
  await db.execute(sql`delete from audit_entries where action = 'open'`);
  await operator.admin[method]({ dataset: "reader", recallId });
  const opened = (await entries()).filter(({ action }) => action === "open");
  expect(opened.map(({ target }) => target.dataset).sort()).toEqual([DATASET, "reader"].sort());
});

test("a forgotten dataset's name cannot be read, and whoever knows it can prove the erasure", async () => {
  const { api, services, projectId, entries, apiKey, operator } = await newProject();
  const bound = await operator.admin.createApiKey({ projectId, name: `For ${DATASET}`, dataset: DATASET });
  await appRouter.createCaller({ services, token: bound.key }).exportDataset({ dataset: DATASET });
  const url = await serveApi(services);
  const forgotten = await request(url, `DELETE /v1/memory/recall/datasets/${DATASET}`, { token: apiKey });
  await api.createThread({ dataset: DATASET });
  expect(JSON.stringify(await entries())).not.toContain(DATASET);

  const proof = await request(url, `GET /dashboard/projects/${projectId}/audit?dataset=${DATASET}`, owner);
  expect(proof.json.entries).toMatchObject([
    {
      operation: "forgetDataset",
      requestId: forgotten.headers.get("x-request-id"),
      target: { forgotten: true, erased: { facts: 2, messages: 1 } },
    },
    { operation: "exportDataset", actor: { id: bound.id, name: null } },
  ]);
  expect(await entries({ dataset: "user_70" })).toEqual([]);
});

test("a merge is found by both names", async () => {
  const { api, entries } = await newProject();
  await api.mergeDataset({ dataset: DATASET, into: "ada" });
  for (const dataset of [DATASET, "ada"])
    expect(await entries({ dataset })).toMatchObject([{ operation: "mergeDataset" }]);
});

test("what the daily pass erases is logged in retention's name, and its other upkeep is not", async () => {
  const { services, clock, projectId } = await newProject({
    settings: { retention: { messageDays: 1, idleDatasetDays: 4 } },
  });
  for (const days of [2, 3]) {
    clock.advance(days * DAY_MS);
    await drainPipeline(services);
  }
  expect((await owner.admin.listAudit({ projectId, dataset: DATASET })).entries).toMatchObject([
    { actor: { kind: "retention" }, action: "erase", target: { forgotten: true } },
    { actor: { kind: "retention" }, action: "erase", target: { erased: { messages: 1 } } },
  ]);
});

test("deleting a project takes its memory, keys and grants, and leaves the proof", async () => {
  const { projectId, services, api, operator } = await newProject();
  const other = await newProject();
  const limited = await signInOperator(services, { role: "owner", projects: [projectId] });
  const counts = { datasets: 1, apiKeys: 1 };
  expect(await limited.admin.deleteProject({ projectId, dryRun: true })).toMatchObject({ deleted: false, counts });
  expect((await api.recall({ dataset: DATASET, query: SECRET })).context).toContain(SECRET);
  expect(await operator.admin.listAllAudit({ actor: limited.username })).toMatchObject({
    entries: [{ action: "sign-in" }],
  });

  expect(await limited.admin.deleteProject({ projectId })).toMatchObject({ deleted: true, counts });
  await expect(api.recall({ dataset: DATASET })).rejects.toThrow("not known");
  expect(await rowsOf(db, sql`select from datasets where project_id = ${projectId}`)).toEqual([]);
  expect((await limited.admin.me()).user.projects).toEqual([]);
  expect((await other.api.listFacts({ dataset: DATASET })).total).toBe(2);
  expect((await owner.admin.listAllAudit({ dataset: DATASET, actor: limited.username })).entries).toMatchObject([
    { projectId, operation: "admin.deleteProject", target: { forgotten: true } },
  ]);
});

test("pages hold each entry once, and an owner of one project sees no other's, nor those about people", async () => {
  const { api, projectId, services } = await newProject();
  const { admin } = await signInOperator(services, { role: "owner", projects: [projectId] });
  services.now = () => new Date("2026-08-16T00:00:00Z");
  for (let count = 0; count < 5; count++) await api.exportDataset({ dataset: DATASET });
  const seen = [];
  for (let cursor; cursor !== null; ) {
    const page = await admin.listAudit({ projectId, limit: 2, cursor });
    seen.push(...page.entries);
    cursor = page.nextCursor;
  }
  expect(seen).toMatchObject(Array(5).fill({ projectId, action: "export" }));
  expect(new Set(seen.map(({ id }) => id)).size).toBe(5);
  expect((await admin.listAudit({ projectId, until: "2026-08-16T00:00:00Z" })).entries).toEqual([]);
});

test("a deletion that is sent twice at once is one erasure", async () => {
  const { api, entries, fields } = await newProject();
  const { threadId, messageId } = fields;
  const deletions = [
    () => api.deleteMessage({ threadId, messageId }),
    () => api.deleteThread({ threadId }),
    () => api.forgetDataset({ dataset: DATASET }),
  ];
  for (const deletion of deletions) await Promise.allSettled([deletion(), deletion()]);
  const erasures = (await entries({ action: "erase" })).map(({ operation }) => operation);
  expect(erasures).toEqual(["forgetDataset", "deleteThread", "deleteMessage"]);
});
