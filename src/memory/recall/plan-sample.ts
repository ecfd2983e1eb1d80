import { DAY_MS } from "@/contract/time";
import type { Queryable } from "@/db/database";
import { TRAIT } from "@/memory/core/text/traits/traits";
import { DatasetIndex } from "@/memory/index/dataset-index";
import { readNewest } from "@/memory/index/sample/read-sample";
import { MAX_SAMPLED_TERMS, type SampledTerm, type SampleRequest } from "@/memory/index/sample/sample-request";
import { blockBudget, depthOf, minScoreOf, type Request } from "./compose";
import { PROFILE_FACTS } from "./profile/fact-statements";
import { periodsIn, type Query, readQuery } from "./query/read-query";
import { GUESSABLE, recentCount, TOLD_WITHIN_MS } from "./sources/source";

/** A larger block draws on so much of a dataset that its index is worth waiting for. */
const MAX_BUDGET = 4000;
/** The share of a search's depth that is read of each kind. What ranks lower hardly ever reaches the block. */
const DEPTH_SHARE = { said: 1, replies: 0.2, facts: 0.5, notes: 0.4 };
/** Only some of the newest messages are about the user, so this many are read for each that is wanted. */
const READ_PER_RECENT = 3;
const RECENT_REPLIES = 12;

/** Postgres narrows a sample only by scope, `asOf` and the prompt. Any other filter might leave nothing of it. */
export function canSample(request: Request): boolean {
  const { tags, since, until, validAt, where, admits } = request.filter;
  const isNarrowed = tags.length > 0 || since > -Infinity || until < Infinity || validAt || where || admits;
  return !isNarrowed && !request.options.include?.includes("episodes") && blockBudget(request) <= MAX_BUDGET;
}

/** The last message's first, and of each reading the rarest first. */
function sampledTerms(queries: Query[]): SampledTerm[] {
  const terms = new Map<string, SampledTerm>();
  for (const [reading, query] of queries.entries()) {
    for (const { term, stem, word, atLarge } of query.terms.toSorted((a, b) => a.atLarge - b.atLarge)) {
      terms.set(term, { term, stem, word, atLarge, readings: (terms.get(term)?.readings ?? 0) | (1 << reading) });
    }
  }
  return [...terms.values()].slice(0, MAX_SAMPLED_TERMS);
}

/** What the sources will look for. It asks the database only if the query names a date. */
export async function planSample(db: Queryable, datasetId: string, request: Request): Promise<SampleRequest> {
  const known = new DatasetIndex(null);
  const { readings, filter, settings } = request;
  const [alone = { text: "", vector: null }, ...longer] = readings;
  const query = readQuery(known, alone, filter);
  const queries = [query, ...longer.map((reading) => readQuery(known, reading, filter, query))];
  const depth = depthOf(blockBudget(request));
  const share = (kind: keyof typeof DEPTH_SHARE): number =>
    Math.ceil((depth * DEPTH_SHARE[kind]) / queries.length ** 0.5);
  const isOwn = filter.shared === null;
  const fillsRoom = isOwn && (readings.length === 0 || minScoreOf(request) === 0);
  // With vectors, the newest are shown only to a request for an overview.
  const guessing = queries.filter(({ vector, asks }) => isOwn && (!vector || asks.overview));
  const recent = Math.max(0, ...guessing.map(recentCount));
  const newest = fillsRoom ? depth : 0;
  const wantsReplies = isOwn && queries.some(({ asks, place }) => asks.promise || place !== null);
  return {
    vectors: readings.map(({ vector }) => vector?.values ?? null),
    unrelated: readings.find(({ vector }) => vector)?.vector?.unrelated ?? 0,
    terms: sampledTerms(queries),
    words: [...new Set(queries.flatMap(({ words }) => words))],
    periods: query.periods.length > 0 ? periodsIn(query.text, filter, await readNewest(db, datasetId, filter.now)) : [],
    toldWithinMs: TOLD_WITHIN_MS,
    scopes: filter.scopes,
    asOf: filter.asOf,
    now: filter.now,
    tail: filter.tail,
    isShared: !isOwn,
    depth: {
      said: isOwn ? share("said") : 0,
      replies: isOwn ? share("replies") : 0,
      facts: share("facts"),
      notes: share("notes"),
    },
    newest: {
      said: newest || READ_PER_RECENT * recent,
      replies: wantsReplies || fillsRoom ? RECENT_REPLIES : 0,
      facts: newest || 2 * recent,
      notes: newest || (query.asks.overview ? 2 * recent : 0),
    },
    newestTraits: fillsRoom
      ? { some: 0, none: 0 }
      : { some: query.vector ? 0 : query.sensitiveTopics & GUESSABLE, none: TRAIT.statesNothing },
    asksForReply: queries.some(({ asks, place }) => asks.assistant || place !== null),
    asksForItem: query.place !== null,
    plansFrom: queries.some(({ asks }) => asks.upcoming) ? filter.now - DAY_MS : Infinity,
    entityCosine: settings.semantic.anchorVectorMin,
    profileFacts: PROFILE_FACTS,
  };
}
