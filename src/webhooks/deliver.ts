import { and, eq, exists, gt, isNotNull, lte, min, or, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { datasets } from "@/db/schema/datasets";
import { webhookDeliveries as deliveries, webhooks } from "@/db/schema/webhooks";
import { subquery } from "@/db/subquery";
import type { Due, Services } from "@/memory/core/context";
import { decryptName } from "@/memory/core/events";
import { Lease, type LeasedTable } from "@/memory/core/lease";
import type { Message, Reply } from "./post";

type Endpoint = typeof webhooks.$inferSelect;
type Delivery = typeof deliveries.$inferSelect;

/** How many requests one endpoint gets at once. */
const BATCH = 10;
const FIRST_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 12 * 60 * MINUTE_MS;
const LONGEST_PAUSE_MS = 30 * MINUTE_MS;
const GIVE_UP_MS = 3 * DAY_MS;
/** A timer may fire this much before its time. */
const EARLY_MS = 1000;
/** These say that the endpoint takes nothing at present, and not that it refuses this one event. */
const UNAVAILABLE = [null, 429, 502, 503, 504];
const GONE = 410;

const ENDPOINTS: LeasedTable<typeof webhooks> = {
  table: webhooks,
  key: webhooks.id,
  holder: "claimId",
  expiries: ["heldUntil"],
};

/**
 * Whether a due time has passed. One that is further off than the longest wait was set by a fast clock, and counts as
 * passed.
 */
function hasCome(time: PgColumn, now: Date): SQL | undefined {
  return or(lte(time, now), gt(time, new Date(now.getTime() + LONGEST_WAIT_MS + MINUTE_MS)));
}

function hasWorkDue(now: Date): SQL | undefined {
  const isDue = and(eq(deliveries.webhookId, webhooks.id), hasCome(deliveries.dueAt, now));
  const due = subquery.select({ id: deliveries.id }).from(deliveries).where(isDue);
  return and(eq(webhooks.enabled, true), hasCome(webhooks.heldUntil, now), exists(due));
}

/** For the sweep: the endpoints that have a delivery due. */
export function dueWebhooks({ db, now }: Services, limit: number): Promise<Due[]> {
  return db.select({ id: webhooks.id }).from(webhooks).where(hasWorkDue(now())).limit(limit);
}

async function signedMessages(
  { projectId, secret, oldSecret, oldSecretUntil, nameKey }: Endpoint,
  batch: { delivery: Delivery; name: string | null }[],
  now: Date,
): Promise<Message[]> {
  const { Webhook } = await import("standardwebhooks");
  const secrets = oldSecret && oldSecretUntil && oldSecretUntil > now ? [secret, oldSecret] : [secret];
  // The receiver checks this against its own clock.
  const sentAt = new Date();
  return batch.map(({ delivery: { id, type, data, encryptedName, createdAt }, name }) => {
    const dataset = encryptedName ? decryptName(encryptedName, nameKey) : (name ?? undefined);
    const body = JSON.stringify({ type, timestamp: createdAt, data: { projectId, dataset, ...data } });
    const headers = {
      "content-type": "application/json",
      "user-agent": "Soda",
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
      "webhook-signature": secrets.map((each) => new Webhook(each).sign(id, sentAt, body)).join(" "),
    };
    return { headers, body };
  });
}

/** The waits are 5 s, 15 s, 45 s and so on, up to 12 hours. */
function afterTry({ attempts, createdAt }: Delivery, reply: Reply, now: Date): Partial<Delivery> {
  const tried = { attempts: attempts + 1, attemptedAt: now, responseStatus: reply.status, error: reply.error };
  if (reply.error === null) return { ...tried, status: "delivered", dueAt: null, encryptedName: null };
  if (now.getTime() - createdAt.getTime() >= GIVE_UP_MS) return { ...tried, status: "failed", dueAt: null };
  const waitMs = Math.min(Math.max(FIRST_WAIT_MS * 3 ** attempts, reply.retryAfterMs ?? 0), LONGEST_WAIT_MS);
  return { ...tried, dueAt: new Date(now.getTime() + waitMs) };
}

/** An endpoint that is down is left alone for a tenth of the time that it has been, so its backlog holds up no other. */
function afterBatch(endpoint: Endpoint, replies: Reply[], now: Date): Partial<Endpoint> {
  if (replies.length === 0) return { heldUntil: now };
  const failingSince = endpoint.failingSince ?? now;
  if (replies.some(({ status }) => status === GONE)) return { enabled: false, failingSince, heldUntil: now };
  if (!replies.every(({ status }) => UNAVAILABLE.includes(status))) return { failingSince: null, heldUntil: now };
  const asked = replies.map((reply) => reply.retryAfterMs ?? 0);
  const pauseMs = Math.max(FIRST_WAIT_MS, (now.getTime() - failingSince.getTime()) / 10, ...asked);
  return { failingSince, heldUntil: new Date(now.getTime() + Math.min(pauseMs, LONGEST_PAUSE_MS)) };
}

async function sendBatch(services: Services, endpoint: Endpoint, signal?: AbortSignal): Promise<Reply[]> {
  const { db, now, log } = services;
  const batch = await db
    .select({ delivery: deliveries, name: datasets.name })
    .from(deliveries)
    .leftJoin(datasets, eq(datasets.id, deliveries.datasetId))
    .where(and(eq(deliveries.webhookId, endpoint.id), hasCome(deliveries.dueAt, now())))
    .orderBy(deliveries.dueAt, deliveries.id)
    .limit(endpoint.failingSince ? 1 : BATCH);
  if (batch.length === 0) return [];
  const { postAll } = await import("./post");
  const messages = await signedMessages(endpoint, batch, now());
  const replies = await postAll(new URL(endpoint.url), messages, { allowedNetworks: services.webhookNetworks, signal });
  const counted: Reply[] = [];
  for (const [at, { delivery }] of batch.entries()) {
    const reply = replies[at] as Reply;
    // Cut short by a shutdown, which is no fault of the endpoint's.
    if (reply.status === null && signal?.aborted) continue;
    counted.push(reply);
    services.telemetry?.metrics?.webhookAttempt(reply.error === null);
    // A process that lost its lease may be late, and must not undo what the next one delivered.
    const isOpen = and(eq(deliveries.id, delivery.id), eq(deliveries.status, "pending"));
    await db
      .update(deliveries)
      .set(afterTry(delivery, reply, now()))
      .where(isOpen);
  }
  const { error } = counted.find((reply) => reply.error !== null) ?? {};
  if (error) log.warn({ webhookId: endpoint.id, error }, "A webhook was not delivered.");
  if (endpoint.failingSince && counted.some((reply) => reply.error === null)) {
    // It is back, so what waited for it need wait no longer.
    const isWaiting = and(eq(deliveries.webhookId, endpoint.id), gt(deliveries.dueAt, now()));
    await db.update(deliveries).set({ dueAt: now() }).where(isWaiting);
  }
  return counted;
}

async function nextDueAt({ db }: Services, webhookId: string): Promise<Date | null> {
  const [next] = await db
    .select({ heldUntil: webhooks.heldUntil, dueAt: min(deliveries.dueAt) })
    .from(webhooks)
    .innerJoin(deliveries, and(eq(deliveries.webhookId, webhooks.id), isNotNull(deliveries.dueAt)))
    .where(and(eq(webhooks.id, webhookId), eq(webhooks.enabled, true)))
    .groupBy(webhooks.id);
  return next?.dueAt ? new Date(Math.max(next.dueAt.getTime(), next.heldUntil.getTime())) : null;
}

/**
 * Sends one batch of an endpoint's due deliveries, under the endpoint's lease. Returns when to run again, or null.
 *
 * Every event starts a run. So that they do not pile up asleep, only a run that sent something waits for the next
 * retry.
 */
export async function deliverDue(services: Services, webhookId: string, signal?: AbortSignal): Promise<Date | null> {
  const { db, now } = services;
  const lease = new Lease(ENDPOINTS, webhookId);
  const endpoint = await lease.take(db, now(), hasWorkDue(now()));
  if (endpoint) {
    const replies = await sendBatch(services, endpoint, signal);
    await lease.release(db, afterBatch(endpoint, replies, now()));
  }
  // After the release, so that it sees any event whose own run found the lease taken.
  const dueAt = await nextDueAt(services, webhookId);
  return dueAt && (endpoint || dueAt.getTime() - now().getTime() < EARLY_MS) ? dueAt : null;
}
