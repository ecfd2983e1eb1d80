import { and, eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { resolveSettings, type Settings } from "@/contract/settings/settings";
import { datasets } from "@/db/schema/datasets";
import { threads } from "@/db/schema/threads";
import type { Change } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { datasetState, reachable } from "@/memory/core/find-dataset";
import type { DatasetState } from "@/projects/access";

export type ThreadRow = typeof threads.$inferSelect;

export interface FoundThread {
  thread: ThreadRow;
  dataset: DatasetState;
  /** The thread's overrides, laid over its project's settings. */
  settings: Settings;
}

export async function findThread(ctx: Context, threadId: string): Promise<FoundThread> {
  const [found] = await ctx.db
    .select({ thread: threads, dataset: datasetState })
    .from(threads)
    .innerJoin(datasets, eq(datasets.id, threads.datasetId))
    .where(and(eq(threads.id, threadId), reachable(ctx)));
  if (!found) throw new SodaError("not_found", `No thread ${threadId} in this project. Check the id and the API key.`);
  return { ...found, settings: resolveSettings(ctx.access.settings, found.thread.settings) };
}

/** The thread as it stands under its dataset's lock. */
export async function currentThread({ tx }: Change, threadId: string): Promise<ThreadRow> {
  const [thread] = await tx.select().from(threads).where(eq(threads.id, threadId));
  return thread ?? threadWasDeleted();
}

export function threadWasDeleted(): never {
  throw new SodaError("not_found", "The thread was deleted while this was under way.");
}
