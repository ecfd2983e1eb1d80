import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { and, eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { ROOT_SCOPE } from "@/contract/scope";
import { resolveSettings, type SettingsOverrides } from "@/contract/settings/settings";
import type { CreatedThread, CreateThreadInput } from "@/contract/threads";
import type { Queryable } from "@/db/database";
import { threads } from "@/db/schema/threads";
import { changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findDataset, findOrCreateDataset } from "@/memory/core/find-dataset";
import { noteThreadCreated } from "@/memory/episodes/schedule";
import { type FoundThread, type ThreadRow, threadWasDeleted } from "@/memory/log/find-thread";
import { toThread } from "@/memory/log/threads";
import { checkCompaction } from "@/memory/working/check-compaction";
import type { DatasetState } from "@/projects/access";

async function threadWithKey(
  db: Queryable,
  datasetId: string,
  key: string | undefined,
): Promise<ThreadRow | undefined> {
  if (key === undefined) return undefined;
  const [thread] = await db
    .select()
    .from(threads)
    .where(and(eq(threads.datasetId, datasetId), eq(threads.key, key)));
  return thread;
}

/** What a request leaves out, it does not ask to change. What it gives must be what the thread has. */
function differingOption({ thread, settings }: FoundThread, input: CreateThreadInput): string | null {
  if (input.scope !== undefined && input.scope !== thread.scope) return "another scope";
  if (input.autoCompactThreshold !== undefined && input.autoCompactThreshold !== thread.autoCompactThreshold) {
    return "another autoCompactThreshold";
  }
  return isDeepStrictEqual(resolveSettings(settings, asStored(input.settings)), settings) ? null : "other settings";
}

/** Without the fields that are present but undefined, which would hide the settings beneath them. */
function asStored(overrides: SettingsOverrides = {}): SettingsOverrides {
  return JSON.parse(JSON.stringify(overrides));
}

/** Creates a thread, or finds the one that has the same key in the same dataset. */
export async function openThread(ctx: Context, input: CreateThreadInput): Promise<FoundThread> {
  const datasetName = input.dataset ?? ctx.access.onlyDataset;
  if (input.key !== undefined && datasetName === null) {
    throw new SodaError("invalid", "A key is unique within a dataset, so give `dataset` with `key`.");
  }
  const overrides = asStored(input.settings);
  const settings = resolveSettings(ctx.access.settings, overrides);
  const dataset = datasetName === null ? null : await findDataset(ctx, datasetName);

  function existing(thread: ThreadRow, state: DatasetState): FoundThread {
    const found = { thread, dataset: state, settings: resolveSettings(ctx.access.settings, thread.settings) };
    const difference = differingOption(found, input);
    if (!difference) return found;
    throw new SodaError("conflict", `The thread with this key has ${difference}. Send the same, or use a new key.`);
  }

  const known = dataset && (await threadWithKey(ctx.db, dataset.id, input.key));
  if (known) return existing(known, dataset);
  if (overrides.compaction) checkCompaction(ctx.models, settings.compaction);
  const home = dataset ?? (await findOrCreateDataset(ctx, datasetName ?? randomUUID()));

  return changeDataset(ctx, home.id, async (change) => {
    const state = { ...home, version: change.version };
    const { key, tags, metadata, autoCompactThreshold, scope = ROOT_SCOPE } = input;
    const options = { key, scope, tags, metadata, autoCompactThreshold, settings: overrides };
    const [thread] = await change.tx
      .insert(threads)
      .values({ ...options, datasetId: home.id, createdAt: change.at, lastActivityAt: change.at })
      .onConflictDoNothing()
      .returning();
    // With no row, another request took the key first.
    if (!thread) return existing((await threadWithKey(change.tx, home.id, key)) ?? threadWasDeleted(), state);
    await noteThreadCreated(change);
    return { thread, dataset: state, settings };
  });
}

export async function createThread(ctx: Context, input: CreateThreadInput): Promise<CreatedThread> {
  const { threadId, dataset, createdAt, settings } = toThread(await openThread(ctx, input));
  return { threadId, projectId: ctx.access.projectId, dataset, createdAt, settings };
}
