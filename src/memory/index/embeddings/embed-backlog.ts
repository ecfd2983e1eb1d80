import type { Services } from "@/memory/core/context";
import { holdEmbeddingModel, rememberedEmbeddingModel } from "@/models/embedding/remembered-model";
import type { Call, Embedder } from "@/models/models";
import { isWait } from "@/models/waits";
import { storeVectors } from "./store-vectors";
import { type BacklogWalk, type Batch, walkBacklog } from "./walk-backlog";

const HARMLESS_TEXT = "Good morning.";

/** A text's vector, or null if the model will not take it. */
type Outcome = Float32Array | null;

/**
 * Embeds texts, finding by halves any that the model refuses. A text is blamed only if it fails twice, and a harmless
 * one passes after each failure. Otherwise the model is at fault, and its error is thrown.
 */
function embedWhatCanBe(embedder: Embedder, texts: string[], call: Call): Promise<Outcome[]> {
  async function attempt(part: string[], failedAlone = false): Promise<Outcome[]> {
    try {
      return await embedder.embed(part, "document", call);
    } catch (error) {
      if (isWait(error)) throw error;
      await embedder.embed([HARMLESS_TEXT], "document", call);
      if (part.length === 1) return failedAlone ? [null] : attempt(part, true);
      const middle = Math.floor(part.length / 2);
      return [...(await attempt(part.slice(0, middle))), ...(await attempt(part.slice(middle)))];
    }
  }
  return attempt(texts);
}

const BUDGET_MS = 10_000;
/** A call holds the texts of one dataset, so it takes this many to keep up with many users who each write a little. */
const CALLS_AT_ONCE = 16;

export interface BacklogRun {
  /** How many rows were dealt with. */
  embedded: number;
  /** Whether the budget ran out first. */
  more: boolean;
}

/** Gives how many of the rows it dealt with. The walk comes back for the rest. */
async function embedBatch(services: Services, embedder: Embedder, batch: Batch): Promise<number> {
  const { projectId, datasetId } = batch;
  const rows = batch.rows.slice(0, embedder.batchTexts?.());
  const texts = rows.map((row) => row.text);
  const vectors = await embedWhatCanBe(embedder, texts, { projectId, datasetId, purpose: "embed", background: true });
  await storeVectors(services, { ...batch, rows }, embedder.name, vectors);
  const refused = vectors.filter((vector) => vector === null).length;
  if (refused > 0)
    services.log.warn({ datasetId, refused }, `${embedder.name} refused texts. Only keywords will find them.`);
  return rows.length;
}

/** After a failure, the calls under way are finished and stored, and no more are begun. */
async function embedBatches(services: Services, embedder: Embedder, batches: Batch[]): Promise<number> {
  const queue = [...batches];
  const errors: unknown[] = [];
  let embedded = 0;
  async function work(): Promise<void> {
    for (let batch = queue.shift(); batch && errors.length === 0; batch = queue.shift()) {
      await embedBatch(services, embedder, batch).then(
        (rows) => (embedded += rows),
        (error) => errors.push(error),
      );
    }
  }
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  if (errors.length > 0) throw errors[0];
  return embedded;
}

/** Kept between runs, so that each goes on round the datasets from where the last one stopped. */
function walkOf({ caches, db }: Services, { name }: Embedder): BacklogWalk {
  return caches.get(`backlog of ${name}`, () => walkBacklog(db, name));
}

/** Whether this process comes round to every dataset's new rows within this time. After a change of model it does not. */
export function keepsUp(services: Services, withinMs: number): boolean {
  const { embedder } = services.models;
  return embedder !== null && walkOf(services, embedder).lapMs() < withinMs;
}

/**
 * Gives a vector from the current model to each passage, fact, entity and episode that lacks one, in every project.
 * That covers new rows and a change of model alike. It makes one round, and more while its budget lasts. It is safe to
 * stop or repeat, and throws if the model is down.
 */
export async function embedBacklog(services: Services, { budgetMs = BUDGET_MS } = {}): Promise<BacklogRun> {
  const { db, models } = services;
  const { embedder } = models;
  if (!embedder) return { embedded: 0, more: false };
  const { nextBatches } = walkOf(services, embedder);
  const deadline = performance.now() + budgetMs;
  // Together, since a recall may be waiting for these vectors.
  const [isHeld, first] = await Promise.all([holdEmbeddingModel(db, embedder.name, services.now()), nextBatches()]);
  let embedded = 0;
  for (let batches = isHeld ? first : []; batches.length > 0; batches = await nextBatches()) {
    embedded += await embedBatches(services, embedder, batches);
    if (performance.now() >= deadline) return { embedded, more: true };
  }
  return { embedded, more: false };
}

/** For the sweep. Asking also shows that this instance's model is still in use, but takes no other's place. */
export async function hasEmbeddingBacklog({ db, models: { embedder }, now }: Services): Promise<boolean> {
  if (!embedder) return false;
  if ((await rememberedEmbeddingModel(db)) === embedder.name) await holdEmbeddingModel(db, embedder.name, now());
  return (await walkBacklog(db, embedder.name).nextBatches()).length > 0;
}
