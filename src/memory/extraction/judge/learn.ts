import { eq } from "drizzle-orm";
import { SodaError } from "@/contract/errors";
import { groupBy } from "@/contract/group-by";
import type { Settings } from "@/contract/settings/settings";
import { formatDay } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { facts } from "@/db/schema/facts";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import { type Context, modelCall } from "@/memory/core/context";
import { type Claim, type Draft, type Drafts, draftClaims, identityOf } from "@/memory/facts/claims/draft-claims";
import { kinshipOf, mayBeDuplicates } from "@/memory/facts/claims/guards";
import { isBare } from "@/memory/facts/claims/terms";
import { type Committed, commit, factIdOf, factIdsOf } from "@/memory/facts/commit";
import { formatDate } from "@/memory/facts/dates";
import type { Call, LanguageModel } from "@/models/models";
import { describeDates } from "../extraction-prompt";
import { isOpenAt, type KnownFact, loadKnownFacts } from "../known";
import type { ExtractedStatement } from "../to-statements";
import { applyRulings } from "./apply-rulings";
import { embedClaims, findCandidates, type Vectors } from "./find-candidates";
import { judge, type Ruling } from "./judge";
import { conflictsFor, needsSecondOpinion, type ResolvedLink, resolveLinks, withEndings } from "./links";
import { type Candidate, filterCandidates, type Nomination, type Nominee } from "./nominate";
import { stillRemembered } from "./still-remembered";

export interface LearnOptions extends Pick<Call, "abortSignal" | "onUsage"> {
  datasetId: string;
  settings: Settings;
  statements: ExtractedStatement[];
  episodeId: string | null;
  model: LanguageModel;
  /** Runs first in the transaction that commits the facts. If it throws, nothing is stored. */
  onCommit?(change: Change): Promise<void>;
}

type Batch = Drafts<ExtractedStatement>;

/** A batch, with what it says of other facts and what the judge must be asked. */
interface Review {
  batch: Batch;
  links: ResolvedLink[];
  /** Facts that extraction has not spoken of, and that a statement may repeat or conflict with. */
  near: Nomination[];
  /** One for each link that needs a second opinion. */
  doubts: Nomination[];
}

/**
 * Judging starts again if facts changed meanwhile. After `THOROUGH_ROUNDS` it asks only about close candidates, so that
 * an episode in a busy dataset still finishes.
 */
const THOROUGH_ROUNDS = 2;
const MOST_ROUNDS = 5;

/**
 * Turns extracted statements into facts. The judge is called only if it has a job. No model runs under the lock, so
 * the commit checks whether facts that changed meanwhile bring new candidates, and only those are judged again.
 */
export async function learn(ctx: Context, options: LearnOptions): Promise<Committed> {
  const { datasetId, settings, model, abortSignal, onUsage } = options;
  const call = { ...modelCall(ctx, "judge", datasetId), abortSignal, onUsage };
  const judged = new Set<string>();
  const rulings: Ruling[] = [];

  let version = await factsVersion(ctx.db, datasetId);
  const drafted = await draftBatch(ctx.db, options);
  const vectors = await embedClaims(ctx, newDrafts(drafted), call);
  let review = await reviewOf(ctx.db, options, drafted, vectors, ctx.now());
  let unjudged = [...review.doubts, ...review.near];

  for (let round = 1; round <= MOST_ROUNDS; round++) {
    rulings.push(...(await judge(byStatement(unjudged), { model, settings, call })));
    for (const { fact, candidates } of unjudged) for (const other of candidates) judged.add(pairKey(fact, other.fact));

    const committed = await changeDataset(ctx, datasetId, async (change) => {
      const latest = await factsVersion(change.tx, datasetId);
      const batch = await draftBatch(change.tx, options, latest === version ? review.batch : undefined);
      if (batch !== review.batch) {
        version = latest;
        review = await reviewOf(change.tx, options, batch, vectors, change.at);
        const isOpen = (fact: Nominee, other: Candidate): boolean =>
          !judged.has(pairKey(fact, other.fact)) && (other.close || round <= THOROUGH_ROUNDS);
        unjudged = filterCandidates([...review.doubts, ...review.near], isOpen);
        if (unjudged.length > 0) return null;
      }
      await options.onCommit?.(change);
      return commitReview(change, options, review, rulings, vectors);
    });
    if (committed) return committed;
  }
  throw new SodaError("unavailable", "The dataset's facts kept changing while they were judged.", {
    retryAfterMs: 1000,
  });
}

async function commitReview(
  change: Change,
  { episodeId, settings }: LearnOptions,
  { batch: reviewed, links, near }: Review,
  rulings: Ruling[],
  vectors: Vectors | null,
): Promise<Committed> {
  const conflicting = rulings.filter(({ verdict }) => verdict === "conflict");
  const upheld = new Set(conflicting.map(({ fact, other }) => pairKey(fact, other)));
  const accepted = links.filter((link) => !needsSecondOpinion(link) || upheld.has(pairKey(link.draft, link.target)));
  const statements = reviewed.drafts.flatMap((draft) => draft.items);
  const batch =
    links.length === 0
      ? reviewed
      : await draftClaims(change.tx, change.datasetId, withEndings(statements, links, accepted));

  const repeats = links
    .filter(({ how, draft, target }) => how === "repeats" && draft.scope === target.scope)
    .filter(
      ({ draft, target }) => draft.subjectKey === target.subjectKey && mayBeDuplicates(draft, target, 0, settings),
    )
    .map(({ draft, target }): Ruling => ({ fact: nomineeOf(draft), other: target, verdict: "duplicate" }));
  const asked = new Set(near.flatMap(({ fact, candidates }) => candidates.map((other) => pairKey(fact, other.fact))));
  const counted = [...repeats, ...rulings.filter(({ fact, other }) => asked.has(pairKey(fact, other)))];
  const inBatch = new Set(batch.drafts.map(identityOf));
  const dropped = new Set(
    newDrafts(reviewed)
      .map(identityOf)
      .filter((identity) => !inBatch.has(identity)),
  );
  const present = [
    ...near.flatMap(({ fact, candidates }) => [fact, ...candidates.map((other) => other.fact)]),
    ...repeats.flatMap(({ fact, other }) => [fact, other]),
  ].filter((fact) => !dropped.has(identityOf(fact)));
  const judged = applyRulings(batch.drafts, counted, present);

  const factIds = factIdsOf(batch);
  const stillTold = accepted.filter(({ target }) => !target.statement || factIds.has(target.statement));
  const conflicts = [...(await conflictsFor(change.tx, stillTold, factIds)), ...judged];
  for (const draft of newDrafts(batch)) {
    const vector = vectors?.of(draft);
    if (vectors && vector) draft.embedding = { vector, model: vectors.model };
  }
  return commit(change, batch, { episodeId, conflicts });
}

async function factsVersion(db: Queryable, datasetId: string): Promise<number | undefined> {
  const [row] = await db.select({ version: datasets.factsVersion }).from(datasets).where(eq(datasets.id, datasetId));
  return row?.version;
}

/** `earlier` is a batch drafted against the same facts. It is returned if it still has the right statements. */
async function draftBatch(db: Queryable, { datasetId, statements }: LearnOptions, earlier?: Batch): Promise<Batch> {
  const remembered = await stillRemembered(db, datasetId, statements);
  if (earlier?.drafts.flatMap((draft) => draft.items).length === remembered.length) return earlier;
  return draftClaims(db, datasetId, remembered);
}

function newDrafts({ drafts }: Batch): Draft<ExtractedStatement>[] {
  return drafts.filter((draft) => draft.state === "new");
}

function nomineeOf(draft: Draft<ExtractedStatement>, statement = draft.items[0]): Nominee {
  const exclusive = draft.items.some((item) => item.exclusive);
  const oneValue = draft.items.some((item) => item.oneValue);
  if (!statement) return { ...draft, exclusive, oneValue };
  const { kind, validAt, validAtPrecision = "day", saidAt, utcOffset, ends, source, sentences } = statement;
  const from = validAt ? ` from ${formatDate(validAt, utcOffset, validAtPrecision)}` : "";
  const dates = ends && statement.validUntil ? "over" : `${kind ?? "state"}${from}`;
  return {
    ...draft,
    exclusive,
    oneValue,
    dates,
    said: formatDay(saidAt, utcOffset),
    quote: sentences ?? source?.quote,
  };
}

async function reviewOf(
  db: Queryable,
  options: LearnOptions,
  batch: Batch,
  vectors: Vectors | null,
  now: Date,
): Promise<Review> {
  const { datasetId, settings } = options;
  const links = await resolveLinks(db, batch, now);
  // A statement does not retire a fact that was told after it, in this batch or before: "I am back in Graz" holds.
  const retiring = links.filter(({ how, statement, target }) => {
    const told = batch.drafts.filter((draft) => factIdOf(draft) === target.id).flatMap((draft) => draft.items);
    return how !== "repeats" && [target, ...told].every(({ saidAt }) => saidAt <= statement.saidAt);
  });
  const isSettled = (id: string): boolean =>
    retiring.some((link) => link.target.id === id && !needsSecondOpinion(link));
  const doubted = links.filter((link) => needsSecondOpinion(link) && !isSettled(link.target.id));
  const doubts = doubted.map(({ draft, statement, target }) => ({
    fact: nomineeOf(draft, statement),
    candidates: [{ fact: target, cosine: 0, close: true }],
  }));

  // An exact repeat needs no verdict, unless it may be a return to an earlier value.
  const compared = batch.drafts.filter(
    ({ state, occasion, items }) => occasion === "" && (state === "new" || items.some(({ oneValue }) => oneValue)),
  );
  const batchFacts = compared.map((draft) => nomineeOf(draft));
  const nominations = await findCandidates(db, { datasetId, batch: batchFacts, vectors, settings });
  const candidateIds = nominations.flatMap(({ candidates }) => candidates.map((other) => other.fact.id));
  const rows = candidateIds.length > 0 ? await loadKnownFacts(db, isAnyOf(facts.id, candidateIds), now) : [];
  const stored = new Map(rows.map((fact) => [fact.id, fact]));
  const drafts = new Map(batch.drafts.map((draft) => [draft.id, draft]));
  const linked = new Set(links.flatMap(({ draft, target }) => [draft.id + target.id, target.id + draft.id]));
  const retired = new Set(retiring.map(({ target }) => target.id));

  const near = filterCandidates(nominations, (fact, other) => {
    const { id } = other.fact;
    if (linked.has(fact.id + id) || retired.has(id) || other.fact.occasion !== "") return false;
    const statements = drafts.get(fact.id)?.items ?? [];
    return statements.some((each) => needsJudge(each, fact, other, stored.get(id), drafts.get(id), settings));
  }).map(({ fact, candidates }) => ({
    fact,
    candidates: candidates.map((other) => {
      const known = stored.get(other.fact.id);
      return known ? { ...other, fact: { ...other.fact, dates: describeDates(known, now) } } : other;
    }),
  }));
  return { batch, links, near, doubts };
}

/**
 * Whether to ask the judge about a candidate. It is asked if extraction was not shown that fact, or was shown it and
 * said nothing although it looks like a repeat, or like a second value of a one-value predicate.
 */
function needsJudge(
  { shownIds, oneValue, validAt, validUntil, saidAt }: ExtractedStatement,
  fact: Nominee,
  other: Candidate,
  stored: KnownFact | undefined,
  drafted: Draft<ExtractedStatement> | undefined,
  settings: Settings,
): boolean {
  if (!shownIds) return true;
  const holds = stored ? isOpenAt(stored, validAt ?? saidAt) : drafted?.items.some((item) => !item.validUntil);
  if (!holds || (validUntil !== null && validUntil <= saidAt)) return false;
  const isSameSlot = fact.slot === other.fact.slot;
  const wasShown = drafted !== undefined || shownIds.includes(other.fact.id);
  const mayRepeat = stored !== undefined && mayBeDuplicates(fact, other.fact, 0, settings);
  if (wasShown) return isSameSlot && (mayRepeat || (oneValue === true && !isBare(fact.predicate)));
  // Most predicates have many values, so sharing one is no sign of a conflict.
  return other.close && (!isSameSlot || oneValue === true || kinshipOf(fact, other.fact) === "object");
}

/** One nomination for each claim and its words. */
function byStatement(nominations: Nomination[]): Nomination[] {
  return [...groupBy(nominations, ({ fact }) => `${identityOf(fact)} ${fact.quote}`).values()].flatMap(
    ([first, ...rest]) =>
      first ? [{ fact: first.fact, candidates: [first, ...rest].flatMap(({ candidates }) => candidates) }] : [],
  );
}

function pairKey(fact: Claim, other: Claim): string {
  return `${identityOf(fact)}\n${identityOf(other)}`;
}
