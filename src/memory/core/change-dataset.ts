import { eq, inArray, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { LRUCache } from "lru-cache";
import { isSodaError, SodaError } from "@/contract/errors";
import { isAhead } from "@/contract/time";
import { isTransaction, type Queryable, type Transaction } from "@/db/database";
import { inParts } from "@/db/many";
import { isDeadlock } from "@/db/outage";
import { preparedStatement } from "@/db/prepared";
import { datasets } from "@/db/schema/datasets";
import type { Services, Wake } from "./context";
import { inDatasetQueue } from "./dataset-queue";
import { type ChangeEvent, queueEvents, type Subscriber, subscribers } from "./events";

/** One transaction that holds a dataset's lock. */
export interface Change {
  tx: Transaction;
  datasetId: string;
  /** The dataset's new version. Write it to each row that changes, so that recall's index reads that row again. */
  version: number;
  /** When the change is recorded. Within a dataset, only `correctClock` ever sets it back. */
  at: Date;
  isEmbedded: boolean;
  /** Wakes the pipeline once the change has committed. */
  wake(wake: Wake): void;
  /**
   * Calls `write` on the rows that `which` picks: once on Postgres, and a part at a time on the embedded database,
   * where one long statement would block every other request. `key` must be unique.
   */
  inParts(key: PgColumn, which: SQL, write: (part: SQL) => Promise<unknown>): Promise<void>;
  /** Tells the project's webhooks, if the change commits. */
  emit(event: ChangeEvent): void;
}

/**
 * The dataset was forgotten or merged while a write waited for its lock. After a merge, its threads are in the other
 * one.
 */
export class DatasetGone extends SodaError {
  constructor() {
    super("not_found", "The dataset was forgotten, or merged into another, while this was under way.");
  }
}

/**
 * Every write to a dataset's memory goes through here. One lock, taken first, means no lost updates, and work in flight
 * for a forgotten dataset commits nothing. Call no model while holding it. `apply` runs again after a deadlock.
 */
export function changeDataset<T>(
  services: Services,
  datasetId: string,
  apply: (change: Change) => Promise<T>,
  alsoLocked?: string,
): Promise<T> {
  const attempt = (): Promise<T> => changeOnce(services, datasetId, apply, alsoLocked);
  // In the order of their ids, or two merges in opposite directions would each wait for the other.
  const [first = datasetId, second] = alsoLocked ? [datasetId, alsoLocked].sort() : [];
  return inDatasetQueue(services, first, () =>
    second ? inDatasetQueue(services, second, () => despiteDeadlock(attempt)) : despiteDeadlock(attempt),
  );
}

/**
 * Runs a transaction again, once, if it deadlocks. A foreign key's check locks the successive versions of a row one by
 * one. A dataset's row changes so often that such a check and an erasure can each hold one version and wait for the
 * other. That is rare, and no order of locks prevents it.
 */
function despiteDeadlock<T>(transaction: () => Promise<T>): Promise<T> {
  return transaction().catch((error: unknown) => (isDeadlock(error) ? transaction() : Promise.reject(error)));
}

async function changeOnce<T>(
  services: Services,
  datasetId: string,
  apply: (change: Change) => Promise<T>,
  alsoLocked?: string,
): Promise<T> {
  const wakes: Wake[] = [];
  const events: ChangeEvent[] = [];
  const result = await services.db.transaction(async (tx) => {
    const now = services.now();
    const both = alsoLocked ? await lockBoth(tx, [datasetId, alsoLocked]) : [];
    const [locked] = await lockDataset(tx, { datasetId, now: now.toISOString() });
    if (!locked) throw new DatasetGone();
    const { subscribers: to, name, version, atMs } = locked;
    const at = new Date(atMs);
    if (isAhead(at, now)) wakes.push({ kind: "clock", datasetId });
    if (!isTransaction(services.db)) services.confine?.([datasetId, name, ...both.flatMap(Object.values)]);
    const change: Change = {
      tx,
      datasetId,
      version,
      at,
      isEmbedded: services.isEmbedded ?? false,
      wake: (wake) => wakes.push(wake),
      emit: (event) => events.push(event),
      inParts: (key, which, write) =>
        services.isEmbedded ? inParts(tx, key, which, write) : write(which).then(() => {}),
    };
    const applied = await (services.audit ? services.audit.record(tx, datasetId, () => apply(change)) : apply(change));
    if (to) wakes.push(...(await queueEvents(tx, { datasetId, at: now, events, to })));
    return applied;
  });
  for (const wake of wakes) services.wake(wake);
  for (const { type } of events) if (type !== "facts.changed") services.telemetry?.metrics?.event(type);
  return result;
}

/** The first part of a statement that is a whole change: `with locked as (…)`. It gives `version` and `at`. */
export const LOCK_DATASET = sql`update ${datasets}
  set version = version + 1, changed_at = greatest(changed_at, ${sql.placeholder("now")}::text::timestamptz)
  where id = ${sql.placeholder("datasetId")} returning version, changed_at as at, name, project_id`;

/** What such a statement returns of its lock, as `Locked`. */
export const LOCKED_COLUMNS = sql`version::float8, (extract(epoch from at) * 1000)::float8 as "atMs"`;

export interface Locked {
  version: number;
  atMs: number;
}

const lockDataset = preparedStatement<Locked & { name: string; subscribers: Subscriber[] | null }>(
  "lock_dataset",
  sql`with locked as (${LOCK_DATASET})
    select ${LOCKED_COLUMNS}, name, ${subscribers} as subscribers from locked datasets`,
);

/**
 * A change made by a single statement, so that the lock is never held across a round trip. `run` gets the parameters of
 * `LOCK_DATASET`, which its statement must open with.
 *
 * Every write in the statement must select from that part's row, which makes Postgres take the lock first. Beware that
 * the statement still sees the other tables as they were before it waited for the lock.
 */
export function changeInOneStatement<Row extends Locked>(
  services: Services,
  datasetId: string,
  run: (db: Queryable, lock: { datasetId: string; now: string }) => Promise<Row[]>,
): Promise<Row[]> {
  const { db, audit } = services;
  async function attempt(): Promise<Row[]> {
    const now = services.now();
    const lock = { datasetId, now: now.toISOString() };
    const rows = await (audit
      ? db.transaction((tx) => audit.record(tx, datasetId, () => run(tx, lock)))
      : run(db, lock));
    if (rows[0] && isAhead(new Date(rows[0].atMs), now)) services.wake({ kind: "clock", datasetId });
    if (rows[0] && !isTransaction(db)) writtenVersions(services).set(datasetId, rows[0].version);
    return rows;
  }
  return inDatasetQueue(services, datasetId, () => despiteDeadlock(attempt));
}

/** By dataset, the version at which this process last stored messages or vectors. Recall learns of those without asking. */
export function writtenVersions({ caches }: Services): LRUCache<string, number> {
  return caches.get("written versions", () => new LRUCache<string, number>({ max: 1000 }));
}

async function lockBoth(tx: Transaction, ids: string[]): Promise<{ id: string; name: string }[]> {
  const { id, name } = datasets;
  const found = await tx.select({ id, name }).from(datasets).where(inArray(id, ids)).orderBy(id).for("no key update");
  if (found.length < ids.length) throw new DatasetGone();
  return found;
}

/** For work across datasets, which goes on to the next if this one was forgotten meanwhile. */
export async function unlessForgotten<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (isSodaError(error) && error.code === "not_found") return null;
    throw error;
  }
}

/** Stronger than a change's own lock: it also waits for a write of usage or of the recall log that is under way. */
export async function lockForErasure(tx: Transaction, datasetId: string): Promise<void> {
  await tx.select({ id: datasets.id }).from(datasets).where(eq(datasets.id, datasetId)).for("update");
}
