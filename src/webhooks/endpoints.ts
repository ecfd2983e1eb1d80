import { randomBytes } from "node:crypto";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { DAY_MS } from "@/contract/time";
import type { NewWebhook, Webhook, WebhookPatch, WebhookRef, WebhookWithSecret } from "@/contract/webhooks";
import type { Queryable } from "@/db/database";
import { instant } from "@/db/instant";
import { webhooks } from "@/db/schema/webhooks";
import type { Services } from "@/memory/core/context";
import { requireProject } from "@/projects/projects";
import { newSecret } from "@/projects/secrets";
import { refusalOfUrl } from "./address-guard";

type Row = typeof webhooks.$inferSelect;

/** Each endpoint adds a row to every change. */
const MOST_ENDPOINTS = 10;
const OLD_SECRET_MS = DAY_MS;

function present({ id, url, events, enabled, failingSince, createdAt }: Row): Webhook {
  return {
    id,
    url,
    events,
    enabled,
    failingSince: failingSince?.toISOString() ?? null,
    createdAt: createdAt.toISOString(),
  };
}

function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

function checkUrl({ webhookNetworks }: Services, url: string): void {
  const message = refusalOfUrl(new URL(url), webhookNetworks);
  if (message) throw new SodaError("invalid", message, { issues: [{ path: ["url"], message }] });
}

function isEndpoint({ projectId, webhookId }: WebhookRef): SQL | undefined {
  return and(eq(webhooks.id, webhookId), eq(webhooks.projectId, projectId));
}

function found([row]: Row[], { webhookId }: WebhookRef): Row {
  if (!row) throw new SodaError("not_found", `No webhook ${webhookId} in this project. Check the id.`);
  return row;
}

export async function listWebhooks(db: Queryable, projectId: string): Promise<Webhook[]> {
  await requireProject(db, projectId);
  const rows = await db.select().from(webhooks).where(eq(webhooks.projectId, projectId)).orderBy(webhooks.id);
  return rows.map(present);
}

export async function createWebhook(services: Services, input: NewWebhook): Promise<WebhookWithSecret> {
  const { db, now } = services;
  checkUrl(services, input.url);
  if ((await listWebhooks(db, input.projectId)).length >= MOST_ENDPOINTS) {
    throw new SodaError("conflict", `A project can have ${MOST_ENDPOINTS} webhooks. Delete one first.`);
  }
  const secrets = { secret: newSigningSecret(), nameKey: newSecret() };
  const [row] = await db
    .insert(webhooks)
    .values({ ...input, events: [...new Set(input.events)], ...secrets, heldUntil: now(), createdAt: now() })
    .returning();
  return { ...present(row as Row), secret: secrets.secret };
}

/** Ends the pause of an endpoint that was failing, since whoever asks may have just mended it. */
export async function resumeWebhook(services: Services, ref: WebhookRef): Promise<Webhook> {
  const { db, now, wake } = services;
  const heldUntil = sql`case when ${webhooks.claimId} is null then ${instant(now())} else ${webhooks.heldUntil} end`;
  const row = found(await db.update(webhooks).set({ heldUntil }).where(isEndpoint(ref)).returning(), ref);
  wake({ kind: "webhook", webhookId: row.id });
  return present(row);
}

export async function updateWebhook(services: Services, patch: WebhookPatch): Promise<Webhook> {
  const { url, enabled } = patch;
  const events = patch.events && [...new Set(patch.events)];
  if (url !== undefined) checkUrl(services, url);
  if ([url, events, enabled].some((value) => value !== undefined)) {
    await services.db.update(webhooks).set({ url, events, enabled }).where(isEndpoint(patch));
  }
  return resumeWebhook(services, patch);
}

/** For a day, each request carries a signature by the old secret too, so that the receiver can change over. */
export async function rotateWebhookSecret({ db, now }: Services, ref: WebhookRef): Promise<WebhookWithSecret> {
  const old = { oldSecret: sql`${webhooks.secret}`, oldSecretUntil: new Date(now().getTime() + OLD_SECRET_MS) };
  const rotated = await db
    .update(webhooks)
    .set({ secret: newSigningSecret(), ...old })
    .where(isEndpoint(ref))
    .returning();
  const row = found(rotated, ref);
  return { ...present(row), secret: row.secret };
}

export async function deleteWebhook(db: Queryable, ref: WebhookRef): Promise<Webhook> {
  return present(found(await db.delete(webhooks).where(isEndpoint(ref)).returning(), ref));
}

/** For a call that would queue something. */
export async function requireEnabled(db: Queryable, ref: WebhookRef): Promise<void> {
  if (found(await db.select().from(webhooks).where(isEndpoint(ref)), ref).enabled) return;
  throw new SodaError("conflict", "This webhook is disabled. Enable it first.");
}
