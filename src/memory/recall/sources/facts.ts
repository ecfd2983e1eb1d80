import { keywordsOf, termOf } from "@/memory/core/text/keywords";
import { topicWordsOf } from "@/memory/core/text/languages";
import { SENSITIVE, sensitiveTraitsOfFact, traitsOf } from "@/memory/core/text/traits/traits";
import { factText } from "@/memory/facts/claims/wording";
import { compareFacts } from "@/memory/index/fact-store";
import type { IndexedEntity, IndexedFact } from "@/memory/index/items";
import { shortlistSize } from "@/memory/index/vector-index";
import { type Candidate, candidateOf } from "../ranking/candidate";
import { S } from "../ranking/signals";
import { isWritten } from "../view/visibility";
import { type FactCandidate, FactSection, isUpcoming } from "./fact-section";
import { Matches } from "./matches";
import { setNamedSignals, setOwnSignals } from "./own-signals";
import { isQuote } from "./quote-section";
import { admit, isInPeriod, recentCount, type Search, type Source } from "./source";

/** About what a fact's line costs, with its dates. */
const LINE_TOKENS = 25;
/** How many facts are looked through for plans, from the newest. */
const MAX_READ = 600;

/** What is believed about the user, with its dates. */
export const facts: Source = {
  kind: "fact",
  isShared: true,
  limit: ({ limit, maxTokens }, { factsInContext }) => limit ?? (maxTokens === undefined ? factsInContext : Infinity),
  find: findFacts,
  newest(search) {
    const pinned = new Set(pinnedFacts(search));
    return [...new Set([...pinned, ...newestFacts(search, pinned.size + 2 * search.depth)])].map((fact) =>
      Object.assign(factOf(search, fact), { reason: pinned.has(fact) ? "pinned" : "newest" }),
    );
  },
  section: (block, limit) => new FactSection(block, limit),
};

const factTraits = new WeakMap<IndexedFact, number>();

/** An app's word on what is sensitive is final. A model's can only add to what the words show. */
function withSensitivity({ sensitive, tellings }: IndexedFact, traits: number): number {
  if (sensitive) return traits & SENSITIVE ? traits : traits | SENSITIVE;
  return sensitive === false && tellings.every(({ episodeId }) => episodeId === null) ? traits & ~SENSITIVE : traits;
}

/** A shared dataset's "user" is not this user, so the dataset's name takes the place of that word. */
function asShared(fact: IndexedFact, dataset: string): IndexedFact {
  const named = (name: string): string => (name.toLowerCase() === "user" ? dataset : name);
  const [subject, object] = [named(fact.subject), named(fact.object)];
  const isRenamed = subject !== fact.subject || object !== fact.object;
  const tellings = fact.tellings
    .filter(isWritten)
    .map((told) => ({ ...told, text: isRenamed || /\buser\b/i.test(told.text ?? "") ? null : told.text }));
  return { ...fact, subject, object, tellings, text: tellings.at(-1)?.text ?? null };
}

function factOf({ view, query }: Search, stored: IndexedFact): FactCandidate {
  const fact = view.filter.shared === null ? stored : asShared(stored, view.filter.shared);
  const text = factText(fact);
  // The traits are told from how a user would put it.
  const traits =
    factTraits.get(stored) ??
    withSensitivity(fact, traitsOf(`${text}\n${fact.tellings.at(-1)?.quote ?? ""}`) | sensitiveTraitsOfFact(text));
  factTraits.set(stored, traits);
  const { id, subject: speaker, saidAt } = fact;
  return Object.assign(candidateOf({ kind: "fact", id, text, tokens: LINE_TOKENS, speaker, saidAt, traits }, query), {
    fact,
    visibility: view.visibility(stored),
    filter: view.filter,
    entities: [...new Set([fact.subjectEntityId, fact.objectEntityId])].flatMap(
      (each) => view.index.entities.get(each) ?? [],
    ),
    isAnchored: false,
  });
}

function newestFacts({ view }: Search, count: number): IndexedFact[] {
  const newest: IndexedFact[] = [];
  if (view.filter.shared !== null) return newest;
  for (const fact of view.index.facts.timeline.newestFirst()) {
    if (newest.length === count) break;
    if (view.visibility(fact).hiddenReason === null) newest.push(fact);
  }
  return newest;
}

function pinnedFacts({ view }: Search): IndexedFact[] {
  if (view.filter.shared !== null) return [];
  return [...view.index.facts.pinned].filter((fact) => {
    const { hiddenReason, outdated } = view.visibility(fact);
    return hiddenReason === null && !outdated;
  });
}

/** Whether a fact is worth finding: it is visible, or it was superseded and so leads to its successor. */
function leadsAnywhere(search: Search, fact: IndexedFact): boolean {
  const { hiddenReason, successors } = search.view.visibility(fact);
  return admit(search, "fact", fact.id, hiddenReason) || successors.length > 0;
}

/** The facts that match, that rest on a quote that was found, that are pinned, or that superseded any of those. */
function findFacts(search: Search, found: Candidate[]): FactCandidate[] {
  const { view, query, depth } = search;
  const { all } = view.index.facts;
  if (all.size === 0) return [];
  if (query.isPleasantry)
    return pinnedFacts(search).map((fact) => Object.assign(factOf(search, fact), { reason: "pinned" }));
  const allows = (fact: IndexedFact): boolean => leadsAnywhere(search, fact);
  const matches = new Matches(all, query);
  const cited = found.filter(isQuote).flatMap(({ citations }) => citations.map(({ fact }) => fact));
  const anchored = new Set(anchoredFacts(search));
  const pinned = new Set(pinnedFacts(search));
  const newest = new Set(newestFacts(search, recentCount(query)));
  const upcoming = newestFacts(search, query.asks.upcoming ? MAX_READ : 0).filter((fact) =>
    isUpcoming(view.visibility(fact), view.filter),
  );
  const best = matches.best({ depth, allows, compare: compareFacts });
  const alike = best[0] && !query.vector ? [...view.index.facts.byTopic.get(best[0].topic)].slice(0, depth) : [];
  const chosen = new Set([
    ...best,
    ...alike.filter(allows),
    ...cited.filter(allows),
    ...anchored,
    ...pinned,
    ...newest,
    ...upcoming,
  ]);
  for (const fact of chosen) {
    for (const id of view.visibility(fact).successors) {
      const successor = all.get(id);
      if (successor && allows(successor)) chosen.add(successor);
    }
  }
  return [...chosen].map((fact) => {
    const candidate = factOf(search, fact);
    const match = matches.of(fact);
    setOwnSignals(candidate, fact, match);
    const began = candidate.visibility.spans.some((span) => isInPeriod(query, span.validAt));
    setNamedSignals(candidate, began || isInPeriod(query, fact.saidAt));
    // A fact is scored as the same words would be, if the user had said them in a thread of their own.
    const { signals } = candidate;
    signals[S.firstPerson] = signals[S.bestOfMessage] = 1;
    signals[S.bestOfThread] = +(match.strength > 0);
    signals[S.statesNothing] = 0;
    signals[S.message] = signals[S.thread] = signals[S.shortThread] = match.strength;
    signals[S.likeBest] = 2 * matches.likeBest(fact);
    candidate.isAnchored = anchored.has(fact);
    candidate.isRecent = newest.has(fact);
    if (pinned.has(fact)) candidate.reason = "pinned";
    return candidate;
  });
}

/** The entities that the query calls by another of their names, in full: "a new laptop" does not name New York. */
function aliasedEntities({ view, query }: Search): IndexedEntity[] {
  const { keywords, items } = view.index.entities;
  const near = Array.from(keywords.search(query.terms).docIds, (docId) => items[docId] ?? []).flat();
  const asked = new Set(near.length > 0 ? keywordsOf(query.text) : []);
  return near.filter(({ name }) => topicWordsOf(name).every(({ word }) => asked.has(termOf(word))));
}

/** The entities whose vectors are near enough to the query's, nearest first. */
function nearEntities({ view, query, settings }: Search): IndexedEntity[] {
  const { vectors, items } = view.index.entities;
  const probe = query.vector?.probe;
  if (!probe || !vectors) return [];
  return vectors
    .near(probe)(shortlistSize(vectors.size), () => true)
    .map((docId) => ({ entity: items[docId] as IndexedEntity, cosine: vectors.cosine(probe, docId) }))
    .filter(({ cosine }) => cosine >= settings.anchorVectorMin)
    .sort((a, b) => b.cosine - a.cosine || (a.entity.id < b.entity.id ? -1 : 1))
    .map(({ entity }) => entity);
}

/** The newest facts about the nearest entities that have any in view. */
function anchoredFacts(search: Search): IndexedFact[] {
  const anchored: IndexedFact[][] = [];
  for (const { id, mergedInto } of [...aliasedEntities(search), ...nearEntities(search)]) {
    const about: IndexedFact[] = [];
    for (const fact of [...search.view.index.facts.byEntity.get(mergedInto ?? id)].sort(compareFacts).reverse()) {
      if (leadsAnywhere(search, fact) && about.push(fact) === search.depth) break;
    }
    if (about.length > 0 && anchored.push(about) === search.settings.anchorVectorTopK) break;
  }
  return anchored.flat();
}
