// What a change tells webhooks. The rows are written here, in the change's transaction, and `src/webhooks` sends them.

import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { sql } from "drizzle-orm";
import { chunksOf } from "@/contract/chunks";
import type { WebhookEventType } from "@/contract/webhooks";
import { newId } from "@/db/columns";
import { rowsOf, type Transaction } from "@/db/database";
import { instant } from "@/db/instant";
import type { Wake } from "./context";

export type ChangeEvent =
  | { type: "facts.changed"; factIds: Iterable<string>; deleted?: boolean }
  | { type: "episode.completed" | "episode.failed"; episodeId: string; threadId: string }
  | { type: "dataset.forgotten"; name: string };

export interface Subscriber {
  id: string;
  events: WebhookEventType[];
  nameKey: string;
}

/** Read by the statement that locks a dataset, so that a project with no endpoint pays no round trip. Null for none. */
export const subscribers = sql<Subscriber[] | null>`(
  select json_agg(json_build_object('id', webhooks.id, 'events', webhooks.events, 'nameKey', webhooks.name_key))
  from webhooks where webhooks.project_id = datasets.project_id and webhooks.enabled)`;

/** Keeps a body under the 20 kB that the Standard Webhooks specification advises. */
const IDS_PER_EVENT = 400;
const CIPHER = "aes-256-gcm";
const IV_BYTES = 12;

function encryptName(name: string, key: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(key, "hex"), iv);
  const text = Buffer.concat([cipher.update(name), cipher.final()]);
  return [iv, text, cipher.getAuthTag()].map((part) => part.toString("base64")).join(".");
}

export function decryptName(encrypted: string, key: string): string {
  const [iv, text, tag] = encrypted.split(".").map((part) => Buffer.from(part, "base64")) as [Buffer, Buffer, Buffer];
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, "hex"), iv).setAuthTag(tag);
  return Buffer.concat([decipher.update(text), decipher.final()]).toString();
}

/** All that a change did to facts is one event, or several if the ids are many. */
function factChanges(events: ChangeEvent[]): { factIds: string[]; deletedFactIds: string[] }[] {
  const changes = events.filter((event) => event.type === "facts.changed");
  const deleted = new Set(changes.flatMap((event) => (event.deleted ? [...event.factIds] : [])));
  const all = [...new Set(changes.flatMap((event) => [...event.factIds]))];
  return chunksOf(all, IDS_PER_EVENT).map((ids) => ({
    factIds: ids.filter((id) => !deleted.has(id)),
    deletedFactIds: ids.filter((id) => deleted.has(id)),
  }));
}

/** Queues a change's events for the endpoints that take them, in one statement. Returns whom to wake after the commit. */
export async function queueEvents(
  tx: Transaction,
  { datasetId, at, events, to }: { datasetId: string; at: Date; events: ChangeEvent[]; to: Subscriber[] },
): Promise<Wake[]> {
  const payloads: { type: WebhookEventType; data: object; name?: string }[] = [
    ...factChanges(events).map((data) => ({ type: "facts.changed" as const, data })),
    ...events.flatMap((event) => {
      if (event.type === "facts.changed") return [];
      if (event.type === "dataset.forgotten") return { ...event, data: {} };
      return { type: event.type, data: { episodeId: event.episodeId, threadId: event.threadId } };
    }),
  ];
  const rows = to.flatMap((webhook) =>
    payloads
      .filter(({ type }) => webhook.events.includes(type))
      .map(({ type, data, name }) => ({
        id: newId(),
        webhook_id: webhook.id,
        type,
        data,
        ...(name === undefined ? { dataset_id: datasetId } : { encrypted_name: encryptName(name, webhook.nameKey) }),
      })),
  );
  if (rows.length === 0) return [];
  // `skip locked` leaves out an endpoint that is being deleted, which would otherwise fail the change or deadlock with
  // it.
  const queued = await rowsOf<{ webhook_id: string }>(
    tx,
    sql`insert into webhook_deliveries (id, webhook_id, dataset_id, encrypted_name, type, data, due_at, created_at)
      select given.id, webhook_id, dataset_id, encrypted_name, type, data, ${instant(at)}, ${instant(at)}
      from json_populate_recordset(null::webhook_deliveries, ${JSON.stringify(rows)}::text::json) given
      join webhooks on webhooks.id = given.webhook_id for key share of webhooks skip locked
      returning webhook_id`,
  );
  return [...new Set(queued.map((row) => row.webhook_id))].map((webhookId) => ({ kind: "webhook", webhookId }));
}
