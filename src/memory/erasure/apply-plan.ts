import { and, eq, inArray, isNotNull } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import type { Erased } from "@/contract/erasure";
import type { Queryable, Transaction } from "@/db/database";
import { insertMany, isAnyOf } from "@/db/many";
import { checkpointJobs, checkpoints } from "@/db/schema/checkpoints";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts, spans, tellings, verdicts, withheld } from "@/db/schema/facts";
import { notePassages, notes, noteVersions } from "@/db/schema/notes";
import { passages } from "@/db/schema/passages";
import { apiKeys } from "@/db/schema/projects";
import { recalls } from "@/db/schema/recalls";
import { receipts } from "@/db/schema/receipts";
import { restores } from "@/db/schema/restores";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { type Change, changeDataset, lockForErasure } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import { dropIndex } from "@/memory/index/index-cache";
import { keepForgottenThreads } from "@/memory/log/forgotten-threads";
import { threadIdsOf } from "@/memory/log/live-messages";
import { keepReceipts } from "@/memory/log/receipts";
import { evictMessages } from "@/memory/log/transcript";
import { rewritePassages } from "@/memory/passages/index-passages";
import { idsIn } from "@/projects/audit/audit-trail";
import { moveUsage } from "@/projects/usage/add-usage";
import { eraseFacts } from "./erase-facts";
import { eraseQueries } from "./erase-queries";
import { eraseSummaries } from "./erase-summaries";
import { idsOf, messageIdsOf, type Plan } from "./plan";
import { reportOf } from "./report";
import { settleThreads } from "./settle-threads";

/** A place that keeps what users said, or something made from it. */
interface Store {
  tables: PgTable[];
  /**
   * Runs in the plan's transaction. Forgetting a dataset skips it, since deleting the dataset's row cascades to every
   * store.
   */
  erase?(change: Change, plan: Plan): Promise<void>;
  /** Frees what this process holds in memory, once the transaction has committed. */
  evict?(services: Services, plan: Plan): void;
}

/** Every store, in the order in which a plan reaches them. Those ahead of `log` still see the messages that go. */
export const STORES: Record<string, Store> = {
  receipts: {
    tables: [receipts],
    async erase(change, plan) {
      if (plan.kind === "retire" || plan.messages.length === 0) return;
      // A message that only grew old may be imported again. One that was replaced may not.
      const isUnwanted = plan.kind === "expire" ? isNotNull(messages.retiredAt) : undefined;
      const which = and(isAnyOf(messages.id, idsOf(plan.messages)), isUnwanted);
      await keepReceipts(change, which, { threadGoes: plan.threadIds.length > 0 });
    },
  },
  recallLog: { tables: [recalls], erase: eraseQueries },
  facts: { tables: [facts, tellings, spans, verdicts, entities], erase: eraseFacts },
  summaries: { tables: [episodes], erase: eraseSummaries },
  log: {
    tables: [threads, messages, withheld],
    async erase({ tx, at }, plan) {
      await insertMany(tx, withheld, plan.sentences, { skipConflicts: true });
      const going = isAnyOf(messages.id, idsOf(plan.messages));
      if (plan.threadIds.length > 0) await tx.delete(threads).where(isAnyOf(threads.id, plan.threadIds));
      else if (plan.kind === "retire") await tx.update(messages).set({ retiredAt: at }).where(going);
      else await tx.delete(messages).where(going);
    },
    evict: (services, plan) => evictMessages(services, plan.datasetId),
  },
  passages: {
    tables: [passages],
    // A deleted message takes its passages with it.
    erase: (change, plan) =>
      rewritePassages(change, plan.kind === "retire" ? idsOf(plan.messages) : messageIdsOf(plan.sentences)),
  },
  notes: {
    tables: [notes, noteVersions, notePassages],
    async erase({ tx }, { noteIds }) {
      if (noteIds.length > 0) await tx.delete(notes).where(isAnyOf(notes.id, noteIds));
    },
  },
  checkpoints: { tables: [checkpoints, checkpointJobs, schedules], erase: settleThreads },
  // Any other change reaches an index before its next read, by the dataset's version.
  index: { tables: [], evict: (services, plan) => plan.kind === "forget" && dropIndex(services, plan.datasetId) },
};

/** Deletes a dataset and every row that hangs on it, and returns its name. Call `lockForErasure` first. */
export async function eraseDataset(tx: Transaction, datasetId: string): Promise<string | undefined> {
  // Its usage moves to the project, whose daily cap must go on counting it.
  await moveUsage(tx, datasetId, null);
  const [erased] = await tx.delete(datasets).where(eq(datasets.id, datasetId)).returning();
  if (!erased) return undefined;
  // API keys bound to the dataset go too, or they would give access to the next dataset of that name.
  await tx.delete(apiKeys).where(and(eq(apiKeys.projectId, erased.projectId), eq(apiKeys.dataset, erased.name)));
  return erased.name;
}

/** For the embedded database, where the cascade would be one statement that blocks all requests for seconds. */
async function emptyDataset({ tx, datasetId, inParts }: Change): Promise<void> {
  // What points to a row goes before it.
  for (const table of [passages, notePassages, facts, entities, recalls, messages, threads]) {
    const which =
      "datasetId" in table ? eq(table.datasetId, datasetId) : inArray(table.threadId, threadIdsOf(datasetId));
    await inParts(table.id, which, (part) => tx.delete(table).where(part));
  }
}

/** Applies a plan, made under the change's lock, to every store. Nothing else removes what a user said. */
export async function applyPlan(change: Change, plan: Plan): Promise<void> {
  if (plan.kind === "forget") {
    if (plan.isRequested) await keepForgottenThreads(change);
    await lockForErasure(change.tx, plan.datasetId);
    if (change.isEmbedded) await emptyDataset(change);
    const name = await eraseDataset(change.tx, plan.datasetId);
    if (name !== undefined) change.emit({ type: "dataset.forgotten", name });
    return;
  }
  const lists = [plan.threadIds, plan.episodeIds, plan.noteIds, plan.messages, plan.sentences, plan.facts];
  if (lists.every(({ length }) => length === 0)) return;
  for (const store of Object.values(STORES)) await store.erase?.(change, plan);
  // The dataset no longer holds all of an archive that was restored into it, so that one is not "already restored".
  const wasRestored = and(eq(restores.datasetId, plan.datasetId), isNotNull(restores.restoredAt));
  if (plan.kind !== "retire") await change.tx.delete(restores).where(wasRestored);
}

/** Frees what this process holds of all that a plan takes. */
export function evictPlan(services: Services, plan: Plan): void {
  for (const store of Object.values(STORES)) store.evict?.(services, plan);
}

/** Makes a plan and applies it in one transaction, and reports what went. A dry run only reads, and takes no lock. */
export async function erase(
  services: Services,
  { datasetId, dryRun = false }: { datasetId: string; dryRun?: boolean },
  makePlan: (db: Queryable) => Promise<Plan>,
): Promise<Erased> {
  if (dryRun) return { dryRun, ...(await reportOf(services.db, await makePlan(services.db))) };
  const { plan, report } = await changeDataset(services, datasetId, async (change) => {
    const plan = await makePlan(change.tx);
    const report = await reportOf(change.tx, plan);
    await applyPlan(change, plan);
    const ids = idsIn({ threadIds: plan.threadIds, noteIds: plan.noteIds, factIds: idsOf(plan.facts) });
    const went = plan.kind === "forget" ? { forgotten: true } : ids;
    services.audit?.describe({ erased: report.counts, ...went }, { action: "erase" });
    return { plan, report };
  });
  evictPlan(services, plan);
  return { dryRun, ...report };
}
