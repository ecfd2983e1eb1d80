import { and, isNull, sql } from "drizzle-orm";
import { newId } from "@/db/columns";
import { insertMany, isAnyOf } from "@/db/many";
import { preparedSelect, preparedStatement } from "@/db/prepared";
import { spans } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { Change } from "@/memory/core/change-dataset";
import type { SpanRow } from "../rows";
import { untilOffsetOf } from "../visibility";
import type { FactTimeline } from "./compute-timeline";
import { epochMs, type StoredFact } from "./load-evidence";

interface Belief
  extends Pick<SpanRow, "factId" | "utcOffset" | "confidence" | "supersededBy" | "reason">,
    Pick<SpanRow, "kind" | "validAtPrecision" | "validUntilPrecision"> {
  validAt: number;
  validUntil: number | null;
  invalidAt: number | null;
  untilOffset: number;
}

export interface Recomputed {
  /** The facts whose spans changed. */
  changed: Set<string>;
  /** Those of them that lost time to another fact. */
  superseded: Set<string>;
  /** Those of them that held or lay ahead, and no longer do. */
  retired: Set<string>;
}

export type StoredSpan = Belief & { id: string };

type Timeline = Map<string, FactTimeline>;

function differences(stored: StoredSpan[], beliefs: Belief[]): { stale: StoredSpan[]; fresh: Belief[] } {
  const unmatched = new Map(stored.map((span) => [keyOf(span), span]));
  const fresh = beliefs.filter((belief) => !unmatched.delete(keyOf(belief)));
  return { stale: [...unmatched.values()], fresh };
}

export function isStoredAs(claims: StoredFact[], timeline: Timeline, stored: StoredSpan[]): boolean {
  const { stale, fresh } = differences(stored, beliefsOf(claims, timeline));
  return stale.length === 0 && fresh.length === 0;
}

const replaceSpans = preparedStatement(
  "replace_spans",
  sql`update ${spans} set replaced_at = ${sql.placeholder("at")}::text::timestamptz
    where ${isAnyOf(spans.id, sql.placeholder("ids"))}`,
  { takesKeys: true },
);

/** Brings the stored spans of these claims into line with their timeline, and writes only where they differ. */
export async function storeSpans(
  change: Change,
  claims: StoredFact[],
  timeline: Timeline,
  stored: StoredSpan[],
): Promise<Recomputed> {
  const beliefs = beliefsOf(claims, timeline);
  const { stale, fresh } = differences(stored, beliefs);
  if (stale.length > 0) {
    await replaceSpans(change.tx, { ids: stale.map((span) => span.id), at: change.at.toISOString() });
  }
  await insertMany(
    change.tx,
    spans,
    fresh.map((belief) => ({
      ...belief,
      id: newId(),
      datasetId: change.datasetId,
      validAt: new Date(belief.validAt),
      validUntil: belief.validUntil === null ? null : new Date(belief.validUntil),
      invalidAt: belief.invalidAt === null ? null : new Date(belief.invalidAt),
      recordedAt: change.at,
    })),
  );

  const oldCuts = new Set(stale.map(cutOf));
  const newlyCut = fresh.filter((belief) => belief.reason !== null && !oldCuts.has(cutOf(belief)));
  const isLive = ({ validAt, validUntil }: Belief): boolean =>
    validUntil === null || (validUntil > validAt && validUntil > change.at.getTime());
  const live = new Set(beliefs.filter(isLive).map((belief) => belief.factId));
  return {
    retired: new Set(stale.filter((span) => isLive(span) && !live.has(span.factId)).map((span) => span.factId)),
    changed: new Set([...fresh, ...stale].map((span) => span.factId)),
    superseded: new Set(newlyCut.map((span) => span.factId)),
  };
}

const believedSpans = preparedSelect(
  "believed_spans",
  subquery
    .select({
      id: spans.id,
      factId: spans.factId,
      validAt: epochMs<number>(spans.validAt),
      validUntil: epochMs(spans.validUntil),
      kind: spans.kind,
      validAtPrecision: spans.validAtPrecision,
      validUntilPrecision: spans.validUntilPrecision,
      utcOffset: spans.utcOffset,
      untilOffset: untilOffsetOf(),
      confidence: spans.confidence,
      supersededBy: spans.supersededBy,
      reason: spans.reason,
      invalidAt: epochMs(spans.invalidAt),
    })
    .from(spans)
    .where(and(isAnyOf(spans.factId, sql.placeholder("ids")), isNull(spans.replacedAt))),
);

export function loadSpans({ tx }: Change, claims: StoredFact[]): Promise<StoredSpan[]> {
  return believedSpans(tx, { ids: claims.map((claim) => claim.id) });
}

/** A deleted fact keeps its place on the timeline, but has no span and is named by none. */
function beliefsOf(claims: StoredFact[], timeline: Timeline): Belief[] {
  const deleted = new Set(claims.filter((claim) => claim.deleted).map((claim) => claim.id));
  return [...timeline].flatMap(([factId, { confidence, spans: computed }]) =>
    (deleted.has(factId) ? [] : computed).map(
      ({ kind, from, until, fromPrecision, untilPrecision, utcOffset, untilOffset, cut }) => ({
        factId,
        kind,
        validAtPrecision: fromPrecision,
        validUntilPrecision: untilPrecision,
        validAt: from,
        validUntil: until === Infinity ? null : until,
        utcOffset,
        // With no end to show, the start's clock is stored. Otherwise a new clock alone would count as a changed span.
        untilOffset: (from < until && until < Infinity) || cut?.reason === "cancelled" ? untilOffset : utcOffset,
        confidence,
        supersededBy: cut?.by && !deleted.has(cut.by) ? cut.by : null,
        reason: cut?.reason ?? null,
        invalidAt: cut?.at ?? null,
      }),
    ),
  );
}

function cutOf({ factId, validUntil, supersededBy }: Belief): string {
  return `${factId} ${validUntil} ${supersededBy}`;
}

function keyOf(belief: Belief): string {
  const { kind, validAt, validAtPrecision, validUntilPrecision, utcOffset, confidence, reason, invalidAt } = belief;
  return [
    cutOf(belief),
    kind,
    validAt,
    validAtPrecision,
    validUntilPrecision,
    utcOffset,
    belief.untilOffset,
    confidence,
    reason,
    invalidAt,
  ].join();
}
