import { groupBy } from "@/contract/group-by";
import type { ProfileKind, ProfileLine } from "@/contract/profile";
import type { Settings } from "@/contract/settings/settings";
import { oneLine } from "@/contract/text";
import { formatDay, formatTime } from "@/contract/time";
import type { Stretch } from "@/memory/core/text/sentences";
import { CONSTRAINT, ENDED, IDENTITY, INSTRUCTION, TRAIT } from "@/memory/core/text/traits/traits";
import { countedTellings, spanHolds } from "@/memory/facts/visibility";
import { passageLines, pinnedNoteLine } from "@/memory/notes/note-lines";
import { countTokens } from "@/models/tokens";
import type { Profile } from "../block/block";
import { factLine } from "../block/lines";
import { messageHiddenReason } from "../view/recall-filter";
import { View } from "../view/view";
import { leadingPassages, pinnedNotes } from "../view/visible-notes";
import { liveStatements } from "./live-statements";
import { type FactStatement, passagesUnder, type SaidStatement, type Statement, TIMELESS } from "./statements";

const HEADING = "# PROFILE of the user\n";
const HEADING_TOKENS = countTokens(HEADING);

/** In the order in which they get room, and are shown. */
const KINDS: ProfileKind[] = ["constraint", "pin", "instruction", "identity"];
/** An instruction for some requests is also found as a match, so it may fill the profile only this far. */
const CONDITIONAL_SHARE = 0.65;
/** Of a small block, all but constraints and pins may take only this much, so that the query is still answered. */
const BLOCK_SHARE = 0.5;
/** A longer statement is a pasted text or a brief for one task, and would crowd out the rest. */
const MAX_SAID_TOKENS = 80;

interface Line {
  statement: Statement;
  /** As the block shows it. */
  printed: string;
  tokens: number;
  line: ProfileLine;
}

/** What heads the block whatever the query. */
export function readProfile(asked: View, settings: Settings["semantic"], blockTokens: number): Profile {
  const { index, filter } = asked;
  const view = filter.where ? new View(index, { ...filter, where: filter.profileWhere }, []) : asked;
  const maxTokens = Math.min(settings.profileTokens, blockTokens);
  const { live, withdrawn } = settings.enabled && blockTokens > 0 ? liveStatements(view) : { live: [], withdrawn: [] };
  const kept: Line[] = [];
  let tokens = HEADING_TOKENS;
  for (const statement of live.toSorted((a, b) => priorityOf(a) - priorityOf(b))) {
    if ("message" in statement && settings.quotesInContext === 0) continue;
    const isEssential = priorityOf(statement) < KINDS.indexOf("instruction");
    const share = statement.traits & TRAIT.conditionalInstruction ? CONDITIONAL_SHARE : 1;
    const room = isEssential ? maxTokens : Math.min(share * maxTokens, BLOCK_SHARE * blockTokens);
    if (tokens + (counted.get(statement)?.tokens ?? 0) > room) continue;
    const line = "fact" in statement ? lineOfFact(view, statement) : lineOfSaid(view, statement);
    if (!line || tokens + line.tokens > room) continue;
    kept.push(line);
    tokens += line.tokens;
  }
  // Within a kind the oldest comes first, so that the last word is the latest.
  kept.sort(
    (a, b) =>
      KINDS.indexOf(a.line.kind) - KINDS.indexOf(b.line.kind) || live.indexOf(b.statement) - live.indexOf(a.statement),
  );
  const shown = kept.map(({ statement }) => statement);
  const hidden = view.filter.history ? [] : withdrawn;
  const notes = pinnedNoteLines(asked, settings.enabled ? maxTokens - tokens : 0);
  const lines = [...kept.map(({ line }) => line), ...notes.lines];
  return {
    text: lines.length === 0 ? "" : HEADING + kept.map(({ printed }) => printed).join("") + notes.text,
    tokens: lines.length === 0 ? 0 : tokens + notes.tokens,
    lines,
    notePassageIds: notes.notePassageIds,
    quotes: quotedParts(shown),
    factIds: shown.flatMap((statement) => ("fact" in statement ? statement.fact.id : [])),
    withdrawnFactIds: hidden.flatMap((statement) => ("fact" in statement ? statement.fact.id : [])),
    stretches: [
      ...wholeSentences(shown, live).map(({ message, sentence }) => ({
        messageId: message.id,
        ...sentence,
        isWithdrawn: false,
      })),
      ...hidden.flatMap(statedAt).map((stretch) => ({ ...stretch, isWithdrawn: true })),
    ],
  };
}

type NoteLines = Pick<Profile, "text" | "tokens" | "lines" | "notePassageIds">;

/** The pinned notes that fit whole in `room` tokens. The start of a longer one leads the block's notes. */
function pinnedNoteLines(view: View, room: number): NoteLines {
  const shown: NoteLines = { text: "", tokens: 0, lines: [], notePassageIds: [] };
  for (const pinned of pinnedNotes(view)) {
    const { note, version } = pinned;
    const passages = version.passages.length > room ? [] : leadingPassages(pinned, Infinity);
    const own = passages.reduce((sum, { tokens }) => sum + tokens, 0);
    if (!passages[0] || shown.tokens + own > room) continue;
    const title = pinnedNoteLine(passages[0].title);
    const tokens = own + countTokens(title);
    if (shown.tokens + tokens > room) continue;
    shown.text += title + passages.map(passageLines).join("");
    shown.tokens += tokens;
    shown.notePassageIds.push(...passages.map(({ id }) => id));
    shown.lines.push({
      text: passages.map(({ heading, text }) => (heading ? `(${heading}) ${text}` : text)).join("\n"),
      kind: "pin",
      source: { factId: null, messageId: null, noteId: note.id, saidAt: formatTime(version.recordedAt) },
    });
  }
  return shown;
}

/** Where the user said it. */
function statedAt(statement: Statement): (Stretch & { messageId: string })[] {
  if ("message" in statement) return [{ messageId: statement.message.id, start: statement.start, end: statement.end }];
  return statement.fact.tellings.flatMap(({ messageId, quote, quoteStart: start }) =>
    messageId === null || quote === null || start === null ? [] : { messageId, start, end: start + quote.length },
  );
}

function quotedParts(shown: Statement[]): Profile["quotes"] {
  const parts = shown.filter((each) => "message" in each).flatMap(passagesUnder);
  return [...groupBy(parts, ({ passage }) => passage.id)].map(([id, ofOne]) => ({
    id,
    parts: ofOne.map(({ at }) => at),
  }));
}

/** A sentence that the profile shows only in part may still be quoted, for the rest of what it says. */
function wholeSentences(shown: Statement[], live: Statement[]): SaidStatement[] {
  const leftOut = new Set(live.flatMap((each) => ("message" in each && !shown.includes(each) ? each.sentence : [])));
  return shown
    .filter((each) => "message" in each)
    .filter(({ coversSentence, sentence }) => coversSentence && !leftOut.has(sentence));
}

function kindOf(statement: Statement): ProfileKind {
  if (statement.traits & CONSTRAINT) return "constraint";
  if ("fact" in statement && statement.fact.pinned) return "pin";
  if (statement.traits & (INSTRUCTION | TRAIT.withdrawal)) return "instruction";
  return statement.traits & ENDED && !(statement.traits & IDENTITY) ? "constraint" : "identity";
}

/** Lower comes first. An allergy leads the constraints, and an instruction for some requests comes last of all. */
function priorityOf(statement: Statement): number {
  const kind = kindOf(statement);
  if (statement.traits & TRAIT.allergy) return -1;
  if (kind === "instruction" && statement.traits & TRAIT.conditionalInstruction) return KINDS.length + 1;
  return kind === "identity" && statement.traits === 0 ? KINDS.length : KINDS.indexOf(kind);
}

/** A cache of token counts. */
const counted = new WeakMap<Statement, { printed: string; tokens: number }>();

function lineOf(statement: Statement, printed: string, text: string, source: ProfileLine["source"]): Line {
  const known = counted.get(statement);
  const tokens = known?.printed === printed ? known.tokens : countTokens(printed);
  counted.set(statement, { printed, tokens });
  return { statement, printed, tokens, line: { text, kind: kindOf(statement), source } };
}

function lineOfSaid({ filter }: View, statement: SaidStatement): Line | null {
  const { message, traits } = statement;
  if (messageHiddenReason(filter, message)) return null;
  const text = oneLine(statement.text);
  const label = statement.asked ? `${statement.asked}: ` : "";
  const day = statement.needsDay ? `  (${formatDay(message.saidAt, message.utcOffset)})` : "";
  const source = { factId: null, messageId: message.id, saidAt: formatTime(message.saidAt, message.utcOffset) };
  const line = lineOf(statement, `- ${label}"${text}"${day}\n`, label + text, source);
  return line.tokens <= MAX_SAID_TOKENS || traits & CONSTRAINT ? line : null;
}

function lineOfFact(view: View, statement: FactStatement): Line | null {
  const { fact } = statement;
  const span = view.visibility(fact).spans.find((each) => spanHolds(each, view.filter));
  const told = countedTellings(fact, view.filter).at(-1);
  if (!span || !told) return null;
  const dated = factLine(fact, span, view.filter);
  const text = dated.slice("- ".length, dated.indexOf("  ("));
  // Dates cost as much as the fact, and say nothing of use about a name or an allergy that has no end.
  const isTimeless = statement.traits & (TIMELESS | TRAIT.allergy) && span.validUntil === null && span.kind !== "plan";
  return lineOf(statement, isTimeless ? `- ${text}\n` : dated, text, {
    factId: fact.id,
    messageId: told.messageId,
    saidAt: formatTime(told.saidAt, span.utcOffset),
  });
}
