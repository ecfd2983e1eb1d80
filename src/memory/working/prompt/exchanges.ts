import {
  contentField,
  type MessageBody,
  type Piece,
  partsOf,
  piecesOf,
  type ToolLink,
} from "@/contract/messages/pieces";
import { resultMessage, withPieces } from "@/contract/messages/rewrite";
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
}

interface Draft {
  first: number;
  last: number;
  lead: MessageBody;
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
function strayResult({ link, text }: Piece): MessageBody {
  const note = `[A tool's output, for the call ${JSON.stringify(link?.id)}, which is not shown. The user did not write it.]`;
  return { role: "user", content: `${note}\n${JSON.stringify(text)}` };
}

/** Anthropic wants every result in the one message after the call, ahead of any words. */
function oneAnswer(answers: MessageBody[]): MessageBody {
  const base = answers[0] as MessageBody;
  const parts = answers.flatMap((body) => partsOf(body)) as MessageBody[];
  const [results, words] = [true, false].map((wanted) =>
    parts.filter((part) => (part.type === "tool_result") === wanted),
  );
  return { ...base, [contentField(base)]: [results, words].flat() };
}

function finish({ first, last, lead, answers, late, unanswered, isStray }: Draft, isOpen: boolean): Exchange {
  const placeholders = isOpen ? [] : [...unanswered].map((link) => resultMessage(link, NO_RESULT));
  const all = [...answers, ...late, ...placeholders];
  const mustMerge = all.length > Math.max(1, answers.length) && all.every((body) => body.role === "user");
  const bodies = [lead, ...(mustMerge ? [oneAnswer(all)] : all)];
  return { first, last, bodies, isPending: isOpen && unanswered.size > 0, isStray };
}

/**
 * Orders messages as providers want them: each call followed by its results, each result once. A result belongs to the
 * nearest earlier unanswered call of its id. A call that the conversation left behind gets a placeholder.
 */
export function exchangesOf(messages: Shown[]): Exchange[] {
  const drafts: Draft[] = [];
  const waiting = new Map<string, { draft: Draft; link: ToolLink }[]>();
  /** The exchange whose results may follow in place. */
  let open: Draft | undefined;

  function begin(sequence: number, lead: MessageBody, calls: ToolLink[], isStray = false): Draft {
    const draft = { first: sequence, last: sequence, lead, answers: [], late: [], unanswered: new Set(calls), isStray };
    for (const link of calls) {
      if (!waiting.has(link.id)) waiting.set(link.id, []);
      waiting.get(link.id)?.push({ draft, link });
    }
    drafts.push(draft);
    return draft;
  }

  function answer(sequence: number, id: string): Draft | undefined {
    const call = waiting.get(id)?.pop();
    if (!call) return undefined;
    call.draft.unanswered.delete(call.link);
    call.draft.last = sequence;
    return call.draft;
  }

  for (const { sequence, body } of messages) {
    const pieces = piecesOf(body);
    const results = pieces.filter(isLinkedResult);
    const owners = results.map((result) => answer(sequence, result.link.id));
    const rest = pieces.filter((piece) => !isLinkedResult(piece));
    if (open && (results.length > 0 || body.role === "tool") && owners.every((owner) => owner === open)) {
      open.answers.push(body);
      open.last = sequence;
      if (body.role === "user" && rest.length > 0) open = undefined;
    } else if (results.length === 0) {
      const calls = pieces.flatMap((piece) => piece.link ?? []);
      const draft = begin(sequence, body, calls);
      open = calls.length > 0 ? draft : undefined;
    } else {
      for (const [index, result] of results.entries()) {
        const owner = owners[index];
        if (owner) owner.late.push(withPieces(body, [result]));
        else begin(sequence, strayResult(result), [], true);
      }
      if (rest.length > 0) begin(sequence, withPieces(body, rest), []);
      if (drafts.at(-1) !== open) open = undefined;
    }
  }
  return drafts.map((draft) => finish(draft, draft === open));
}
