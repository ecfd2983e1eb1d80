import { SodaError } from "@/contract/errors";
import type { AddedFacts, AddFactsInput, NewFact } from "@/contract/fact-writes";
import { ROOT_SCOPE } from "@/contract/scope";
import { parseEnd, parseTime } from "@/contract/time";
import { type Change, changeDataset } from "@/memory/core/change-dataset";
import type { Context } from "@/memory/core/context";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { type Cite, citeMessages } from "./cite-messages";
import { draftClaims } from "./claims/draft-claims";
import { commit } from "./commit";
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
  const facts = await loadFacts(change.tx, [...told, ...committed.superseded], change.at);
  const displaced = [...committed.superseded].flatMap((id) => facts.get(id) ?? []);
  return {
    facts: statements.flatMap(([first]) => facts.get((first && committed.factIds.get(first)) ?? "") ?? []),
    superseded: displaced.filter(({ supersededBy }) => supersededBy !== null && told.has(supersededBy)),
  };
}

/** One statement for each source. */
function statementsOf(change: Change, fact: NewFact, index: number, cite: Cite): Statement[] {
  const said = fact.saidAt ? parseTime(fact.saidAt) : null;
  const from = fact.validAt ? parseTime(fact.validAt, said?.utcOffset) : null;
  const until = fact.validUntil ? parseEnd(fact.validUntil, fact.validAt, (from ?? said)?.utcOffset) : null;
  if (from && until && until.at < from.at) {
    const issues = [{ path: ["facts", index, "validUntil"], message: "Must not be before validAt." }];
    throw new SodaError("invalid", `The fact at index ${index} ends before it begins. Check its dates.`, { issues });
  }
  const statement: Omit<Statement, "source"> = {
    subject: { name: fact.subject, type: fact.subjectType },
    predicate: fact.predicate,
    object: { name: fact.object, type: fact.objectType },
    scope: fact.scope ?? ROOT_SCOPE,
    confidence: fact.confidence,
    saidAt: said?.at ?? change.at,
    utcOffset: (from ?? said ?? until)?.utcOffset ?? 0,
    validAt: from?.at ?? null,
    validUntil: until?.at ?? null,
    exclusive: fact.exclusive ?? false,
    ends: fact.ends ?? false,
    pinned: fact.pinned,
    // What is said now is said in the order in which it was sent, however coarse the clock.
    order: said ? undefined : { sequence: change.version, position: index },
  };
  const sources = (fact.sources ?? []).map(({ messageId }) => cite(messageId, fact));
  return (sources.length > 0 ? sources : [null]).map((source) => ({ ...statement, source }));
}
