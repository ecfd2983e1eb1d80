import { eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import type { Settings } from "@/contract/settings/settings";
import type { Queryable } from "@/db/database";
import { datasets } from "@/db/schema/datasets";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { type Draft, type Drafts, draftClaims, identityOf } from "@/memory/facts/claims/draft-claims";
import { isBare } from "@/memory/facts/claims/terms";
import { type Committed, commit } from "@/memory/facts/commit";
import type { Statement } from "@/memory/facts/statement";
import type { Call, LanguageModel } from "@/models/models";
import { applyRulings } from "./apply-rulings";
import { embedClaims, findCandidates, type Vectors } from "./find-candidates";
import { judge, type Ruling } from "./judge";
import { type Candidate, type Nomination, type Nominee, only } from "./nominate";
import { stillRemembered } from "./still-remembered";

export interface Lesson extends Pick<Call, "abortSignal" | "onUsage"> {
  datasetId: string;
  settings: Settings;
  statements: Statement[];
  episodeId: string | null;
  model: LanguageModel;
  /** Runs first in the transaction that commits the facts. If it throws, nothing is stored. */
  onCommit?(change: Change): Promise<void>;
}

/** Past the first limit only close candidates are worth another call, so that a busy dataset cannot starve an episode. */
const THOROUGH_ROUNDS = 2;
const MOST_ROUNDS = 5;

/**
 * Turns extracted statements into facts: nominates, judges in one call, and commits. No model runs under the lock, so
 * the commit checks whether facts that changed meanwhile bring new candidates, and only those are judged again.
 */
export async function learn(ctx: Context, lesson: Lesson): Promise<Committed> {
  const { datasetId, settings, model, abortSignal, onUsage } = lesson;
  const call: Call = { projectId: ctx.access.projectId, datasetId, purpose: "judge", abortSignal, onUsage };
  const judged = new Set<string>();
  const rulings: Ruling[] = [];

  let version = await factsVersion(ctx.db, datasetId);
  let batch = await draftBatch(ctx.db, lesson);
  const vectors = await embedClaims(ctx, newDrafts(batch), call);
  let nominations = await nominateNew(ctx.db, lesson, batch, vectors);
  let unjudged = nominations;

  for (let round = 1; round <= MOST_ROUNDS; round++) {
    rulings.push(...(await judge(unjudged, { model, settings, call })));
    for (const { fact, candidates } of unjudged) for (const other of candidates) judged.add(pairKey(fact, other));

    const committed = await changeDataset(ctx, datasetId, async (change) => {
      const latest = await factsVersion(change.tx, datasetId);
      const seen = batch;
      batch = await draftBatch(change.tx, lesson, latest === version ? seen : undefined);
      if (batch !== seen) {
        version = latest;
        nominations = await nominateNew(change.tx, lesson, batch, vectors);
        const isOpen = (fact: Nominee, other: Candidate): boolean =>
          !judged.has(pairKey(fact, other)) && (other.close || round <= THOROUGH_ROUNDS);
        unjudged = only(nominations, isOpen);
        if (unjudged.length > 0) return null;
      }
      await lesson.onCommit?.(change);
      const present = nominations.flatMap(({ fact, candidates }) => [fact, ...candidates.map((other) => other.fact)]);
      const conflicts = applyRulings(batch.drafts, rulings, present);
      attachVectors(batch, vectors);
      return commit(change, batch, { episodeId: lesson.episodeId, conflicts });
    });
    if (committed) return committed;
  }
  throw new SodaError("unavailable", "The dataset's facts kept changing while they were judged.", {
    retryAfterMs: 1000,
  });
}

async function factsVersion(db: Queryable, datasetId: string): Promise<number | undefined> {
  const [row] = await db.select({ version: datasets.factsVersion }).from(datasets).where(eq(datasets.id, datasetId));
  return row?.version;
}

/** `earlier` is a batch drafted against the same facts. It is returned if it still has the right statements. */
async function draftBatch(db: Queryable, { datasetId, statements }: Lesson, earlier?: Drafts): Promise<Drafts> {
  const remembered = await stillRemembered(db, datasetId, statements);
  if (earlier?.drafts.flatMap((draft) => draft.items).length === remembered.length) return earlier;
  return draftClaims(db, datasetId, remembered);
}

/** An exact repeat needs no verdict. */
function newDrafts({ drafts }: Drafts): Draft[] {
  return drafts.filter((draft) => draft.state === "new");
}

function nominateNew(db: Queryable, lesson: Lesson, drafts: Drafts, vectors: Vectors | null): Promise<Nomination[]> {
  const { datasetId, settings } = lesson;
  const isFirm = (statement: Statement): boolean => statement.confidence >= settings.semantic.retrievalMinConfidence;
  const batch = newDrafts(drafts).map((draft) => ({
    ...draft,
    exclusive: !isBare(draft.predicate) && draft.items.some((statement) => statement.exclusive && isFirm(statement)),
    quote: draft.items[0]?.source?.quote,
  }));
  return findCandidates(db, { datasetId, batch, vectors, settings });
}

function pairKey(fact: Nominee, other: Candidate): string {
  return `${identityOf(fact)}\n${identityOf(other.fact)}`;
}

function attachVectors(batch: Drafts, vectors: Vectors | null): void {
  for (const draft of newDrafts(batch)) {
    const vector = vectors?.of(draft);
    if (vectors && vector) draft.embedding = { vector, model: vectors.model };
  }
}
