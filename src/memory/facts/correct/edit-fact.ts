import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { SodaError } from "@/contract/errors";
import type { EditFactInput, OneFact } from "@/contract/fact-writes";
import { oneLine } from "@/contract/text";
import { formatDay, type LocalTime, parseEnd, parseTime } from "@/contract/time";
import { facts, tellings } from "@/db/schema/facts";
import type { Change } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { keyOf, keysOf, searchWords, type Wording } from "../claims/wording";
import { eventDates, givenPeriod } from "../dates";
import { believedTimeline, changeFact } from "../find-fact";
import { loadFact } from "../read/load-facts";
import type { FactRow, TellingRow } from "../rows";
import { timelineOf } from "../timeline/recompute-timeline";
import type { Span } from "../timeline/types";
import { claimedBy, handOver, reword } from "./hand-over";

/**
 * Corrects a fact as if it had been told so all along, keeping its sources and its place in the order of what was said.
 * Other words make another fact, with an id of its own; the old one stays in history.
 */
export function editFact(ctx: Context, input: EditFactInput): Promise<OneFact> {
  return changeFact(ctx, input, async (change, fact) => {
    const { spans } = await believedTimeline(change, fact);
    const redate = redating(input, spans, change.at);
    const successors = await reword(change, [editedClaim(fact, input)]);
    const successorId = successors.get(fact.id) ?? fact.id;
    if (successorId === fact.id) await respell(change, fact, input);

    const predicateKey = keyOf(input.predicate ?? fact.predicate);
    if (input.exclusive === false) await unlearnExclusivity(change, successorId);
    // A sentence that was written for other words would now say something else than its fact.
    const isReworded = [input.subject, input.predicate, input.object].some(Boolean) && successorId !== fact.id;
    const textOf = (telling: TellingRow): string | null => (isReworded || input.text === null ? null : telling.text);
    const wasExclusive = (telling: TellingRow): boolean => telling.exclusiveKey === predicateKey;
    await handOver(change, successors, "edited", (telling) => ({
      ...redate(telling),
      text: input.text ? oneLine(input.text) : textOf(telling),
      additive: input.exclusive ? false : telling.additive,
      confidence: input.confidence ?? telling.confidence,
      exclusiveKey: (input.exclusive ?? wasExclusive(telling)) ? predicateKey : null,
    }));
    await refuseIfOverruled(change, successorId, input, shownSpan(spans, change.at));
    const { sensitive, inProfile, metadata } = input;
    await change.tx
      .update(facts)
      .set({ sensitive, inProfile, metadata, version: change.version })
      .where(eq(facts.id, successorId));
    return { fact: await loadFact(change.tx, successorId, change.at) };
  });
}

function editedClaim(fact: FactRow, edit: EditFactInput): ReturnType<typeof claimedBy> {
  const claimed = claimedBy(fact);
  if (edit.subject || edit.subjectType)
    claimed.subject = { name: edit.subject ?? fact.subject, type: edit.subjectType };
  if (edit.object || edit.objectType !== undefined) {
    const type = edit.objectType === undefined ? fact.objectType : edit.objectType;
    claimed.object = { name: edit.object ?? fact.object, type };
  }
  const occasion = fact.occasion && (edit.validAt ?? fact.occasion);
  return { ...claimed, occasion, predicate: edit.predicate ?? fact.predicate };
}

/** Other case or punctuation makes no other claim, so it is changed in place. */
async function respell({ tx }: Change, fact: FactRow, edit: Partial<Wording>): Promise<void> {
  const { subject = fact.subject, predicate = fact.predicate, object = fact.object } = edit;
  const wording = { subject: oneLine(subject), predicate: oneLine(predicate), object: oneLine(object) };
  const { slot, objectKey } = keysOf(wording);
  if (slot !== fact.slot || objectKey !== fact.objectKey) return;
  await tx
    .update(facts)
    .set({ ...wording, words: searchWords(wording, fact.text) })
    .where(eq(facts.id, fact.id));
}

async function unlearnExclusivity({ tx, datasetId }: Change, factId: string): Promise<void> {
  const edited = alias(facts, "edited");
  const inSlot = tx
    .select({ id: facts.id })
    .from(facts)
    .innerJoin(edited, and(eq(edited.slot, facts.slot), eq(edited.scope, facts.scope)))
    .where(and(eq(facts.datasetId, datasetId), eq(edited.id, factId)));
  await tx
    .update(tellings)
    .set({ exclusiveKey: null })
    .where(and(inArray(tellings.factId, inSlot), isNotNull(tellings.exclusiveKey)));
}

interface EditedDates {
  start: LocalTime | null;
  end: LocalTime | null;
  /** The clock of the start, whether or not the edit gives one. */
  utcOffset: number;
}

function movedEvent(edit: EditFactInput, telling: TellingRow, { end, utcOffset }: EditedDates): Partial<TellingRow> {
  const untilOffset = end?.utcOffset ?? utcOffset;
  const start = givenPeriod(edit.validAt ?? telling.validAt?.toISOString(), utcOffset);
  return { ...eventDates(start, givenPeriod(edit.validUntil, untilOffset), telling.saidAt), utcOffset, untilOffset };
}

/** The span that lists show: the one that holds, or else the latest. */
function shownSpan(spans: Span[], now: Date): Span | undefined {
  return spans.find(({ from, until }) => from <= Number(now) && Number(now) < until) ?? spans.at(-1);
}

function editedDates(edit: EditFactInput, shown: Span): EditedDates {
  const start = edit.validAt ? parseTime(edit.validAt, shown.utcOffset) : null;
  const { utcOffset } = start ?? shown;
  if (!edit.validUntil) return { start, end: null, utcOffset };
  // A bare date is read on the clock on which the end is shown, unless that would put it before the start.
  const hasEnd = shown.from < shown.until && shown.until < Infinity;
  const asShown = parseEnd(edit.validUntil, edit.validAt, hasEnd ? shown.untilOffset : utcOffset);
  const fits =
    utcOffset === shown.utcOffset && edit.validUntil !== edit.validAt && +asShown.at > +(start?.at ?? shown.from);
  return { start, end: fits ? asShown : parseEnd(edit.validUntil, edit.validAt, utcOffset), utcOffset };
}

/**
 * Refuses a date that would stretch a fact into the time of one that was said later. If it were stored, it would change
 * nothing now, and then take effect unexpectedly once the other fact was retracted.
 */
async function refuseIfOverruled(change: Change, factId: string, edit: EditFactInput, shown?: Span): Promise<void> {
  if (!shown || shown.kind === "event" || (edit.validAt === undefined && edit.validUntil === undefined)) return;
  const { start, end } = editedDates(edit, shown);
  const spans = (await timelineOf(change, factId))?.spans ?? [];
  const misses = (at: number): boolean => !spans.some(({ from, until }) => from <= at && at <= until);
  function refuse(field: string, message: string): never {
    throw new SodaError("conflict", message, { issues: [{ path: [field], message }] });
  }
  // With no end of its own, a fact runs until its successor begins.
  const asksEnd = end !== null || (edit.validUntil === null && shown.cut !== null);
  const ended = spans.findLast(({ cut }) => cut);
  const day = ended && formatDay(ended.until, ended.untilOffset);
  if (asksEnd && day && day !== edit.validUntil && misses(Number(end?.at ?? Infinity))) {
    const cure =
      "Give that day or an earlier one, move the start of the fact that replaced it, or undo the supersession.";
    refuse("validUntil", `What was said later ends this fact on ${day}. ${cure}`);
  }
  if (start && misses(Number(start.at))) {
    refuse("validAt", "A fact that was said later holds on that day. Give another day, or change that fact first.");
  }
}

/**
 * Gives a function that applies the edit's dates to a telling. Only the tellings of the span that lists show are
 * changed.
 */
function redating(edit: EditFactInput, spans: Span[], now: Date): (telling: TellingRow) => TellingRow {
  const shown = shownSpan(spans, now);
  if (!shown || (edit.validAt === undefined && edit.validUntil === undefined)) return (telling) => telling;

  const dates = editedDates(edit, shown);
  const { start, end, utcOffset } = dates;
  const validAt = start?.at ?? new Date(shown.from);
  const keptEnd =
    edit.validUntil === undefined && shown.cut === null && shown.kind !== "event" ? shown.until : Infinity;
  if (Number(end?.at ?? keptEnd) < Number(validAt)) {
    throw new SodaError("invalid", "The fact would end before it begins. Give both validAt and validUntil.");
  }
  const others = spans.filter((span) => span !== shown);
  return (telling) => {
    const began = Number(telling.validAt ?? Math.min(Number(telling.saidAt), Number(telling.validUntil ?? Infinity)));
    if (others.some(({ from, until }) => from <= began && began <= until)) return telling;
    const reopened = edit.validUntil === null && telling.validUntil !== null;
    if (telling.kind === "event") return { ...telling, ...movedEvent(edit, telling, dates) };
    return {
      ...telling,
      validAt,
      validAtPrecision: start ? "day" : telling.validAtPrecision,
      validUntilPrecision: edit.validUntil === undefined ? telling.validUntilPrecision : "day",
      validUntil: edit.validUntil === undefined ? telling.validUntil : (end?.at ?? null),
      utcOffset,
      untilOffset: end?.utcOffset ?? telling.untilOffset ?? telling.utcOffset,
      ends: telling.ends && !reopened,
    };
  };
}
