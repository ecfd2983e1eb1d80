import { setTimeout as sleep } from "node:timers/promises";
import { type LaunchedServer, launchServer } from "@/testing/launch-server";
import { batches } from "../harness/batches";
import { type Access, type Call, throughMcp, throughRest, throughTrpc } from "./interfaces";
import { newFacts, newMessages, newName, newPage, newQuery, several } from "./invent";

export const DATASET = "main";
export const PASSWORD = "a benchmark's password";
/** What a site of scale 1 holds. */
export const UNIT = {
  longThread: 100,
  threads: 2,
  pastMessages: 50,
  threadMessages: 20,
  facts: 100,
  notes: 5,
  datasets: 5,
  recalls: 2,
  deliveries: 2,
};

const WARM_UP_CALLS = 300;

export type Env = Record<string, string | undefined>;

/** A server with a database of its own, so that a large one cannot slow a small one. */
export interface Site extends Access {
  scale: number;
  /** The Postgres server that holds its database, or null for the embedded one. */
  postgres: string | null;
  server: LaunchedServer;
  env: Env;
  trpc: Call;
  rest: Call;
  mcp: Call;
  /** The long thread. */
  threadId: string;
  /** Copies of the dataset, which one operation makes for the next to use up. */
  copies: string[];
  /** In a project of its own, so that it is sent nothing by the other operations. */
  webhook: { projectId: string; webhookId: string };
  receiverUrl: string;
}

/** Waits until every episode is done and everything is embedded, so that one operation's work is not timed with the next. */
export async function untilIdle({ trpc }: Site): Promise<void> {
  for (let waitMs = 10; ; waitMs = Math.min(2 * waitMs, 500)) {
    const { episodes } = await trpc("admin.getPipeline");
    if (episodes.pending + episodes.processing === 0 && (await trpc("getEmbeddingProgress", {})).remaining === 0)
      return;
    await sleep(waitMs);
  }
}

async function fill(site: Site): Promise<void> {
  const { trpc, scale, threadId } = site;
  const dataset = DATASET;
  for (const messages of batches(newMessages(UNIT.longThread * scale), 1000)) {
    await trpc("addMessages", { threadId, messages });
  }
  const newThread = (): object => ({ key: newName("chat"), messages: newMessages(UNIT.pastMessages) });
  for (const threads of batches(several(UNIT.threads * scale, newThread), 1000 / UNIT.pastMessages)) {
    await trpc("importThreads", { dataset, threads });
  }
  for (const text of several(UNIT.notes * scale, newPage)) await trpc("putNote", { dataset, text });
  for (let sent = 0; sent < UNIT.deliveries * scale; sent++) await trpc("admin.testWebhook", site.webhook);
  for (const name of several(UNIT.datasets * scale, () => newName("user")))
    await trpc("createThread", { dataset: name });
  await trpc("endThread", { threadId, wait: true, timeoutMs: 300_000 });
  await untilIdle(site);
  // After the episodes, each of which would otherwise be compared with them all.
  for (const facts of batches(newFacts(UNIT.facts * scale), 1000)) await trpc("addFacts", { dataset, facts });
  await untilIdle(site);
  for (const query of several(UNIT.recalls * scale, newQuery)) await trpc("recall", { dataset, query });
  // Loading has warmed up tRPC alone.
  const note = { dataset, key: (await trpc("putNote", { dataset, text: newPage() })).key };
  for (let call = 0; call < WARM_UP_CALLS; call++)
    await Promise.all([trpc("getNote", note), site.rest("getNote", note), site.mcp("read_note", note)]);
}

export async function addedWebhook(trpc: Call, url: string): Promise<Site["webhook"]> {
  const projectId = (await trpc("admin.createProject", { name: newName("Project") })).id;
  return { projectId, webhookId: (await trpc("admin.createWebhook", { projectId, url })).id };
}

export async function openSite(
  scale: number,
  postgres: string | null,
  models: Env,
  receiverUrl: string,
): Promise<Site> {
  const env = { ...models, ADMIN_PASSWORD: PASSWORD, WEBHOOK_ALLOWED_NETWORKS: "127.0.0.1/32" };
  const server = await launchServer({ postgres, env });
  process.once("exit", () => server.kill());
  const access: Access = { url: server.url, apiKey: server.apiKey, operatorToken: "", projectId: "" };
  const trpc = throughTrpc(access);
  access.operatorToken = (await trpc("admin.signIn", { username: "admin", password: PASSWORD })).token;
  access.projectId = (await trpc("admin.listProjects")).projects[0].id;
  const { threadId } = await trpc("createThread", { dataset: DATASET, settings: { compaction: { enabled: true } } });
  const calls = { trpc, rest: throughRest(access), mcp: await throughMcp(access) };
  const site = {
    ...access,
    ...calls,
    scale,
    postgres,
    server,
    env: { ...models, ...server.database },
    threadId,
    copies: [],
    webhook: await addedWebhook(trpc, receiverUrl),
    receiverUrl,
  };
  await fill(site);
  return site;
}
