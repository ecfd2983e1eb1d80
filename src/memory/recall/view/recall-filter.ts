import type { RecallInput } from "@/contract/recall";
import { ROOT_SCOPE, visibleScopes } from "@/contract/scope";
import type { Settings } from "@/contract/settings/settings";
import { lenientWhereMatcher, type Metadata, whereMatcher } from "@/contract/where";
import { momentOf, type ScopedView } from "@/memory/facts/visibility";
import type { IndexedEpisode, IndexedFact, IndexedMessage } from "@/memory/index/items";
import type { IndexedNote } from "@/memory/index/note-store";

/** The part of a thread that the app's prompt already holds. */
export interface Tail {
  threadId: string;
  fromSequence: number;
  /** Messages of a branch that the app left. */
  except: number[];
}

export type FilteredItem = IndexedFact | IndexedMessage | IndexedNote;

/** From where and when a request looks at a dataset. Times are in milliseconds. */
export interface RecallFilter extends ScopedView {
  history: boolean;
  tags: string[];
  since: number;
  until: number;
  tail: Tail | null;
  /** Tests an item's metadata, over that of the thread which it comes from. */
  where: ((threadId: string | null, own: Metadata) => boolean) | null;
  /** A filter on recipes' cuisine says nothing of the user's allergy, so the profile keeps what lacks its fields. */
  profileWhere: RecallFilter["where"];
  /** The dataset's name, if it is read as a shared one. */
  shared: string | null;
  /** Chooses among the items of every scope, in place of `scopes`. Such a request has no profile. */
  admits?(item: FilteredItem): boolean;
}

interface Surroundings extends Pick<RecallFilter, "admits"> {
  settings: Settings;
  now: Date;
  tail?: Tail | null;
  /** By thread id. Only `where` needs it. */
  threadMetadata?: Map<string | null, Metadata>;
}

export function recallFilterOf(
  input: Partial<RecallInput>,
  { settings, now, tail = null, threadMetadata, admits }: Surroundings,
): RecallFilter {
  function testOf(matcher: typeof whereMatcher): RecallFilter["where"] {
    const matches = input.where ? matcher(input.where) : null;
    return matches && ((threadId, own) => matches({ ...threadMetadata?.get(threadId), ...own }));
  }
  return {
    asOf: input.asOf ? Date.parse(input.asOf) : Infinity,
    now: input.asOf ? Date.parse(input.asOf) : now.getTime(),
    validAt: input.validAt ? momentOf(input.validAt) : null,
    history: input.include?.includes("history") ?? false,
    minConfidence: input.minConfidence ?? settings.semantic.retrievalMinConfidence,
    scopes: admits ? [] : visibleScopes(input.scope ?? ROOT_SCOPE),
    admits,
    tags: input.threadTags ?? [],
    since: input.since ? Date.parse(input.since) : -Infinity,
    until: input.until ? Date.parse(input.until) : Infinity,
    tail,
    where: testOf(whereMatcher),
    profileWhere: testOf(lenientWhereMatcher),
    shared: null,
  };
}

/** The same request, put to a shared dataset. What narrows the user's own conversations does not narrow that. */
export function sharedFilter(filter: RecallFilter, shared: string): RecallFilter {
  return { ...filter, tags: [], since: -Infinity, until: Infinity, tail: null, shared };
}

/** Why a request does not see something. */
export type HiddenReason =
  | "other_scope"
  | "learnt_later"
  | "filtered_out"
  | "not_valid_then"
  | "in_prompt"
  | "withdrawn"
  | "superseded"
  | "nearer_value"
  | "low_confidence";

/** Whether something said at this time, in a thread with these tags, passes the request's filters. */
export function passesFilters(
  filter: RecallFilter,
  saidAt: number,
  tags: string[] | null,
  threadId: string | null,
  metadata: Metadata = null,
): boolean {
  if (saidAt < filter.since || saidAt >= filter.until || filter.where?.(threadId, metadata) === false) return false;
  return filter.tags.length === 0 || filter.tags.every((tag) => tags?.includes(tag));
}

export function isInScope(filter: RecallFilter, item: FilteredItem, scope: string): boolean {
  return filter.admits ? filter.admits(item) : filter.scopes.includes(scope);
}

export function messageHiddenReason(filter: RecallFilter, message: IndexedMessage): HiddenReason | null {
  const { thread, saidAt } = message;
  if (!isInScope(filter, message, thread.scope)) return "other_scope";
  if (message.recordedAt > filter.asOf) return "learnt_later";
  if (!passesFilters(filter, saidAt, thread.tags, thread.id)) return "filtered_out";
  if (filter.validAt && saidAt > filter.validAt(message.utcOffset)) return "not_valid_then";
  const { tail } = filter;
  const isInTail = tail?.threadId === thread.id && message.sequence >= tail.fromSequence;
  return isInTail && !tail.except.includes(message.sequence) ? "in_prompt" : null;
}

export function seesEpisode(filter: RecallFilter, { row, tags }: IndexedEpisode): boolean {
  const startedAt = row.startedAt.getTime();
  // The episode passes if any moment of it does.
  const earliestInRange = Math.min(Math.max(startedAt, filter.since), row.endedAt.getTime());
  return (
    filter.scopes.includes(row.scope) &&
    Number(row.processingCompletedAt) <= filter.asOf &&
    passesFilters(filter, earliestInRange, tags, row.threadId) &&
    (!filter.validAt || startedAt <= filter.validAt(0))
  );
}

/** From `from` up to but not including `until`, in milliseconds. */
export interface Period {
  from: number;
  until: number;
}
