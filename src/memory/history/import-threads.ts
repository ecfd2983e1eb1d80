import { and, eq } from "drizzle-orm";
import { isSodaError, SodaError } from "@/contract/errors";
import type { ImportedThreads, ImportThreadsInput } from "@/contract/history";
import { ROOT_SCOPE } from "@/contract/scope";
import { resolveSettings } from "@/contract/settings/settings";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { threads } from "@/db/schema/threads";
import type { Context } from "../context";
import { type Change, changeDataset } from "../datasets/change-dataset";
import { findOrCreateDataset } from "../datasets/find-dataset";
import { threadWasDeleted } from "../working/find-thread";
import { appendInChange } from "../working/messages/add-messages";

async function createMissing({ tx, datasetId, at }: Change, sent: ImportThreadsInput["threads"]): Promise<void> {
  const rows = sent.map(({ key, scope = ROOT_SCOPE, tags = [], metadata = null }) => {
    return { id: newId(), datasetId, key, scope, tags, metadata, createdAt: at, lastActivityAt: at };
  });
  await insertMany(tx, threads, rows, { skipConflicts: true });
}

/** Says which of the request's threads a refusal is about. */
function inThread(index: number, error: unknown): unknown {
  if (!isSodaError(error)) return error;
  const issues = error.details.issues?.map((issue) => ({ ...issue, path: ["threads", index, ...issue.path] }));
  return new SodaError(error.code, error.message, { issues });
}

/** Appends to many threads in one transaction. Past conversations arrive by the thousand, and most are short. */
export async function importThreads(ctx: Context, input: ImportThreadsInput): Promise<ImportedThreads> {
  if (input.threads.length === 0) return { threads: [] };
  const dataset = await findOrCreateDataset(ctx, input.dataset);
  return changeDataset(ctx, dataset.id, async (change) => {
    await createMissing(change, input.threads);
    const keys = input.threads.map(({ key }) => key);
    const rows = await change.tx
      .select()
      .from(threads)
      .where(and(eq(threads.datasetId, dataset.id), isAnyOf(threads.key, keys)));
    const byKey = new Map(rows.map((thread) => [thread.key, thread]));

    // Side by side, so that their statements share round trips. All must have ended before the transaction does.
    const outcomes = await Promise.allSettled(
      input.threads.map(async ({ key, messages }) => {
        const thread = byKey.get(key) ?? threadWasDeleted();
        const settings = resolveSettings(ctx.access.settings, thread.settings);
        const { found } = await appendInChange(change, { thread, dataset, settings }, messages);
        return { threadId: thread.id, key, stored: found.thread.lastSequence - thread.lastSequence };
      }),
    );
    return {
      threads: outcomes.map((outcome, index) => {
        if (outcome.status === "rejected") throw inThread(index, outcome.reason);
        return outcome.value;
      }),
    };
  });
}
