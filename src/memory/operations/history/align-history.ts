import type { HistoryOptions } from "@/contract/history";

/** A message of the app's history. System messages are not among them. */
export interface Sent {
  contentHash: string;
  id: string | null;
}

/** A message of the thread. */
export interface Stored extends Sent {
  sequence: number;
  isHuman: boolean;
  /** How many messages were deleted just before it. The app may still have those. */
  holes: number;
}

/** A long thread is not read whole: only its start, and its last messages. */
export interface Ends {
  head: Stored[];
  tail: Stored[];
}

export interface Alignment {
  /** The first message of the history that the thread lacks. It and all after it are appended. */
  newFrom: number;
  /** The thread's messages after this sequence number are retired. Null if none is. */
  retireAfter: number | null;
}

/** A stretch in which the history and the thread agree. */
interface Run {
  /** The first message of the history after it. */
  sentEnd: number;
  matched: Stored[];
  /** Whether it starts with the thread's first message, and whether it ends with its last. */
  opens: boolean;
  closes: boolean;
}

const ALL_NEW: Alignment = { newFrom: 0, retireAfter: null };

function runFrom(sent: Sent[], stored: Stored[], start: { sent: number; stored: number }, ends: Ends): Run {
  const matched: Stored[] = [];
  let sentEnd = start.sent;
  for (let next = stored[start.stored]; next; next = stored[start.stored + matched.length]) {
    const { contentHash, holes } = next;
    const skipped = sent
      .slice(sentEnd, sentEnd + holes + 1)
      .findIndex((message) => message.contentHash === contentHash);
    if (skipped < 0) break;
    sentEnd += skipped + 1;
    matched.push(next);
  }
  const opens = stored[start.stored]?.sequence === ends.head[0]?.sequence;
  return { sentEnd, matched, opens, closes: matched.at(-1) === ends.tail.at(-1) };
}

/** The runs that start at one message of the history and that can be trusted, best first. */
function runsAt(sent: Sent[], index: number, ends: Ends): Run[] {
  const { contentHash } = sent[index] ?? {};
  const opening = ends.head[0] === ends.tail[0] ? [] : [runFrom(sent, ends.head, { sent: index, stored: 0 }, ends)];
  const later = ends.tail.flatMap((message, stored) =>
    message.contentHash === contentHash ? [runFrom(sent, ends.tail, { sent: index, stored }, ends)] : [],
  );
  // One message alike in the middle of a thread is a second "yes", and no sign of a place.
  return [...opening, ...later.reverse()]
    .filter(({ matched, opens, closes }) => matched.length > 1 || (matched.length === 1 && (opens || closes)))
    .sort((a, b) => b.matched.length - a.matched.length || preference(b) - preference(a));
}

function preference({ matched, opens, closes }: Run): number {
  if (matched.length === 1 && closes) return 3;
  return opens ? 2 : Number(closes);
}

function after({ sentEnd, matched, closes }: Run, sent: Sent[], { regenerate }: HistoryOptions): Alignment {
  const differs = sentEnd < sent.length;
  const retires = !closes && (differs || regenerate);
  return { newFrom: sentEnd, retireAfter: retires ? (matched.at(-1)?.sequence ?? null) : null };
}

/** The app's own id places a history beyond doubt, even where its first message was edited. */
function alignById(sent: Sent[], ends: Ends, options: HistoryOptions): Alignment | null {
  for (const stored of [ends.tail, ends.head]) {
    const index = stored.findIndex(({ id }) => id !== null && id === sent[0]?.id);
    const first = stored[index];
    if (!first) continue;
    if (first.contentHash !== sent[0]?.contentHash) return { newFrom: 0, retireAfter: first.sequence - 1 };
    const run = runFrom(sent, stored, { sent: 0, stored: index }, ends);
    // The head was cut short here, which says nothing of what follows it.
    if (run.closes || run.matched.at(-1) !== stored.at(-1) || run.sentEnd === sent.length)
      return after(run, sent, options);
  }
  return null;
}

/** The history starts with something that the thread lacks: an edit, the app's own summary, or messages from before. */
function alignLater(sent: Sent[], ends: Ends, options: HistoryOptions): Alignment {
  for (let index = 1; index < sent.length; index++) {
    const [run] = runsAt(sent, index, ends).filter(({ matched, closes }) => matched.length > 1 || closes);
    if (!run) continue;
    const inPlace = run.matched[0]?.sequence === ends.head[index]?.sequence && ends.head[0]?.holes === 0;
    if (inPlace) return { newFrom: 0, retireAfter: 0 };
    if (run.matched.length > 1) return after(run, sent, options);
  }
  return ALL_NEW;
}

/**
 * Lines the app's history up with the thread by position, and says what changed. Where a history could as well be
 * new messages, it is taken for that: a repeat is a smaller harm than a lost conversation.
 */
export function alignHistory(sent: Sent[], ends: Ends, options: HistoryOptions): Alignment {
  if (sent.length === 0 || ends.head.length === 0) return ALL_NEW;
  const opening = runFrom(sent, ends.head, { sent: 0, stored: 0 }, ends);
  if (options.history === "whole") {
    return opening.matched.length > 0 ? after(opening, sent, options) : { newFrom: 0, retireAfter: 0 };
  }
  const placed = alignById(sent, ends, options);
  if (placed) return placed;
  const [run] = runsAt(sent, 0, ends);
  if (!run) return alignLater(sent, ends, options);
  const conversationWentOn = ends.tail.some(
    ({ isHuman, sequence }) => isHuman && sequence > (ends.head[0]?.sequence ?? 0),
  );
  const greetsAgain = sent.length === 1 && options.regenerate && !run.closes && conversationWentOn;
  return greetsAgain ? ALL_NEW : after(run, sent, options);
}
