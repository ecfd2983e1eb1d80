import { sql } from "drizzle-orm";
import type { MessageBody } from "@/contract/messages/pieces";
import type { Recall, RecallInput } from "@/contract/recall";
import { ROOT_SCOPE } from "@/contract/scope";
import { maskFor, maskSecrets } from "@/contract/secrets/mask";
import type { Settings } from "@/contract/settings/settings";
import { newId } from "@/db/columns";
import { preparedOnce } from "@/db/prepared";
import type { Context } from "@/memory/core/context";
import { findDataset, findSharedDatasets } from "@/memory/core/find-dataset";
import { pendingCount } from "@/memory/episodes/schedule";
import { DatasetIndex } from "@/memory/index/dataset-index";
import { refreshIndex } from "@/memory/index/index-cache";
import { type FoundThread, findThreadIn } from "@/memory/log/find-thread";
import { threadMetadataOf } from "@/memory/log/list-threads";
import type { DatasetState } from "@/projects/access";
import { tailStart } from "../working/prompt/budget";
import { answer, type Read, read, readShared } from "./answer/answer";
import type { Owner } from "./answer/rank-episodes";
import { synthesise } from "./answer/synthesise";
import type { Block } from "./block/block";
import { blockBudget, type Request } from "./compose";
import { loggedOptionsIn, servedIn } from "./log/served-in";
import { type EmbeddingWait, embedQuery, NO_EMBEDDING } from "./query/embed-query";
import { queryTexts } from "./query/query-texts";
import { readWithNewVectors } from "./read-index";
import { Stopwatch } from "./stopwatch";
import { type RecallFilter, recallFilterOf, sharedFilter, type Tail } from "./view/recall-filter";

/** A recall whose query is already on its way to the embedder. */
export interface BegunRecall {
  /** Its id in the log, where a second try with less room replaces the first. */
  id: string;
  /** Null for a dataset that nothing was written to. */
  dataset: DatasetState | null;
  /** The other datasets that it reads. */
  shared: DatasetState[];
  input: RecallInput;
  /** The query, and then the same with the turns before it. */
  texts: string[];
  /** The query is kept out of the log: a deletion has taken words from it, or the caller asked for that. */
  isWithheld?: boolean;
  embedding: EmbeddingWait;
  /** By `performance.now()`. */
  startedAt: number;
  stopwatch: Stopwatch;
}

/** What a recall takes from outside its request: from its thread, or else from the project. */
export interface Surroundings extends Pick<RecallFilter, "admits"> {
  settings: Settings;
  scope?: string;
  tail?: Tail;
  tokenCap?: number;
}

/** @param recent The last messages of the conversation that the query belongs to. */
export function beginRecall(
  ctx: Context,
  { dataset, shared }: Pick<BegunRecall, "dataset" | "shared">,
  input: RecallInput,
  recent?: MessageBody[],
): BegunRecall {
  const texts = queryTexts(input.query ?? "", recent, maskFor(ctx.access.settings, maskSecrets));
  const embeds = (dataset || shared.length > 0) && input.embedQuery !== false;
  const embedding = embeds ? embedQuery(ctx, dataset?.id ?? null, texts) : NO_EMBEDDING;
  return {
    id: newId(),
    dataset,
    shared: shared.filter(({ id }) => id !== dataset?.id),
    input,
    texts,
    embedding,
    startedAt: performance.now(),
    stopwatch: new Stopwatch(),
  };
}

const pendingQuery = preparedOnce(
  (db) =>
    db
      .select({ pending: pendingCount(sql`${sql.placeholder("datasetId")}::uuid`) })
      .from(sql`(select) one_row`)
      .prepare("pending_count"),
  { readsOneDataset: true },
);

async function readDatasets(ctx: Context, begun: BegunRecall, request: Request, owner: Owner): Promise<Read> {
  const { dataset, shared } = begun;
  const readOwn = (index: DatasetIndex): Read => read(index, request, owner);
  // A turn that only stores asks for no block, and needs no index.
  if (blockBudget(request) === 0 && !request.options.include?.includes("episodes")) {
    const [counted] = dataset ? await pendingQuery(ctx.db).execute({ datasetId: dataset.id }) : [];
    return { ...readOwn(new DatasetIndex(null)), ...counted };
  }
  const until = begun.startedAt + request.settings.semantic.embedDeadlineMs;
  let found = dataset
    ? await readWithNewVectors(ctx, dataset, { request, until }, readOwn)
    : readOwn(new DatasetIndex(null));
  for (const other of shared) {
    const asked = { ...request, filter: sharedFilter(request.filter, other.name) };
    found = await readWithNewVectors(ctx, other, { request: asked, until }, (index) => readShared(index, asked, found));
  }
  return found;
}

export interface Answered {
  recalled: Recall;
  block: Block;
}

export async function finishRecall(ctx: Context, begun: BegunRecall, surroundings: Surroundings): Promise<Recall> {
  return logRecall(ctx, begun, surroundings, await answerRecall(ctx, begun, surroundings));
}

export async function answerRecall(ctx: Context, begun: BegunRecall, surroundings: Surroundings): Promise<Answered> {
  const { dataset, input, texts, stopwatch } = begun;
  const { settings, tail, tokenCap } = surroundings;
  const [text = ""] = texts;
  const threadMetadata = dataset && input.where ? await threadMetadataOf(ctx.db, dataset.id) : undefined;
  stopwatch.lap("load");
  const { vectors, degraded } = await begun.embedding(settings.semantic.embedDeadlineMs);

  const filter = recallFilterOf(
    { ...input, scope: input.scope ?? surroundings.scope },
    { settings, now: ctx.now(), tail, threadMetadata, admits: surroundings.admits },
  );
  stopwatch.lap("embed");

  const readings = texts.map((each, at) => ({ text: each, vector: vectors[at] ?? null }));
  const request = { readings, options: input, filter, settings, tokenCap, model: ctx.rankingModel };
  const owner = { dataset: input.dataset, projectId: ctx.access.projectId };
  const fromIndex = await readDatasets(ctx, begun, request, owner);
  stopwatch.lap("find");
  const { recalled, block } = await answer(fromIndex, request, owner, stopwatch);
  recalled.degraded.push(...degraded);

  if (input.include?.includes("synthesis")) {
    const digest = await synthesise(ctx, { datasetId: dataset?.id ?? null, query: text, now: filter.now }, recalled);
    recalled.synthesis = digest.synthesis;
    recalled.degraded.push(...digest.degraded);
    stopwatch.lap("synthesis");
  }
  return { recalled, block };
}

export function logRecall(
  ctx: Context,
  begun: BegunRecall,
  { settings, tail }: Surroundings,
  { recalled, block }: Answered,
): Recall {
  const { dataset, shared, input, stopwatch } = begun;
  const [text = ""] = begun.texts;
  ctx.telemetry?.recalled(stopwatch.stageMs, recalled);
  ctx.recallLog?.record({
    id: begun.id,
    projectId: ctx.access.projectId,
    dataset: settings.retention.recallDays > 0 ? dataset : null,
    sharedIds: shared.map(({ id }) => id),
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

export function surroundingsIn(found: FoundThread, messageLimit: number): Surroundings {
  const { thread, settings } = found;
  const scope = thread.scope === ROOT_SCOPE ? undefined : thread.scope;
  return {
    settings,
    scope,
    tail: { threadId: thread.id, fromSequence: tailStart(found, messageLimit), except: thread.leftSequences },
  };
}

/** After the key check, a loaded index catches up while the thread is read and the query embedded. */
export async function recall(ctx: Context, input: RecallInput): Promise<Recall> {
  const { threadId, query, messageLimit } = input;
  const dataset = await findDataset(ctx, input.dataset);
  const datasets = { dataset, shared: await findSharedDatasets(ctx, input.shared) };

  async function begin(): Promise<[BegunRecall, Surroundings]> {
    if (threadId === undefined) return [beginRecall(ctx, datasets, input), { settings: ctx.access.settings }];
    const found = await findThreadIn(ctx, input.dataset, threadId, { recent: Boolean(query) });
    return [beginRecall(ctx, datasets, input, found.recent), surroundingsIn(found, messageLimit)];
  }
  const [[begun, surroundings]] = await Promise.all([begin(), dataset && refreshIndex(ctx, dataset)]);
  return finishRecall(ctx, begun, surroundings);
}
