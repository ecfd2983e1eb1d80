import { and, gte, isNotNull, isNull, or } from "drizzle-orm";
import { limits } from "@/contract/limits";
import { MINUTE_MS } from "@/contract/time";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { facts, tellings, verdicts } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import type { Draft, Drafts } from "./claims/draft-claims";
import { storeClaims } from "./claims/store-claims";
import { isBare } from "./claims/terms";
import { tiebreakOf } from "./claims/wording";
import type { TellingRow, VerdictRow } from "./rows";
import type { Statement } from "./statement";
import { recomputeTimeline } from "./timeline/recompute-timeline";

/** A time that is further ahead is no error of a clock, and is taken as given. */
const MOST_SKEW_MS = 5 * MINUTE_MS;

/**
 * What a client with a fast clock says of the present is said now. Left in the future, it would be no current fact,
 * and would overrule what is told next. A plan keeps its date.
 */
function notAhead({ at, version }: Change, statement: Statement): Statement {
  const { saidAt, validAt, validUntil, source } = statement;
  const aheadMs = saidAt.getTime() - at.getTime();
  if (aheadMs <= 0 || aheadMs > MOST_SKEW_MS) return statement;
  const byNow = (time: Date | null): Date | null => (time && time > at && time <= saidAt ? at : time);
  // Several may now share an instant. They follow the rest of their batch, in the order of their own times.
  const order = source ? undefined : { sequence: version, position: limits.batchItems + aheadMs };
  return { ...statement, saidAt: at, validAt: byNow(validAt), validUntil: byNow(validUntil), order };
}

export interface Committed {
  /** The fact that each statement told. */
  factIds: Map<Statement, string>;
  /** The facts that lost time to another. */
  superseded: Set<string>;
}

/** What an extraction adds to a direct write. */
export interface Extracted {
  episodeId: string | null;
  conflicts: Omit<VerdictRow, "recordedAt">[];
}

/** Stores a batch of statements as tellings, and recomputes the timelines that they touch. */
export async function commit(change: Change, batch: Drafts, extracted?: Extracted): Promise<Committed> {
  const { tx, version } = change;
  const factIds = new Map(batch.drafts.flatMap((draft) => draft.items.map((item) => [item, factIdOf(draft)] as const)));
  const told = batch.drafts.flatMap((draft) =>
    draft.items.map((statement) => tellingOf(change, draft, notAhead(change, statement), extracted)),
  );
  const fresh = await withoutRepeats(change, told, extracted !== undefined);
  const pinned = [...factIds].filter(([statement]) => statement.pinned).map(([, id]) => id);

  await storeClaims(change, batch);
  await insertMany(tx, tellings, fresh);
  const conflicts = (extracted?.conflicts ?? []).map((conflict) => ({ ...conflict, recordedAt: change.at }));
  await insertMany(tx, verdicts, conflicts, { skipConflicts: true });
  if (pinned.length > 0) await tx.update(facts).set({ pinned: true, version }).where(isAnyOf(facts.id, pinned));

  const touched = [...fresh, ...conflicts].map((row) => row.factId);
  if (touched.length === 0) return { factIds, superseded: new Set() };
  await clearEditLinks(change, touched);
  const { superseded } = await recomputeTimeline(change, touched, conflicts.length === 0 ? fresh : undefined);
  return { factIds, superseded };
}

export function factIdOf(draft: Pick<Draft, "id" | "mergedInto">): string {
  return draft.mergedInto ?? draft.id;
}

/** A claim that was edited away and is then told again is a fact of its own once more. */
export async function clearEditLinks({ tx }: Change, factIds: string[]): Promise<void> {
  await tx
    .update(facts)
    .set({ editedInto: null })
    .where(and(isAnyOf(facts.id, factIds), isNotNull(facts.editedInto)));
}

function tellingOf(change: Change, draft: Draft, statement: Statement, extracted?: Extracted): TellingRow {
  // A model that calls "is 34" a single value must not make "is vegan" end "is a nurse" from then on.
  const exclusive = statement.exclusive && !(extracted && isBare(draft.predicate));
  const { saidAt, utcOffset, validAt, validUntil, ends, confidence, source, order } = statement;
  return {
    id: newId(),
    datasetId: change.datasetId,
    factId: factIdOf(draft),
    saidAt,
    utcOffset,
    sequence: order?.sequence ?? source?.sequence ?? 0,
    position: order?.position ?? source?.quoteStart ?? 0,
    tiebreak: tiebreakOf(draft),
    validAt: validAt && validUntil && validAt > validUntil ? null : validAt,
    validUntil,
    ends,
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

/**
 * Leaves out what is stored already. A message tells a fact once however often it is extracted, even if the telling
 * has been withdrawn since. A direct write is a repeat only if nothing in it differs.
 */
async function withoutRepeats({ tx }: Change, told: TellingRow[], extracted: boolean): Promise<TellingRow[]> {
  if (told.length === 0) return [];
  const messageIds = new Set(told.flatMap((telling) => telling.messageId ?? []));
  const earliest = new Date(told.reduce((time, { saidAt }) => Math.min(time, Number(saidAt)), Infinity));
  const stored = await tx
    .select()
    .from(tellings)
    .where(
      and(
        isAnyOf(tellings.factId, new Set(told.map((telling) => telling.factId))),
        or(isAnyOf(tellings.messageId, messageIds), and(gte(tellings.saidAt, earliest), isNull(tellings.withdrawnAt))),
      ),
    );
  const cited = new Set(stored.map(({ factId, messageId }) => factId + messageId));
  const seen = new Set(stored.filter((telling) => telling.withdrawnAt === null).map(contentOf));
  return told.filter((telling) => {
    if (extracted && telling.messageId && cited.has(telling.factId + telling.messageId)) return false;
    const content = contentOf(telling);
    return !seen.has(content) && seen.add(content);
  });
}

function contentOf(telling: TellingRow): string {
  const { factId, messageId, saidAt, sequence, validAt, validUntil, ends, exclusiveKey, confidence } = telling;
  return JSON.stringify([factId, messageId, saidAt, sequence, validAt, validUntil, ends, exclusiveKey, confidence]);
}
