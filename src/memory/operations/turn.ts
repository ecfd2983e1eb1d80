import { SodaError } from "@/contract/errors";
import { isHuman, spokenText } from "@/contract/messages/spoken-text";
import type { Recall, StartedTurn, StartTurnInput, TakenTurn, TurnInput } from "@/contract/recall";
import type { Prepared } from "@/contract/working-memory";
import type { Context } from "@/memory/core/context";
import { findSharedDatasets } from "@/memory/core/find-dataset";
import { type FoundThread, findThread, findThreadIn, type Wanted } from "@/memory/log/find-thread";
import { bodyOf } from "@/memory/log/live-messages";
import { type BegunRecall, beginRecall, finishRecall, surroundingsIn } from "@/memory/recall/recall";
import { keepPromptOptions, preparePrompt } from "@/memory/working/prepare";
import { budgetOf, isCompacted } from "@/memory/working/prompt/budget";
import { type History, type Synced, syncHistory } from "./history/sync-history";
import { findOrDraftThread, storeThread } from "./threads/create-thread";

/** The most of a prompt's budget that the block may take. The conversation keeps the rest. */
const BLOCK_SHARE = 0.5;

const CREATION_OPTIONS = ["key", "tags", "metadata", "settings", "autoCompactThreshold"] as const;

interface Asked {
  query: string;
  isWithheld: boolean;
}

function threadOf(ctx: Context, input: TurnInput, wanted: Wanted): Promise<FoundThread> {
  if (input.threadId === undefined) return findOrDraftThread(ctx, input, wanted);
  const option = CREATION_OPTIONS.find((name) => input[name] !== undefined);
  if (option)
    throw new SodaError("invalid", `Give \`threadId\` or \`${option}\`, which is for a new thread, not both.`);
  return findThreadIn(ctx, input.dataset, input.threadId, wanted);
}

/** The thread's last human message, and whether a deletion has taken words from it. */
function lastAsked({ lastHuman }: FoundThread): Asked {
  return { query: lastHuman ? spokenText(lastHuman.body) : "", isWithheld: lastHuman?.isWithheld ?? false };
}

/**
 * The query that the request brings. Undefined in a round of tool calls, which falls back on the thread's last human
 * message.
 */
function queryIn(input: TurnInput): string | undefined {
  const sent = input.messages.map(bodyOf).findLast(isHuman);
  return input.query ?? (sent && spokenText(sent));
}

/** Whether the query is to be read with the thread's last turns, since the request does not bring them. */
function needsRecent(input: TurnInput): boolean {
  return !input.history && input.maxTokens !== 0 && input.messages.map(bodyOf).filter(isHuman).length <= 1;
}

interface Written {
  found: FoundThread;
  /** How many of the messages were new, if they were simply appended. */
  stored?: number;
}

/** Whether a query that was sent is an earlier message's text, of which a deletion has since taken some or all. */
async function repeatsWithheld(
  ctx: Context,
  before: FoundThread,
  { found, stored }: Written,
  input: TurnInput,
): Promise<boolean> {
  const last = input.messages.at(-1);
  const isNew = last && isHuman(bodyOf(last)) && (stored ?? found.thread.lastSequence - before.thread.lastSequence) > 0;
  if (input.query !== undefined || isNew || stored === input.messages.length) return false;
  const { query, isWithheld } = lastAsked(await findThread(ctx, found.thread.id, { lastHuman: true }));
  return isWithheld || query !== queryIn(input);
}

/** Prepares and recalls for a thread that has just been written to. Together they keep within its budget. */
async function readTurn(ctx: Context, found: FoundThread, input: TurnInput, begun: BegunRecall): Promise<TakenTurn> {
  const { messageLimit, modelContextWindow } = input;
  const threadId = found.thread.id;

  async function recallWithin(tokenCap: number): Promise<Recall> {
    return finishRecall(ctx, begun, { ...surroundingsIn(found, messageLimit), tokenCap });
  }
  async function prepareBeside(reservedTokens: number): Promise<Prepared> {
    return (await preparePrompt(ctx, found, { messageLimit, modelContextWindow, reservedTokens })).prepared;
  }

  if (!isCompacted(found) && modelContextWindow === undefined) {
    const [prepared, recalled] = await Promise.all([prepareBeside(0), recallWithin(Infinity)]);
    return { threadId, prepared, recalled };
  }
  const budget = budgetOf(found.settings.compaction, modelContextWindow);
  const recalled = await recallWithin(Math.floor(budget * BLOCK_SHARE));
  const prepared = await prepareBeside(recalled.tokenCount);
  if (!prepared.overBudget || recalled.tokenCount === 0) return { threadId, prepared, recalled };
  // The messages that cannot be compacted leave too little room, so the block shrinks.
  const smaller = await recallWithin(Math.max(0, budget - prepared.tokenCount));
  return { threadId, prepared: await prepareBeside(smaller.tokenCount), recalled: smaller };
}

/** Writes to the thread and begins a recall. The query is embedded while the messages are written. */
async function write<Result extends Written>(
  ctx: Context,
  input: TurnInput,
  store: (before: FoundThread) => Promise<Result>,
): Promise<Result & { begun: BegunRecall }> {
  // First, so that a refusal stores nothing.
  const shared = await findSharedDatasets(ctx, input.shared);
  const sent = queryIn(input);
  const before = await threadOf(ctx, input, {
    lastHuman: sent === undefined,
    recent: sent !== "" && needsRecent(input),
  });
  const stored = sent === undefined ? lastAsked(before) : null;
  const query = sent ?? stored?.query;
  const recent = query ? [...(before.recent ?? []), ...input.messages.map(bodyOf)] : [];
  const begun = beginRecall(
    ctx,
    { dataset: before.dataset, shared },
    { ...input, query, dataset: before.dataset.name },
    recent,
  );
  const written = await store(before);
  const { found } = written;
  const isWithheld = stored ? stored.isWithheld : query !== "" && (await repeatsWithheld(ctx, before, written, input));
  return {
    ...written,
    begun: { ...begun, dataset: found.dataset, isWithheld: isWithheld || input.logQuery === false },
  };
}

async function storeHistory(ctx: Context, before: FoundThread, input: TurnInput & History): Promise<Synced> {
  return syncHistory(ctx, (await storeThread(ctx, input, before)).found, input);
}

/** A turn that asks for nothing back, as when a reply is stored, is no recall to log or count. */
function onlyStores(input: TurnInput): boolean {
  return input.maxTokens === 0 && !input.include?.length;
}

function loggingIfAsked(ctx: Context, input: TurnInput): Context {
  return onlyStores(input) ? { ...ctx, recallLog: undefined } : ctx;
}

/** Appends, prepares and recalls. */
export async function turn(ctx: Context, input: TurnInput): Promise<TakenTurn> {
  if (input.regenerate && !input.history) throw new SodaError("invalid", "`regenerate` needs `history`.");
  const { found, begun } = await write<Written>(ctx, input, (before) =>
    input.history ? storeHistory(ctx, before, input) : storeThread(ctx, input, before, input.messages),
  );
  const { messageLimit, modelContextWindow } = input;
  const [taken] = await Promise.all([
    readTurn(loggingIfAsked(ctx, input), found, input, begun),
    (modelContextWindow || !onlyStores(input)) && keepPromptOptions(ctx, found, { messageLimit, modelContextWindow }),
  ]);
  return taken;
}

/** For an app that has its own prompt: stores what is new in its history, and recalls. */
export async function startTurn(ctx: Context, input: StartTurnInput): Promise<StartedTurn> {
  const history = { ...input, history: true, regenerate: !input.appendOnly, mayBeSideCall: !input.appendOnly };
  const {
    found,
    position,
    deletedTexts,
    deletedIndexes = [],
    begun,
  } = await write(ctx, history, (before) => storeHistory(ctx, before, history));
  const recalled = await finishRecall(loggingIfAsked(ctx, input), begun, surroundingsIn(found, input.messageLimit));
  return { threadId: found.thread.id, position, deletedTexts, deletedIndexes, recalled };
}
