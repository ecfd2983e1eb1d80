import { SENSITIVE, TRAIT, traitsOf } from "@/memory/core/text/traits/traits";
import { compareNotes, type IndexedNote, type IndexedNotePassage, type NoteVersion } from "@/memory/index/note-store";
import { bestFirst, candidateOf, raiseTo, type Stage } from "../ranking/candidate";
import { S } from "../ranking/signals";
import { leadingPassages, pinnedNotes, placeIn, versionInView, visibleNotes } from "../view/visible-notes";
import { Matches } from "./matches";
import { isNote, type NoteCandidate, NoteSection } from "./note-section";
import { coverageOf, setOwnSignals } from "./own-signals";
import { admit, recentCount, type Search, type Source } from "./source";

/** A note's passage is as long as several quotes, so this share of the depth already gives matches to spare. */
const DEPTH_SHARE = 0.4;
/** How many of the best matches make candidates of the passages beside them. */
const SEEDS = 5;
/** The most of the block that pinned notes take whatever the query. Their later passages must match. */
const PINNED_SHARE = 0.5;
/** With no query, a note is represented by this many passages, from its start. */
const LEADING_PASSAGES = 3;
/** How many of the newest notes are looked through for remarks. */
const MAX_SCANNED = 200;
/** How far below the best passage's log-odds the ones beside it may be. */
const BESIDE_BEST = -4;
/** A passage of up to this many tokens may be only the value of what its heading or title names. */
const BARE_VALUE_TOKENS = 40;

/** What the app or an agent wrote down on purpose. */
export const notes: Source = {
  kind: "note",
  isShared: true,
  limit: () => Infinity,
  find: findNotes,
  newest(search) {
    const { index, filter } = search.view;
    const found = new Map(pinnedPassages(search).map((pinned) => [pinned.passage, pinned]));
    for (const visible of visibleNotes(index.notes.timeline.newestFirst(), filter)) {
      if (found.size >= search.depth) break;
      for (const passage of leadingPassages(visible, LEADING_PASSAGES)) {
        if (!found.has(passage)) found.set(passage, { ...noteOf(search, passage, visible.version), reason: "newest" });
      }
    }
    return [...found.values()];
  },
  section: (block) => new NoteSection(block),
};

const passageTraits = new WeakMap<IndexedNotePassage, number>();

/** Under "Netflix password", a few words are that password, though they do not say so. */
function secretByName({ title, heading, text, tokens }: IndexedNotePassage): number {
  return tokens <= BARE_VALUE_TOKENS ? traitsOf(`${heading || title}: ${text}`) & TRAIT.secret : 0;
}

function traitsOfNotePassage(passage: IndexedNotePassage): number {
  const traits = passageTraits.get(passage) ?? traitsOf(passage.text) | secretByName(passage);
  passageTraits.set(passage, traits);
  return traits;
}

/** A short note in the user's own dataset may well be about them. A longer or a shared one is a document. */
function isRemark({ view }: Search, version: NoteVersion): boolean {
  return view.filter.shared === null && version.passages.length === 1;
}

/** A policy's prices and a leaflet's illnesses are nobody's private matter, but a password in one is still a secret. */
export function sensitiveTopicsOfNote({ traits, passage }: NoteCandidate): number {
  return (traits & SENSITIVE) | (traitsOfNotePassage(passage) & TRAIT.secret);
}

function noteOf(search: Search, passage: IndexedNotePassage, version: NoteVersion): NoteCandidate {
  const { id, text, tokens, note } = passage;
  const traits = isRemark(search, version) ? traitsOfNotePassage(passage) & ~TRAIT.statesNothing : 0;
  // Nobody said it, so nothing that is said later counts as its update.
  const description = { kind: "note" as const, id, text, tokens, speaker: id, saidAt: version.recordedAt, traits };
  const place = placeIn(version, passage) ?? 0;
  const { shared } = search.view.filter;
  return Object.assign(candidateOf(description, search.query), { passage, version, key: note.key, place, shared });
}

function pinnedPassages(search: Search): NoteCandidate[] {
  const pinned = pinnedNotes(search.view).flatMap((visible) =>
    leadingPassages(visible, search.depth).map((passage, place) => ({ passage, place, version: visible.version })),
  );
  let room = PINNED_SHARE * search.budget;
  // Every note's start comes before any note's later passages.
  return pinned
    .sort((a, b) => a.place - b.place)
    .filter(({ passage }) => {
      room -= passage.tokens;
      return room >= 0;
    })
    .map(({ passage, version }) => ({ ...noteOf(search, passage, version), reason: "pinned" }));
}

/** "What do you know about me?" shares no word with its answer. */
function recentRemarks(search: Search): IndexedNotePassage[] {
  const { view, query } = search;
  const remarks: IndexedNotePassage[] = [];
  // A search through Mem0's API has no profile, so there remarks must also answer what users ask about themselves.
  const isAsked = query.asks.overview || (view.filter.admits !== undefined && query.asks.personal);
  let scans = view.filter.shared === null && isAsked ? MAX_SCANNED : 0;
  for (const visible of visibleNotes(view.index.notes.timeline.newestFirst(), view.filter)) {
    if (scans-- === 0 || remarks.length >= recentCount(query)) break;
    if (isRemark(search, visible.version)) remarks.push(...leadingPassages(visible, 1));
  }
  return remarks;
}

function compareNotePassages(a: IndexedNotePassage, b: IndexedNotePassage): number {
  return compareNotes(a.note, b.note) || b.number - a.number;
}

/** A passage is scored as a message would be, with its note for the thread and its section for the turns around it. */
function findNotes(search: Search): NoteCandidate[] {
  const { view, query } = search;
  const { current, past } = view.index.notes;
  if (current.size + past.size === 0) return [];
  const pinned = pinnedPassages(search);
  if (query.isPleasantry) return pinned;

  const versions = new Map<IndexedNote, ReturnType<typeof versionInView>>();
  function allows(passage: IndexedNotePassage): boolean {
    const version = versions.get(passage.note) ?? versionInView(passage.note, view.filter);
    versions.set(passage.note, version);
    if (typeof version === "string") return admit(search, "note", passage.note.id, version);
    return placeIn(version, passage) !== undefined;
  }
  const ofCurrent = new Matches(current, query);
  const ofPast = view.filter.asOf < Infinity || view.filter.validAt ? new Matches(past, query) : null;
  const matchesOf = ({ id }: IndexedNotePassage): typeof ofCurrent => (ofPast && past.get(id) ? ofPast : ofCurrent);
  const strengthOf = (passage?: IndexedNotePassage): number => (passage ? matchesOf(passage).of(passage).strength : 0);
  const wanted = { depth: Math.ceil(search.depth * DEPTH_SHARE), allows, compare: compareNotePassages };
  const best = [...ofCurrent.best(wanted), ...(ofPast?.best(wanted) ?? [])];
  best.sort((a, b) => strengthOf(b) - strengthOf(a));

  const found = new Map(pinned.map((candidate) => [candidate.passage, candidate]));
  function add(passage: IndexedNotePassage): NoteCandidate {
    const candidate =
      found.get(passage) ?? noteOf(search, passage, versionInView(passage.note, view.filter) as NoteVersion);
    found.set(passage, candidate);
    return candidate;
  }
  for (const seed of best.map(add).slice(0, SEEDS)) {
    for (const passage of [beside(seed, -1), beside(seed, 1)]) if (passage) add(passage);
  }
  for (const passage of recentRemarks(search)) add(passage).isRecent = true;

  const ofNotes = new Map<IndexedNote, { best: number; cubes: number }>();
  for (const passage of best) {
    const { best = strengthOf(passage), cubes = 0 } = ofNotes.get(passage.note) ?? {};
    ofNotes.set(passage.note, { best, cubes: cubes + strengthOf(passage) ** 3 });
  }
  for (const candidate of found.values()) {
    const { passage, signals, version } = candidate;
    const matches = matchesOf(passage);
    const match = matches.of(passage);
    const [before, after] = [beside(candidate, -1), beside(candidate, 1)];
    const around = [before, after].reduce((mask, each) => mask | (each ? matchesOf(each).of(each).termMask : 0), 0);
    const whole = ofNotes.get(passage.note) ?? { best: 0, cubes: 0 };
    setOwnSignals(candidate, passage, match);
    // A document's "I", its questions and its "no longer" say nothing of how much it matters.
    signals[S.firstPerson] = signals[S.bestOfMessage] = 1;
    signals[S.question] = signals[S.change] = 0;
    signals[S.exchangeCoverage] = coverageOf(query, match.termMask | around);
    signals[S.bestOfThread] = +(match.strength > 0 && match.strength >= whole.best);
    signals[S.message] = match.strength;
    signals[S.previous] = strengthOf(before);
    signals[S.next] = strengthOf(after);
    signals[S.thread] = Math.cbrt(whole.cubes);
    signals[S.shortThread] = Math.cbrt(whole.cubes) * Math.min(1, LEADING_PASSAGES / version.passages.length);
    signals[S.likeBest] = 2 * matches.likeBest(passage);
  }
  return [...found.values()];
}

/** The passage before or after, if it stands under the same heading. */
function beside({ passage, version, place }: NoteCandidate, step: 1 | -1): IndexedNotePassage | undefined {
  const other = passage.note.passages.get(version.passages[place + step] ?? 0);
  return other?.heading === passage.heading ? other : undefined;
}

/** A rule's exception often follows it in other words, so a good match brings the passages on each side of it. */
export const addSurroundings: Stage = (candidates) => {
  const passages = candidates.filter(isNote);
  const [best] = passages.toSorted(bestFirst);
  if (!best) return candidates;
  const around = [beside(best, -1), beside(best, 1)];
  for (const other of passages)
    if (around.includes(other.passage)) raiseTo(other, "beside", best.logOdds + BESIDE_BEST);
  return candidates;
};
