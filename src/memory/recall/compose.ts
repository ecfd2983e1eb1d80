import type { Outcome, RecallInput } from "@/contract/recall";
import { defaultSettings, type Settings } from "@/contract/settings/settings";
import type { RankingModel } from "@/memory/core/ranking-model";
import { CUES } from "@/memory/core/text/cues";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import { Block, type Profile } from "./block/block";
import { pack } from "./block/pack";
import { readProfile } from "./profile/read-profile";
import { type Query, type Reading, readQuery } from "./query/read-query";
import type { Candidate, Ranking, Stage } from "./ranking/candidate";
import { FITTED_MODEL } from "./ranking/model";
import { facts } from "./sources/facts";
import { addSurroundings, notes } from "./sources/notes";
import { quotes } from "./sources/quotes";
import type { Search, Source } from "./sources/source";
import { linkQuestions, linkUpdates } from "./stages/companions";
import { discountSmallTalk, dropDuplicates, guardSensitive } from "./stages/discount";
import { weighEarlierTurns } from "./stages/earlier-turns";
import { guessNamed, guessNearestFacts, guessNewest, guessPromised } from "./stages/guess";
import { linkFacts } from "./stages/link-facts";
import { dropRepeats, findNamedItems } from "./stages/replies";
import { score } from "./stages/score";
import type { Stopwatch } from "./stopwatch";
import type { RecallFilter } from "./view/recall-filter";
import { View } from "./view/view";

// query -> sources find candidates -> stages score them -> pack -> render

/** In the order in which they search. The block shows them in the opposite order. */
const SOURCES: Source[] = [notes, quotes, facts];

const STAGES: Stage[] = [
  score,
  weighEarlierTurns,
  findNamedItems,
  discountSmallTalk,
  dropRepeats,
  dropDuplicates,
  linkFacts,
  addSurroundings,
  guessNewest,
  guessNamed,
  guessNearestFacts,
  guessPromised,
  guardSensitive,
  linkQuestions,
  linkUpdates,
];

/** The matches of each kind that ranking starts from, unless the block has room for more. */
const MIN_DEPTH = 100;
/** Nearly every line is longer, so searching one match for each of these leaves matches to spare. */
const TOKENS_PER_MATCH = 10;
/** A long line, with its date and its entities. */
const LONG_LINE_TOKENS = 60;

export interface Request {
  /** The last message, and then the same with the turns before it. None if there is no query. */
  readings: Reading[];
  options: Pick<RecallInput, "limit" | "maxTokens" | "minScore" | "include">;
  filter: RecallFilter;
  settings: Settings;
  /** A cap from outside the request, which leaves the counts in force. */
  tokenCap?: number;
  model?: RankingModel;
}

/** All that a recall takes from a dataset's index. */
export interface Found {
  /** The last message by itself. */
  query: Query;
  profile: Profile;
  candidates: Candidate[];
  newest: Candidate[];
  hidden: Search["hidden"];
}

export interface Composition extends Found {
  ranking: Ranking;
  block: Block;
  /** What became of each candidate that was offered room, in that order. */
  outcomes: Map<Candidate, Outcome>;
}

/** The default budget gives way to counts that ask for more than it can hold. */
export function blockBudget({ options, settings: { semantic }, tokenCap = Infinity }: Request): number {
  if (!semantic.enabled) return 0;
  const isDefault = semantic.tokensInContext === defaultSettings.semantic.tokensInContext;
  const counts = SOURCES.map((source) => source.limit(options, semantic)).filter(Number.isFinite);
  const counted = isDefault ? LONG_LINE_TOKENS * counts.reduce((sum, count) => sum + count, 0) : 0;
  return Math.min(tokenCap, options.maxTokens ?? Math.max(semantic.tokensInContext, counted));
}

export function depthOf(budget: number): number {
  return Math.max(MIN_DEPTH, Math.ceil(budget / TOKENS_PER_MATCH));
}

export function minScoreOf({ options, settings }: Request): number {
  return options.minScore ?? settings.semantic.minScore;
}

/** The only step that reads the index. It is synchronous, so the index cannot change under it. */
export function findCandidates(index: DatasetIndex, request: Request): Found {
  const { readings, options, filter } = request;
  const settings = request.settings.semantic;
  const [alone = { text: "", vector: null }, ...longer] = readings;
  const query = readQuery(index, alone, filter);
  const former = CUES.asksFormer.test(alone.text) ? [{ from: -Infinity, until: filter.now }] : [];
  const view = new View(index, filter, [...query.periods, ...former]);
  const budget = blockBudget(request);
  const hidden = options.include?.includes("trace") ? new Map() : null;
  const search = {
    view,
    query,
    settings,
    hidden,
    budget,
    depth: depthOf(budget),
  };
  // A shared dataset gives only matches: its profile and its newest items are not this user's.
  const isOwn = filter.shared === null;
  const sources = SOURCES.filter((each) => budget > 0 && each.limit(options, settings) > 0 && (isOwn || each.isShared));
  const profile = readProfile(view, settings, isOwn && !filter.admits ? budget : 0);
  // With no floor, anything is good enough for the room that matches leave.
  const wantsNewest = isOwn && (readings.length === 0 || minScoreOf(request) === 0);
  const newest = wantsNewest ? sources.toReversed().flatMap((source) => source.newest(search)) : [];
  const queries =
    readings.length === 0 ? [] : [query, ...longer.map((reading) => readQuery(index, reading, filter, query))];
  const candidates = queries.flatMap((each) =>
    sources.reduce<Candidate[]>((found, source) => found.concat(source.find({ ...search, query: each }, found)), []),
  );
  return { query, profile, hidden, candidates, newest };
}

/** Scores the candidates, which may be of several datasets, and fills one block with the best. */
export async function compose(found: Found, request: Request, stopwatch: Stopwatch): Promise<Composition> {
  const { options, settings, filter, model = FITTED_MODEL } = request;
  const ranking = { model, minScore: minScoreOf(request), now: filter.now };
  let { candidates } = found;
  for (const stage of STAGES) candidates = await stage(candidates, ranking);
  const matched = new Set(found.newest.length > 0 ? candidates.map(({ id }) => id) : []);
  candidates = candidates.concat(found.newest.filter(({ id }) => !matched.has(id)));
  stopwatch.lap("rank");

  const block = new Block(found.profile, blockBudget(request));
  for (const source of SOURCES.toReversed()) {
    block.sections.set(source.kind, source.section(block, source.limit(options, settings.semantic)));
  }
  const outcomes = pack(block, candidates, ranking.minScore);
  stopwatch.lap("pack");
  return { ...found, candidates, ranking, block, outcomes };
}
