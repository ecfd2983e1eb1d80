import { SodaError } from "@/contract/errors";
import type { Recall, RecallInput } from "@/contract/recall";
import { ROOT_SCOPE } from "@/contract/scope";
import type { Settings } from "@/contract/settings/settings";
import { newId } from "@/db/columns";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { DatasetIndex } from "@/memory/index/dataset-index";
import { readIndex } from "@/memory/index/index-cache";
import { type FoundThread, findThread } from "@/memory/log/find-thread";
import type { DatasetState } from "@/projects/access";
import { tailStart } from "../working/prompt/budget";
import { type Answer, answer } from "./answer/answer";
import { synthesise } from "./answer/synthesise";
import { loggedOptionsIn, servedIn } from "./log/served-in";
import { type EmbeddingWait, embedQuery, NOT_EMBEDDED } from "./query/embed-query";
import { trimQuery } from "./query/trim-query";
import { Stopwatch } from "./stopwatch";
import { recallFilterOf, type Tail } from "./view/recall-filter";

/** A recall whose query is already on its way to the embedder. */
export interface Begun {
  /** Its id in the log, where a second try with less room replaces the first. */
  id: string;
  /** Null for a dataset that nothing was written to. */
  dataset: DatasetState | null;
  input: RecallInput;
  text: string;
  /** The query is a message that a deletion has taken words from, so it is kept out of the log. */
  isWithheld?: boolean;
  embedding: EmbeddingWait;
  stopwatch: Stopwatch;
}

/** What a thread brings to a recall. */
export interface Setting {
  settings: Settings;
  scope?: string;
  tail?: Tail;
  tokenCap?: number;
}

export function beginRecall(ctx: Context, dataset: DatasetState | null, input: RecallInput): Begun {
  const text = trimQuery(input.query ?? "");
  const embedding = dataset && input.embedQuery !== false ? embedQuery(ctx, dataset.id, text) : NOT_EMBEDDED;
  return { id: newId(), dataset, input, text, embedding, stopwatch: new Stopwatch() };
}

export async function finishRecall(ctx: Context, begun: Begun, setting: Setting): Promise<Recall> {
  const { dataset, input, text, stopwatch } = begun;
  const { settings, tail, tokenCap } = setting;
  stopwatch.lap("load");
  const { vector, degraded } = await begun.embedding(settings.semantic.embedDeadlineMs);
  stopwatch.lap("embed");

  const filter = recallFilterOf({ ...input, scope: input.scope ?? setting.scope }, { settings, now: ctx.now(), tail });
  const request = { text, vector, options: input, filter, settings, tokenCap };
  const owner = { dataset: input.dataset, projectId: ctx.access.projectId };
  const read = (index: DatasetIndex): Answer => answer(index, request, owner, stopwatch);
  const { recalled, block } = dataset ? await readIndex(ctx, dataset, read) : read(new DatasetIndex(null));
  recalled.degraded.push(...degraded);

  if (dataset && input.include?.includes("synthesis")) {
    const digest = await synthesise(ctx, { datasetId: dataset.id, query: text, now: filter.now }, recalled);
    recalled.synthesis = digest.synthesis;
    recalled.degraded.push(...digest.degraded);
    stopwatch.lap("synthesis");
  }
  ctx.recallLog?.record({
    id: begun.id,
    projectId: owner.projectId,
    dataset: settings.retention.recallDays > 0 ? dataset : null,
    threadId: tail?.threadId ?? null,
    query: begun.isWithheld ? null : text,
    options: loggedOptionsIn(input),
    served: servedIn(block, recalled),
    degraded: recalled.degraded,
    tokenCount: recalled.tokenCount,
    ms: Object.values(stopwatch.stageMs).reduce((sum, ms) => sum + ms, 0),
    at: ctx.now(),
  });
  return recalled;
}

export async function findThreadIn(ctx: Context, dataset: string | undefined, threadId: string): Promise<FoundThread> {
  const found = await findThread(ctx, threadId);
  if (dataset === undefined || found.dataset.name === dataset) return found;
  throw new SodaError("not_found", `No thread ${threadId} in this dataset. Check the id and the dataset's name.`);
}

export function settingOf(found: FoundThread, messageLimit: number): Setting {
  const { thread, settings } = found;
  const scope = thread.scope === ROOT_SCOPE ? undefined : thread.scope;
  return {
    settings,
    scope,
    tail: { threadId: thread.id, fromSequence: tailStart(found, messageLimit), except: thread.leftSequences },
  };
}

async function threadSetting(ctx: Context, { threadId, dataset, messageLimit }: RecallInput): Promise<Setting> {
  if (threadId === undefined) return { settings: ctx.access.settings };
  return settingOf(await findThreadIn(ctx, dataset, threadId), messageLimit);
}

/** After the key check, the embedder, the thread and the index's catching up all run at once. */
export async function recall(ctx: Context, input: RecallInput): Promise<Recall> {
  const dataset = await findDataset(ctx, input.dataset);
  const begun = beginRecall(ctx, dataset, input);
  const [setting] = await Promise.all([threadSetting(ctx, input), dataset && readIndex(ctx, dataset, () => {})]);
  return finishRecall(ctx, begun, setting);
}
