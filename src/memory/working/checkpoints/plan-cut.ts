import { checkpointBudget, type Trigger } from "../prompt/budget";
import { type Group, groupsOf } from "../prompt/lay-out";
import { squeezeUpTo, tokensOf, type Window } from "../prompt/window";
import { headingTokens } from "./checkpoint-text";

/** Why a checkpoint is wanted: a trigger, or a call of compact(). */
export type Reason = Trigger | "asked";

/** Where a checkpoint ends. */
export interface Cut {
  toSequence: number;
  squeezedSequence: number;
  /** What the covered messages would cost. */
  sourceTokens: number;
  /** The room for the checkpoint. */
  tokens: number;
}

/** Whether the tail should reach back over one more group, given the groups that it has. */
function wantsGroup({ found, budget, system }: Window, reason: Reason, taken: Taken, group: Group): boolean {
  const settings = found.settings.compaction;
  if (group.isPending) return true;
  if (reason === "messages" && taken.groups > 0) {
    // A tail that began at the threshold would be compacted again with each message.
    if (2 * (taken.messages + group.bodies.length) > (found.thread.autoCompactThreshold ?? Infinity)) return false;
  }
  if (taken.groups < settings.compactionMinRecentGroups) return true;
  if (reason !== "tokens") return false;
  const head = tokensOf(system) + checkpointBudget(settings, budget, budget);
  const aim = Math.min(
    budget * settings.compressPercentage * settings.compactionRecentTailPercentage,
    budget * settings.compactionTargetPercentage - head,
  );
  return taken.tokens < aim && taken.tokens + group.tokens <= aim * settings.compactionRecentTailSoftLimitMultiplier;
}

interface Taken {
  groups: number;
  messages: number;
  tokens: number;
}

/** The index of the tail's first group, by the soft limits alone. */
function softStart(window: Window, groups: Group[], reason: Reason): number {
  const taken: Taken = { groups: 0, messages: 0, tokens: 0 };
  for (const group of groups.toReversed()) {
    if (!wantsGroup(window, reason, taken, group)) break;
    taken.groups++;
    taken.messages += group.bodies.length;
    taken.tokens += group.tokens;
  }
  return groups.length - taken.groups;
}

function cutBefore(window: Window, groups: Group[], start: number): Cut {
  const { found, checkpoint, budget, isWhole } = window;
  const beforeTail = isWhole ? (checkpoint?.toSequence ?? 0) : (groups[0]?.first ?? 1) - 1;
  const sourceTokens = (checkpoint?.sourceTokens ?? 0) + tokensOf(groups.slice(0, start));
  return {
    toSequence: groups[start - 1]?.last ?? beforeTail,
    squeezedSequence: checkpoint?.squeezedSequence ?? 0,
    sourceTokens,
    tokens: checkpointBudget(found.settings.compaction, budget, sourceTokens),
  };
}

/** The cut that the soft limits ask for, or null if it would cover too few messages to be worth making. */
export function softCut(window: Window, groups: Group[], reason: Reason): Cut | null {
  const { enabled, minMessagesToCompress } = window.found.settings.compaction;
  const cut = cutBefore(window, groups, softStart(window, groups, reason));
  const covered = window.tail.filter((message) => message.sequence <= cut.toSequence).length;
  const fewest = reason === "messages" || (reason === "asked" && !enabled) ? 1 : minMessagesToCompress;
  return covered >= fewest || !window.isWhole ? cut : null;
}

/**
 * The cut after which the prompt fits `room`, whatever the soft limits say. Older groups go first, then the
 * checkpoint's own room, then the newest group shrinks to previews, and last it is covered too.
 */
export function hardCut(window: Window, groups: Group[], reason: Reason, room: number): Cut | null {
  const { found, system, latestHuman, tail } = window;
  const settings = found.settings.compaction;
  const free = room - tokensOf(system);
  // Nothing can make it fit, so cutting deeper would only lose the model its context.
  if (free < (latestHuman?.tokens ?? 0)) return softCut(window, groups, reason);

  function spare(cut: Cut, tailGroups: Group[]): number {
    const kept = latestHuman && latestHuman.sequence <= cut.toSequence ? latestHuman.tokens : 0;
    return free - kept - tokensOf(tailGroups);
  }

  function ifFits(cut: Cut, tailGroups: Group[]): Cut | null {
    const left = spare(cut, tailGroups);
    const fits = cut.toSequence > 0 && left >= headingTokens(cut.toSequence, settings);
    return fits ? { ...cut, tokens: Math.min(cut.tokens, left) } : null;
  }

  const newest = groups.at(-1);
  const first = softStart(window, groups, reason);
  for (let start = first; start < groups.length - 1; start++) {
    const cut = cutBefore(window, groups, start);
    const tailGroups = groups.slice(start);
    if (spare(cut, tailGroups) >= cut.tokens && ifFits(cut, tailGroups)) return cut;
  }
  if (newest && first < groups.length) {
    const cut = cutBefore(window, groups, groups.length - 1);
    const whole = ifFits(cut, [newest]);
    if (whole) return whole;
    const members = tail.filter((message) => message.sequence >= newest.first);
    const shrunk = groupsOf(squeezeUpTo(members, newest.last, settings), settings);
    const squeezed = ifFits({ ...cut, squeezedSequence: newest.last }, shrunk);
    if (squeezed) return squeezed;
  }
  const all = cutBefore(window, groups, groups.length);
  return all.toSequence > 0 ? { ...all, tokens: Math.min(all.tokens, spare(all, [])) } : null;
}
