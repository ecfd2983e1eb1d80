import { SodaError } from "@/contract/errors";
import type { AddedFacts, AddFactsInput, NewFact } from "@/contract/fact-writes";
import { ROOT_SCOPE } from "@/contract/scope";
import { formatDay, type LocalTime, parseEnd, parseTime } from "@/contract/time";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { type Cite, citeMessages } from "./cite-messages";
import { draftClaims } from "./claims/draft-claims";
import { commit } from "./commit";
import { type Dates, eventDates, givenPeriod, occasionOf, planStart } from "./dates";
import { loadFacts } from "./read/load-facts";
import type { Statement } from "./statement";

/** Stores facts that the caller already knows, through the same commit as extraction and with no model. */
export async function addFacts(ctx: Context, input: AddFactsInput): Promise<AddedFacts> {
  if (input.facts.length === 0) return { facts: [], superseded: [] };
  const dataset = await findOrCreateDataset(ctx, input.dataset);
  return changeDataset(ctx, dataset.id, (change) => addFactsInChange(change, input.facts));
}

export async function addFactsInChange(change: Change, sent: NewFact[]): Promise<AddedFacts> {
  const messageIds = sent.flatMap(({ sources = [] }) => sources.map((source) => source.messageId));
  const cite = await citeMessages(change, messageIds);
  const statements = sent.map((fact, index) => statementsOf(change, fact, index, cite));
  const committed = await commit(change, await draftClaims(change.tx, change.datasetId, statements.flat()));

  const told = new Set(committed.factIds.values());
  const cutShort = new Set([...committed.superseded, ...committed.retired]);
  const facts = await loadFacts(change.tx, [...told, ...cutShort], change.at);
  const displaced = [...cutShort].flatMap((id) => facts.get(id) ?? []);
  return {
    facts: statements.flatMap(([first]) => facts.get((first && committed.factIds.get(first)) ?? "") ?? []),
    superseded: displaced.filter(
      ({ factId, supersededBy }) => committed.retired.has(factId) || told.has(supersededBy ?? ""),
    ),
  };
}

function datesOf(
  { kind, validAt, validUntil }: NewFact,
  said: LocalTime,
): Dates & Pick<Statement, "utcOffset" | "untilOffset"> {
  const from = validAt ? parseTime(validAt, said.utcOffset) : null;
  const until = validUntil ? parseEnd(validUntil, validAt, (from ?? said).utcOffset) : null;
  const { utcOffset } = from ?? (until && (said.utcOffset === 0 || until.at <= said.at) ? until : said);
  const untilOffset = until?.utcOffset;
  const [began, ended] = [givenPeriod(validAt, utcOffset), givenPeriod(validUntil, untilOffset ?? utcOffset)];
  if (kind === "event") return { ...eventDates(began, ended, said.at), utcOffset, untilOffset };

  const start = { validAt: from?.at ?? null, validAtPrecision: began?.precision };
  // A day ends a fact as it begins, but "until 2025" takes in that year.
  const end = ended?.precision === "day" ? null : ended;
  return {
    ...(kind === "plan" && (from || !until) ? planStart(began, said.at) : start),
    validUntil: end ? new Date(end.last) : (until?.at ?? null),
    validUntilPrecision: end?.precision,
    utcOffset,
    untilOffset,
  };
}

/** One statement for each source. */
function statementsOf(change: Change, fact: NewFact, index: number, cite: Cite): Statement[] {
  const said = fact.saidAt ? parseTime(fact.saidAt) : { at: change.at, utcOffset: 0 };
  const dates = datesOf(fact, said);
  if (dates.validAt && dates.validUntil && dates.validUntil < dates.validAt) {
    const issues = [{ path: ["facts", index, "validUntil"], message: "Must not be before validAt." }];
    throw new SodaError("invalid", `The fact at index ${index} ends before it begins. Check its dates.`, { issues });
  }
  // An app that logs "ordered a pizza" on two days means two events, and one that ends a plan need not give its day.
  const date = fact.validAt ?? (fact.kind === "event" ? formatDay(said.at, said.utcOffset) : undefined);
  const kind = fact.kind === "plan" && !fact.validAt && fact.validUntil ? undefined : fact.kind;
  const statement: Omit<Statement, "source"> = {
    subject: { name: fact.subject, type: fact.subjectType, aliases: fact.subjectAliases },
    predicate: fact.predicate,
    object: { name: fact.object, type: fact.objectType, aliases: fact.objectAliases },
    scope: fact.scope ?? ROOT_SCOPE,
    occasion: occasionOf(kind, date, fact.exclusive === true),
    kind,
    text: fact.text,
    confidence: fact.confidence,
    saidAt: said.at,
    ...dates,
    exclusive: fact.exclusive,
    sensitive: fact.sensitive,
    inProfile: fact.inProfile,
    metadata: fact.metadata,
    ends: fact.ends ?? false,
    pinned: fact.pinned,
    // What is said now is said in the order in which it was sent, however coarse the clock.
    order: fact.saidAt ? undefined : { sequence: change.version, position: index },
  };
  const sources = (fact.sources ?? []).map(({ messageId }) => cite(messageId, fact));
  return (sources.length > 0 ? sources : [null]).map((source) => ({ ...statement, source }));
}
