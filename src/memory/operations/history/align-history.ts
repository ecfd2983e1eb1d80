import { groupBy } from "@/contract/group-by";
import type { HistoryOptions } from "@/contract/history";

/**
 * Edits and regenerated replies make a thread a tree, and an app's history is a path in it, or the last part of one.
 *
 *     1 Hi ── 2 Hello ─┬─ 3 I keep bees ── 4 Nice      (left earlier)
 *                      └─ 5 I row ── 6 Where?          (the conversation)
 *
 * The history "Hello, I keep bees, Nice, How many hives?" matches 2, 3 and 4. So its path is 1, 2, 3, 4, its last
 * message is new, 3 and 4 return to the conversation, and 5 and 6 leave it.
 */

/** A message of the app's history. System messages are not among them. */
export interface Sent {
  contentHash: string;
  id: string | null;
  isHuman: boolean;
  /** Whether the thread had such a message and it was deleted, or it replies to one. It need match nothing. */
  maybeDeleted?: boolean;
}

/** A message of the thread, on any branch. */
export interface Stored extends Sent {
  sequence: number;
  /** The sequence number of the message before it on its branch, or `ROOT`. */
  parent: number;
  /** How many messages were deleted or expired just before it. The app may still have those. */
  holes: number;
  /** Whether it is in the conversation now. */
  isLive: boolean;
}

export const ROOT = 0;

export interface Alignment {
  /** The first message of the history that the thread lacks. */
  newFrom: number;
  /** The thread's message that those follow, or `ROOT`. Null if the history has no place, and is simply appended. */
  after: number | null;
}

/** A stretch in which the history and a branch agree. */
interface Run {
  /** The first message of the history after it. */
  sentEnd: number;
  matched: Stored[];
  /** Whether it starts with a first message, and whether it ends with the conversation's last. */
  opens: boolean;
  closes: boolean;
}

export const NO_PLACE: Alignment = { newFrom: 0, after: null };

function preference({ matched, opens, closes }: Run): number {
  if (matched.length === 1 && closes) return 4;
  return (opens ? 2 : Number(closes)) + (matched.at(-1)?.isLive ? 0.5 : 0);
}

function placeOf({ sentEnd, matched }: Run): Alignment {
  return { newFrom: sentEnd, after: matched.at(-1)?.sequence ?? ROOT };
}

/**
 * Finds the history's place in the thread. If it could equally be new messages, they are appended: storing a message
 * twice does less harm than losing one.
 */
export function alignHistory(sent: Sent[], stored: Stored[], options: HistoryOptions): Alignment {
  const [first] = sent;
  if (!first || stored.length === 0) return NO_PLACE;
  const live = stored.filter(({ isLive }) => isLive);
  const preferred = stored.toSorted((a, b) => Number(b.isLive) - Number(a.isLive) || b.sequence - a.sequence);
  const children = groupBy(preferred, ({ parent }) => parent);
  const byHash = groupBy(preferred, ({ contentHash }) => contentHash);

  /** The first of some siblings that the history has at an index, or just after messages that are gone. */
  function nextMatch(siblings: Stored[], from: number): { message: Stored; index: number } | null {
    for (let index = from, unexplained = 0; index < sent.length; index++) {
      const inReach = siblings.filter(({ holes }) => holes >= unexplained);
      if (inReach.length === 0) break;
      const message = inReach.find(({ contentHash }) => contentHash === sent[index]?.contentHash);
      if (message) return { message, index };
      if (!sent[index]?.maybeDeleted) unexplained++;
    }
    return null;
  }

  function runFrom(siblings: Stored[] = [], from = 0): Run {
    const matched: Stored[] = [];
    let sentEnd = from;
    for (let next = nextMatch(siblings, from); next; ) {
      matched.push(next.message);
      sentEnd = next.index + 1;
      next = nextMatch(children.get(next.message.sequence) ?? [], sentEnd);
    }
    const closes = matched.length > 0 && matched.at(-1) === live.at(-1);
    return { sentEnd, matched, opens: matched[0]?.parent === ROOT, closes };
  }

  /**
   * The longest run that starts at this message of the history. A single match in mid-thread, such as a second "yes",
   * is no run.
   */
  function bestRunAt(index: number, ...others: Run[]): Run | undefined {
    const starts = byHash.get(sent[index]?.contentHash ?? "") ?? [];
    return [...others, ...starts.map((start) => runFrom([start], index))]
      .filter(({ matched, opens, closes }) => matched.length > 1 || opens || closes)
      .sort((a, b) => b.matched.length - a.matched.length || preference(b) - preference(a))[0];
  }

  const opening = runFrom(children.get(ROOT));
  if (options.history === "whole") return placeOf(opening);

  // The app's own id places a history beyond doubt, even where its first message was edited.
  // Deleted messages ahead of it are passed over, since the thread cannot have those.
  const byId = groupBy(preferred, ({ id }) => id);
  for (const [index, { id, maybeDeleted }] of sent.entries()) {
    const sameId = (id !== null && byId.get(id)) || [];
    if (sameId[0]) {
      const run = runFrom(sameId, index);
      return run.matched.length > 0 ? placeOf(run) : { newFrom: index, after: sameId[0].parent };
    }
    if (!maybeDeleted) break;
  }

  const run = bestRunAt(0, opening);
  if (run) {
    const wentOn = live.filter(({ isHuman }) => isHuman).length > 1;
    const greetsAgain = sent.length === 1 && options.regenerate && !run.closes && run.matched[0]?.isLive && wentOn;
    return greetsAgain ? NO_PLACE : placeOf(run);
  }

  // The history starts with something that the thread lacks: an edit, the app's own summary, or messages from before.
  for (let index = 1; index < sent.length; index++) {
    const later = bestRunAt(index);
    if (!later || (later.matched.length === 1 && !later.closes)) continue;
    const startIsEdited = later.matched[0] === live[index] && live[0]?.holes === 0 && !first.maybeDeleted;
    if (startIsEdited) return { newFrom: 0, after: ROOT };
    if (later.matched.length > 1 || sent[index - 1]?.maybeDeleted) return placeOf(later);
  }
  return NO_PLACE;
}
