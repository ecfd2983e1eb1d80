import { and, isNull, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { limits } from "@/contract/limits";
import { oneLine } from "@/contract/text";
import { MOST_SKEW_MS } from "@/contract/time";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { preparedSelect, preparedStatement } from "@/db/prepared";
import { facts, tellings } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import type { Draft, Drafts } from "./claims/draft-claims";
import { storeClaims } from "./claims/store-claims";
import { tiebreakOf } from "./claims/wording";
import type { FactRow, TellingRow } from "./rows";
import type { Statement } from "./statement";
import { IS_TOLD_SINCE } from "./timeline/load-evidence";
import { recomputeTimeline } from "./timeline/recompute-timeline";
import { type Conflict, pairOf, storeConflicts } from "./verdicts";

/**
 * Moves a statement from the near future to now, since its client's clock is fast. Otherwise it would not hold yet, and
 * would overrule what is said next. A plan keeps its date.
 */
function notAhead({ at, version }: Change, statement: Statement): Statement {
  const { saidAt, validAt, validUntil, source } = statement;
  const aheadMs = saidAt.getTime() - at.getTime();
  if (aheadMs <= 0 || aheadMs > MOST_SKEW_MS) return statement;
  const byNow = (time: Date | null): Date | null => (time && time > at && time <= saidAt ? at : time);
  // Several statements may now have the same time. This keeps them in their original order, after the rest of the
  // batch.
  const order = source ? undefined : { sequence: version, position: limits.batchItems + aheadMs };
  return { ...statement, saidAt: at, validAt: byNow(validAt), validUntil: byNow(validUntil), order };
}

export interface Committed {
  /** The fact that each statement told. */
  factIds: Map<Statement, string>;
  /** The facts that lost time to another. */
  superseded: Set<string>;
  /** The facts that held or lay ahead, and no longer do. */
  retired: Set<string>;
}

/** What an extraction adds to a direct write. */
export interface Extracted {
  episodeId: string | null;
  conflicts: Conflict[];
}

/** Stores a batch of statements as tellings, and recomputes the timelines that they touch. */
export async function commit(change: Change, batch: Drafts, extracted?: Extracted): Promise<Committed> {
  const { tx } = change;
  const factIds = factIdsOf(batch);
  const told = batch.drafts.flatMap((draft) =>
    draft.items.map((statement) => tellingOf(change, draft, notAhead(change, statement), extracted)),
  );
  const known = new Set(batch.drafts.filter((draft) => draft.state !== "new" || draft.mergedInto).map(factIdOf));
  const fresh = await withoutRepeats(change, told, known, extracted !== undefined);

  await storeClaims(change, batch);
  await insertMany(tx, tellings, fresh);
  const conflicts = [...batch.drafts.flatMap(namesakeConflicts), ...(extracted?.conflicts ?? [])];
  await storeConflicts(change, conflicts);
  await storeLabels(change, factIds, extracted !== undefined);

  const touched = [...fresh, ...conflicts].map((row) => row.factId);
  if (touched.length === 0) return { factIds, superseded: new Set(), retired: new Set() };
  const created = new Set(batch.drafts.map(factIdOf).filter((id) => !known.has(id)));
  const older = touched.filter((id) => !created.has(id));
  if (older.length > 0) await clearEditLinks(change, older);
  const added = conflicts.length === 0 ? { tellings: fresh, toOlderFacts: older.length > 0 } : undefined;
  const { superseded, retired } = await recomputeTimeline(change, touched, added);
  return { factIds, superseded, retired };
}

/** A plan with a day of its own is confirmed, or called off, by what is later said in the same words without one. */
function namesakeConflicts(draft: Draft): Conflict[] {
  return draft.namesakes
    .filter((other) => factIdOf(other) !== factIdOf(draft))
    .map((other) => ({ ...pairOf(factIdOf(draft), factIdOf(other)), kinship: "object", saidUntil: null }));
}

type Labels = Partial<Pick<FactRow, "pinned" | "oneValue" | "sensitive" | "inProfile" | "metadata">>;

/**
 * Labels have no history: the last direct write that gives one sets it. Extraction's `sensitive` and `inProfile` only
 * fill in a blank.
 */
async function storeLabels(
  { tx, version, emit }: Change,
  told: Map<Statement, string>,
  extracted: boolean,
): Promise<void> {
  const byFact = new Map<string, Labels>();
  for (const [{ pinned, oneValue, sensitive, inProfile, metadata }, id] of told) {
    const given = Object.entries({ pinned: pinned || undefined, oneValue, sensitive, inProfile, metadata });
    const labels = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    if (Object.keys(labels).length > 0) byFact.set(id, { ...byFact.get(id), ...labels });
  }
  if (byFact.size === 0) return;
  if (!extracted) emit({ type: "facts.changed", factIds: [...byFact.keys()] });
  const rows = [...byFact].map(([id, labels]) => ({ ...labels, id, metadata: JSON.stringify(labels.metadata) }));
  const flag = (own: SQLWrapper, given: SQL): SQL =>
    extracted ? sql`coalesce(${own}, ${given})` : sql`coalesce(${given}, ${own})`;
  await tx
    .update(facts)
    .set({
      pinned: sql`coalesce(given.pinned, ${facts.pinned})`,
      oneValue: sql`coalesce(given."oneValue", ${facts.oneValue})`,
      sensitive: flag(facts.sensitive, sql`given.sensitive`),
      inProfile: flag(facts.inProfile, sql`given."inProfile"`),
      metadata: sql`coalesce(given.metadata, ${facts.metadata})`,
      version,
    })
    .from(
      sql`json_to_recordset(${JSON.stringify(rows)}::text::json)
        as given(id uuid, pinned boolean, "oneValue" boolean, sensitive boolean, "inProfile" boolean, metadata text)`,
    )
    .where(sql`${facts.id} = given.id`);
}

/** The fact that each statement of a batch tells. */
export function factIdsOf({ drafts }: Drafts): Map<Statement, string> {
  return new Map(drafts.flatMap((draft) => draft.items.map((item) => [item, factIdOf(draft)] as const)));
}

export function factIdOf(draft: Pick<Draft, "id" | "mergedInto">): string {
  return draft.mergedInto ?? draft.id;
}

const clearLinks = preparedStatement(
  "clear_edit_links",
  sql`update ${facts} set edited_into = null
    where ${isAnyOf(facts.id, sql.placeholder("factIds"))} and edited_into is not null`,
  { takesKeys: true },
);

/** A claim that was edited away and is then told again is a fact of its own once more. */
export async function clearEditLinks({ tx }: Change, factIds: string[]): Promise<void> {
  await clearLinks(tx, { factIds });
}

function tellingOf(change: Change, draft: Draft, statement: Statement, extracted?: Extracted): TellingRow {
  const { saidAt, utcOffset, validAt, validUntil, ends, exclusive, confidence, source, order } = statement;
  return {
    id: newId(),
    datasetId: change.datasetId,
    factId: factIdOf(draft),
    saidAt,
    utcOffset,
    untilOffset: statement.untilOffset ?? null,
    sequence: order?.sequence ?? source?.sequence ?? 0,
    position: order?.position ?? source?.quoteStart ?? 0,
    tiebreak: tiebreakOf(draft),
    validAt: validAt && validUntil && validAt > validUntil ? null : validAt,
    validUntil,
    validAtPrecision: statement.validAtPrecision ?? "day",
    validUntilPrecision: statement.validUntilPrecision ?? "day",
    kind: statement.kind ?? null,
    text: statement.text ? oneLine(statement.text) : null,
    voids: statement.voids ?? null,
    ends,
    additive: exclusive === false,
    exclusiveKey: exclusive ? draft.predicateKey : null,
    confidence,
    messageId: source?.messageId ?? null,
    episodeId: extracted?.episodeId ?? null,
    quote: source?.quote ?? null,
    quoteStart: source?.quote ? source.quoteStart : null,
    recordedAt: change.at,
    withdrawnAt: null,
    withdrawal: null,
  };
}

const storedTellings = preparedSelect(
  "stored_tellings",
  subquery
    .select()
    .from(tellings)
    .where(
      and(
        isAnyOf(tellings.factId, sql.placeholder("factIds")),
        or(
          isAnyOf(tellings.messageId, sql.placeholder("messageIds")),
          and(IS_TOLD_SINCE, isNull(tellings.withdrawnAt)),
        ),
      ),
    ),
);

async function tellingsLike({ tx }: Change, told: TellingRow[]): Promise<TellingRow[]> {
  if (told.length === 0) return [];
  const earliest = new Date(told.reduce((time, { saidAt }) => Math.min(time, Number(saidAt)), Infinity));
  return storedTellings(tx, {
    factIds: [...new Set(told.map((telling) => telling.factId))],
    messageIds: [...new Set(told.flatMap((telling) => telling.messageId ?? []))],
    since: earliest.toISOString(),
  });
}

/**
 * Leaves out what is stored already. A message tells a fact once however often it is extracted, even if the telling
 * has been withdrawn since. A direct write is a repeat only if nothing in it differs.
 */
async function withoutRepeats(
  change: Change,
  told: TellingRow[],
  known: Set<string>,
  extracted: boolean,
): Promise<TellingRow[]> {
  const stored = await tellingsLike(
    change,
    told.filter(({ factId }) => known.has(factId)),
  );
  const cited = new Set(stored.map(citationOf));
  const seen = new Set(stored.filter((telling) => telling.withdrawnAt === null).map(contentOf));
  return told.filter((telling) => {
    if (extracted && telling.messageId && cited.has(citationOf(telling))) return false;
    const content = contentOf(telling);
    return !seen.has(content) && seen.add(content);
  });
}

function citationOf({ factId, messageId }: TellingRow): string {
  return factId + messageId;
}

function contentOf(telling: TellingRow): string {
  const { saidAt, sequence, validAt, validUntil, validAtPrecision, validUntilPrecision } = telling;
  const { kind, text, ends, voids, exclusiveKey, additive, confidence } = telling;
  const dates = [saidAt, sequence, validAt, validUntil, validAtPrecision, validUntilPrecision];
  return JSON.stringify([citationOf(telling), dates, kind, text, ends, voids, exclusiveKey, additive, confidence]);
}
