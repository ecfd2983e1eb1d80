import { and, desc, eq, inArray, isNotNull, lt, ne, or } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { id } from "@/contract/fields";
import { DAY_MS } from "@/contract/time";
import type { DeliveriesQuery, DeliveryPage, DeliveryRetry, WebhookRef } from "@/contract/webhooks";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { webhookDeliveries as deliveries, webhooks } from "@/db/schema/webhooks";
import { subquery } from "@/db/subquery";
import type { Services } from "@/memory/core/context";
import { readCursor, toPage } from "@/memory/core/cursor";
import { requireProject } from "@/projects/projects";
import { requireEnabled, resumeWebhook } from "./endpoints";

/** Three days of tries, and four in which a person can ask for more. */
const KEPT_MS = 7 * DAY_MS;

export async function listDeliveries(db: Queryable, query: DeliveriesQuery): Promise<DeliveryPage> {
  const { projectId, webhookId, status, limit } = query;
  await requireProject(db, projectId);
  const before = readCursor(query.cursor, id);
  const found = await db
    .select({ row: deliveries, dataset: datasets.name, heldUntil: webhooks.heldUntil, claimId: webhooks.claimId })
    .from(deliveries)
    .innerJoin(webhooks, eq(webhooks.id, deliveries.webhookId))
    .leftJoin(datasets, eq(datasets.id, deliveries.datasetId))
    .where(
      and(
        eq(webhooks.projectId, projectId),
        webhookId ? eq(deliveries.webhookId, webhookId) : undefined,
        status ? eq(deliveries.status, status) : undefined,
        before ? lt(deliveries.id, before) : undefined,
      ),
    )
    .orderBy(desc(deliveries.id))
    .limit(limit + 1);
  const { rows, nextCursor } = toPage(found, limit, ({ row }) => row.id);
  return {
    deliveries: rows.map(
      ({ row: { encryptedName: _name, datasetId: _id, dueAt, ...row }, dataset, heldUntil, claimId }) => ({
        ...row,
        dataset,
        createdAt: row.createdAt.toISOString(),
        attemptedAt: row.attemptedAt?.toISOString() ?? null,
        nextAttemptAt: dueAt && (!claimId && heldUntil > dueAt ? heldUntil : dueAt).toISOString(),
      }),
    ),
    nextCursor,
  };
}

/** Makes deliveries due now. One that is over three days old gets a single try. */
export async function retryDeliveries(services: Services, input: DeliveryRetry): Promise<{ queued: number }> {
  const { db, now } = services;
  const { webhookId, deliveryId } = input;
  await requireEnabled(db, input);
  const which = and(
    eq(deliveries.webhookId, webhookId),
    deliveryId ? eq(deliveries.id, deliveryId) : ne(deliveries.status, "delivered"),
  );
  const isWhole = or(ne(deliveries.type, "dataset.forgotten"), isNotNull(deliveries.encryptedName));
  const queued = await db
    .update(deliveries)
    .set({ status: "pending", dueAt: now() })
    .where(and(which, isWhole))
    .returning({ id: deliveries.id });
  if (deliveryId && queued.length === 0) {
    throw (await db.$count(deliveries, which)) > 0
      ? new SodaError("conflict", "This event cannot be sent again. The dataset's name was erased when it arrived.")
      : new SodaError("not_found", `No delivery ${deliveryId} for this webhook. Deliveries are kept for 7 days.`);
  }
  await resumeWebhook(services, input);
  return { queued: queued.length };
}

export async function sendTestEvent(services: Services, ref: WebhookRef): Promise<{ deliveryId: string }> {
  const { db, now } = services;
  await requireEnabled(db, ref);
  const [deliveryId, at] = [newId(), now()];
  await db
    .insert(deliveries)
    .values({ id: deliveryId, webhookId: ref.webhookId, type: "webhook.test", data: {}, dueAt: at, createdAt: at });
  await resumeWebhook(services, ref);
  return { deliveryId };
}

/** Part of a project's daily pass. It also erases a forgotten dataset's name, if its event was never delivered. */
export async function expireDeliveries({ db, now }: Services, projectId: string): Promise<void> {
  const ofProject = subquery.select({ id: webhooks.id }).from(webhooks).where(eq(webhooks.projectId, projectId));
  const isOld = lt(deliveries.createdAt, new Date(now().getTime() - KEPT_MS));
  await db.delete(deliveries).where(and(inArray(deliveries.webhookId, ofProject), isOld));
}
