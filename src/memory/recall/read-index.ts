import { setTimeout as sleep } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { datasets } from "@/db/schema/datasets";
import { writtenVersions } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { datasetState } from "@/memory/core/find-dataset";
import { keywordsOf } from "@/memory/core/text/keywords";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import { keepsUp } from "@/memory/index/embeddings/embed-backlog";
import { isLoaded, keepIndex, loadInBackground, loadsQuickly, readIndex, spaceOf } from "@/memory/index/index-cache";
import { readSample } from "@/memory/index/sample/read-sample";
import type { DatasetState } from "@/projects/access";
import type { Request } from "./compose";
import { canSample, planSample } from "./plan-sample";
import { prepareStatements, readSomeStatements } from "./profile/statement-index";
import { messageHiddenReason } from "./view/recall-filter";

/** More than this is an import or a change of model, which no recall should wait for. */
const MOST_AWAITED = 64;
const POLL_MS = 2;
/** The polls in between look only at what this process has stored. */
const POLLS_PER_QUERY = 25;

/** Calls `read` with the dataset's index, or with a sample for this request while the index is not loaded. */
export async function readIndexOrSample<T>(
  ctx: Context,
  dataset: DatasetState,
  request: Request,
  read: (index: DatasetIndex) => T,
): Promise<T> {
  if (isLoaded(ctx, dataset.id) || loadsQuickly(ctx, dataset.id) || !canSample(request))
    return readIndex(ctx, dataset, read, readSomeStatements);
  const source = { datasetId: dataset.id, space: spaceOf(ctx) };
  const index = await readSample(ctx.db, source, await planSample(ctx.db, dataset.id, request));
  if (!index) return readIndex(ctx, dataset, read, readSomeStatements);
  if (index.isSample) loadInBackground(ctx, dataset, prepareStatements);
  else keepIndex(ctx, dataset.id, index);
  return read(index);
}

/** An app often stores a message and then asks with it, or with some of its words. */
function isFoundByKeywords(passage: string, query: string): boolean {
  if (query.includes(passage)) return true;
  const [said, asked] = [new Set(keywordsOf(passage)), keywordsOf(query)];
  return asked.length > 0 && asked.every((keyword) => said.has(keyword));
}

/** The ids of the items whose vectors are worth waiting for. */
function lackingVectors({ facts, notes, passages }: DatasetIndex, { readings, filter }: Request): string[] {
  const written = [facts.all.unembedded, notes.current.unembedded] as const;
  const said = filter.shared === null ? passages.all.unembedded : new Set<never>();
  const count = written[0].size + written[1].size + said.size;
  if (count > MOST_AWAITED || !readings.some(({ vector }) => vector)) return [];
  const query = readings[0]?.text ?? "";
  const hard = [...said].filter(
    (each) => !messageHiddenReason(filter, each.message) && !isFoundByKeywords(each.text, query),
  );
  return [...written[0], ...written[1], ...hard].map(({ id }) => id);
}

/**
 * Reads a dataset for a recall, once it has the vectors of what was just written, if they are on their way. Without its
 * vector, the one passage that an edit changed would rank below all those that it did not.
 *
 * @param until How long they are waited for, by `performance.now()`.
 */
export async function readWithNewVectors<T>(
  ctx: Context,
  dataset: DatasetState,
  { request, until }: { request: Request; until: number },
  read: (index: DatasetIndex) => T,
): Promise<T> {
  let state = dataset;
  let isLastLook = !ctx.isEmbedding || !keepsUp(ctx, request.settings.semantic.embedDeadlineMs);
  // Only what the first look lacked. A dataset that is written to all the time always lacks some newer vector.
  let awaited: Set<string> | undefined;
  function mustWait(index: DatasetIndex): boolean {
    const lacking = lackingVectors(index, request);
    awaited ??= new Set(lacking);
    return lacking.some((id) => awaited?.has(id));
  }
  for (;;) {
    const look = await readIndexOrSample(ctx, state, request, (index) =>
      isLastLook || !mustWait(index) ? { found: read(index) } : { version: index.version },
    );
    if ("found" in look) return look.found as T;
    ({ state, isLastLook } = await nextVersion(ctx, { ...dataset, version: look.version }, until));
  }
}

/** Waits for the dataset to pass a version, for as long as vectors may be on their way. */
async function nextVersion(
  ctx: Context,
  seen: DatasetState,
  until: number,
): Promise<{ state: DatasetState; isLastLook: boolean }> {
  if (ctx.isEmbedding?.()) ctx.wake({ kind: "embeddings", dueNow: true });
  for (let polls = 1; ; polls++) {
    const version = writtenVersions(ctx).get(seen.id) ?? 0;
    if (version > seen.version) return { state: { ...seen, version }, isLastLook: performance.now() >= until };
    const isLastLook = !ctx.isEmbedding?.() || performance.now() >= until;
    // Another instance may have stored them.
    if (isLastLook || polls % POLLS_PER_QUERY === 0) {
      const [state = seen] = await ctx.db.select(datasetState).from(datasets).where(eq(datasets.id, seen.id));
      if (isLastLook || state.version > seen.version) return { state, isLastLook };
    }
    await sleep(POLL_MS);
  }
}
