import {
  contentField,
  isItem,
  isRecord,
  type MessageBody,
  type Piece,
  partsOf,
  piecesOf,
  roleOf,
  type ToolLink,
  toolField,
} from "@/contract/messages/pieces";
import { resultMessage, userMessage, withPieces } from "@/contract/messages/rewrite";
import type { Shown } from "./show-message";

export const NO_RESULT = "[This call was abandoned, and gave no result.]";

/** A message, with the results of any calls that it made. It spans the sequence numbers `first` to `last`. */
export interface Exchange {
  first: number;
  last: number;
  /** Ready for a provider. A message that needed no repair is the very object that came in. */
  bodies: MessageBody[];
  /** Whether it ends the thread with a call that may yet be answered. */
  isPending: boolean;
  /** Whether it is a result whose call is not among the messages. */
  isStray: boolean;
  /** Whether a result came after the conversation had moved on, and so changed earlier prompts' text. */
  hasLateResult: boolean;
}

interface OpenExchange {
  first: number;
  last: number;
  /** One message, or the items of one reply from the Responses API. */
  leads: MessageBody[];
  /** The messages that followed the lead with nothing but its results, and perhaps some words at the end. */
  answers: MessageBody[];
  /** Results that came after the conversation had moved on. */
  late: MessageBody[];
  unanswered: Set<ToolLink>;
  isStray: boolean;
}

function isLinkedResult(piece: Piece): piece is Piece & { link: ToolLink } {
  return piece.kind === "result" && piece.link !== undefined;
}

/** Providers refuse a result without its call, so it is quoted in a user message instead. */
function strayResult({ link, text }: Piece, body: MessageBody): MessageBody {
  const note = `[A tool's output, for the call ${JSON.stringify(link?.id)}, which is not shown. The user did not write it.]`;
  return userMessage(`${note}\n${JSON.stringify(text)}`, [body]);
}

/** Anthropic, Gemini and Bedrock want every result in the one message after the call, ahead of any words. */
function oneAnswer(answers: MessageBody[]): MessageBody {
  const base = answers[0] as MessageBody;
  const parts = answers.flatMap((body) => partsOf(body)) as MessageBody[];
  const [results, words] = [true, false].map((wanted) =>
    parts.filter((part) => (part.type === "tool_result" || toolField(part) !== undefined) === wanted),
  );
  return { ...base, [contentField(base)]: [results, words].flat() };
}

function isReasoning(body: MessageBody | undefined): boolean {
  return body?.type === "reasoning" && isItem(body);
}

/** The Responses API gives one reply as several items: reasoning, a message, calls. None may be parted from the next. */
function continuesReply({ leads, answers, late }: OpenExchange, body: MessageBody): boolean {
  const pair = [leads.at(-1) as MessageBody, body];
  return answers.length + late.length === 0 && pair.every((one) => roleOf(one) === "assistant") && pair.some(isItem);
}

/** Gemini's links are by the tool's name, and may also have an id. */
function geminiId({ source = {} }: ToolLink): unknown {
  return (source[toolField(source) ?? ""] as MessageBody | undefined)?.id;
}

function finish({ first, last, leads, answers, late, unanswered, isStray }: OpenExchange, isOpen: boolean): Exchange {
  const placeholders = isOpen ? [] : [...unanswered].map((link) => resultMessage(link, NO_RESULT));
  const all = [...answers, ...late, ...placeholders];
  const isRepaired = all.length > answers.length && all.every((body) => body.role === "user");
  // Anthropic joins user messages that follow one another by itself.
  const mustMerge =
    all.length > 1 && (isRepaired || all.every((body) => partsOf(body).filter(isRecord).some(toolField)));
  // OpenAI refuses reasoning that led to nothing, as in a reply that was cut off.
  const said = isOpen ? leads : leads.slice(0, leads.findLastIndex((body) => !isReasoning(body)) + 1);
  const bodies = [...said, ...(mustMerge ? [oneAnswer(all)] : all)];
  return {
    first,
    last,
    bodies,
    hasLateResult: late.length > 0,
    isPending: isOpen && (unanswered.size > 0 || isReasoning(leads.at(-1))),
    isStray,
  };
}

/**
 * Orders messages as providers want them: each call followed by its results, each result once. A result belongs to the
 * nearest earlier unanswered call of its id. A call that the conversation left behind gets a placeholder.
 */
export function exchangesOf(messages: Shown[]): Exchange[] {
  const drafts: OpenExchange[] = [];
  const waiting = new Map<string, { draft: OpenExchange; link: ToolLink }[]>();
  /** The exchange whose results may follow in place. */
  let open: OpenExchange | undefined;

  function begin(sequence: number, lead: MessageBody, calls: ToolLink[], isStray = false): OpenExchange {
    let draft = drafts.at(-1);
    if (!draft || !continuesReply(draft, lead)) {
      draft = { first: sequence, last: sequence, leads: [], answers: [], late: [], unanswered: new Set(), isStray };
      drafts.push(draft);
    }
    draft.leads.push(lead);
    draft.last = sequence;
    for (const link of calls) {
      draft.unanswered.add(link);
      if (!waiting.has(link.id)) waiting.set(link.id, []);
      waiting.get(link.id)?.push({ draft, link });
    }
    return draft;
  }

  function answer(sequence: number, result: ToolLink): OpenExchange | undefined {
    const calls = waiting.get(result.id) ?? [];
    const id = geminiId(result);
    const named = id ? calls.findLastIndex(({ link }) => geminiId(link) === id) : -1;
    const [call] = calls.splice(named, 1);
    if (!call) return undefined;
    call.draft.unanswered.delete(call.link);
    call.draft.last = sequence;
    return call.draft;
  }

  for (const { sequence, body } of messages) {
    const pieces = piecesOf(body);
    const results = pieces.filter(isLinkedResult);
    const owners = results.map((result) => answer(sequence, result.link));
    const rest = pieces.filter((piece) => !isLinkedResult(piece));
    if (open && (results.length > 0 || roleOf(body) === "tool") && owners.every((owner) => owner === open)) {
      open.answers.push(body);
      open.last = sequence;
      if (body.role === "user" && rest.length > 0) open = undefined;
    } else if (results.length === 0) {
      const calls = pieces.flatMap((piece) => piece.link ?? []);
      const draft = begin(sequence, body, calls);
      open = draft.unanswered.size > 0 || isReasoning(body) ? draft : undefined;
    } else {
      for (const [index, result] of results.entries()) {
        const owner = owners[index];
        if (owner) owner.late.push(withPieces(body, [result]));
        else begin(sequence, strayResult(result, body), [], true);
      }
      if (rest.length > 0) begin(sequence, withPieces(body, rest), []);
      if (drafts.at(-1) !== open) open = undefined;
    }
  }
  return drafts.map((draft) => finish(draft, draft === open));
}
