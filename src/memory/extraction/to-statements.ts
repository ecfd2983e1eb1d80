import { type EntityType, USER } from "@/contract/facts";
import { limits } from "@/contract/limits";
import { oneLine, safeCut, truncate } from "@/contract/text";
import { wordsOf } from "@/memory/core/text/keywords";
import { overlaps, type Stretch, sentencesOf } from "@/memory/core/text/sentences";
import { shareRoot } from "@/memory/facts/claims/guards";
import { isNegated, numbersIn } from "@/memory/facts/claims/terms";
import { tripleText, type Wording } from "@/memory/facts/claims/wording";
import { formatDate, occasionOf, periodOf } from "@/memory/facts/dates";
import { normalName } from "@/memory/facts/normal-name";
import type { Statement } from "@/memory/facts/statement";
import type { Line } from "@/memory/log/transcript";
import { copiesExample } from "./examples";
import type { ExtractedFact, ExtractionReply, How } from "./extraction-reply";
import { isOpenAt, type KnownFact } from "./known";
import { restsOnPastedText } from "./pasted-text";
import { isLongOver, statedDates, statedKind } from "./stated-dates";

/** What a statement says of a stored fact, or of an earlier statement of its reply. */
export type Link = { how: How } & ({ factId: string } | { statementId: number });

/** It waits on the episode's row for the judge, so it names stored facts by id and holds none of their words. */
export interface ExtractedStatement extends Statement {
  /** Unique in its reply. */
  id?: number;
  links?: Link[];
  /** The whole sentences that its quote is part of, for the judge. */
  sentences?: string;
  /** The facts that the model saw with it. Without this, the judge compares it with all that are near. */
  shownIds?: string[];
}

const ASSISTANT = "assistant";
const MOST_TEXT_CHARS = 500;
const CONTEXT_CHARS = 150;
/** A longer "quote" is a copy of the message, and its start serves to find the place. */
const MOST_QUOTE_CHARACTERS = 600;
const ALIKE = ["'‘’", '"“”„', "-–—"];

function patternOf(character: string): string {
  if (character === " ") return "[\\s\\p{Cc}]+";
  const alike = ALIKE.find((group) => group.includes(character));
  return alike ? `[${alike}]` : character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
}

/** Where a quote stands in a text. Models change case, spacing and curly quotes as they copy, and nothing else passes. */
function findQuote(text: string, quote: string): Stretch | null {
  const characters = [...oneLine(quote)].slice(0, MOST_QUOTE_CHARACTERS);
  const wanted = characters.join("");
  if (!/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(wanted)) return null;
  const exact = text.indexOf(wanted);
  if (exact >= 0) return { start: exact, end: exact + wanted.length };
  const match = new RegExp(characters.map(patternOf).join(""), "iu").exec(text);
  return match && { start: match.index, end: match.index + match[0].length };
}

const SELF = new Set(["i", "me", "myself", "speaker", "the speaker"]);
const THE_USER = new Set([USER, "the user"]);

/** What a number in a reply stands for. */
interface Target extends Wording {
  ref: { factId: string } | { statementId: number };
  kind: ExtractedFact["kind"];
  /** Its first day as a reply would write it, or "". */
  from: string;
  text: string | null;
  isOpen: boolean;
}

type Linked = { how: How; target: Target }[];

interface Shown {
  lines: Line[];
  known: KnownFact[];
  scope: string;
}

function targetOf(fact: KnownFact, at: Date): Target {
  const { validAt, utcOffset, validAtPrecision } = fact.span;
  const from = validAtPrecision === "unknown" ? "" : formatDate(validAt, utcOffset, validAtPrecision);
  return { ...fact, ref: { factId: fact.id }, from, isOpen: isOpenAt(fact, at) };
}

/** Keeps what a model's reply can prove: a whole claim, with its quote in a message that facts may rest on. */
export function toStatements({ facts, otherNames }: ExtractionReply, shown: Shown): ExtractedStatement[] {
  const { lines, known, scope } = shown;
  const targets = new Map(known.map((fact, index) => [index + 1, targetOf(fact, lines[0]?.createdAt ?? new Date(0))]));
  const shownIds = known.map((fact) => fact.id);
  const statements = new Map<string, ExtractedStatement>();
  for (const [id, item] of facts.entries()) {
    const line = lines[item.message - 1];
    const proven = line && provenClaim(item, line);
    if (!line || !proven) continue;
    const { source, sentences, ...wording } = proven;
    const read = unlessPlainlyPresent({ ...item, ...wording }, sentences ?? "", line, targets);
    const linked = linksOf(read, line, targets);
    const fact = inContext(read, linked, line);
    const statement = { ...toStatement(fact, line, linked, targets), scope, source };
    statement.subject.aliases = aliasesOf(fact.subject, otherNames, source?.quote ?? "");
    statement.object.aliases = aliasesOf(fact.object, otherNames, source?.quote ?? "");
    // A model that loops says the same thing many times.
    const content = JSON.stringify(statement);
    if (statements.has(content)) continue;
    statements.set(content, { ...statement, id, sentences, shownIds });
    if (!targets.has(item.id)) targets.set(item.id, { ...fact, ref: { statementId: id }, isOpen: !fact.over });
  }
  return [...statements.values()];
}

function provenClaim(
  fact: ExtractedFact,
  line: Line,
): (Wording & Pick<ExtractedStatement, "source" | "sentences">) | null {
  const subject = subjectOf(oneLine(fact.subject), line);
  const isDeed = line.tellsDeeds && subject === line.speaker && (fact.kind === "event" || fact.kind === "plan");
  const found = line.citable || isDeed ? findQuote(line.text, fact.quote) : null;
  const predicate = oneLine(fact.predicate.replaceAll("_", " ")).toLowerCase();
  const wording = { subject, predicate, object: oneLine(fact.object) };
  if (!found || copiesExample(tripleText(wording), line.text)) return null;
  if (Object.values(wording).some((part) => part === "" || part.length > limits.nameChars)) return null;
  if (subject === line.speaker && restsOnPastedText(line.text, found, wording)) return null;
  const { messageId, sequence, start } = line;
  const quote = line.text.slice(found.start, found.end);
  const from = safeCut(line.text, Math.max(found.start - CONTEXT_CHARS, 0));
  const around = line.text.slice(from, safeCut(line.text, found.end + CONTEXT_CHARS));
  const touched = sentencesOf(around).filter((at) =>
    overlaps(at, { start: found.start - from, end: found.end - from }),
  );
  const sentences = around.slice(touched[0]?.start, touched.at(-1)?.end);
  return { ...wording, sentences, source: { messageId, sequence, quote, quoteStart: start + found.start } };
}

const FIRST_PERSON_FORMS = new Map([
  ["is", "am"],
  ["has", "have"],
]);
const PAST_OR_DOUBT = /\b(?:used|was|were|until|thought|said|told|if|but)\b/i;
const AM_ALLERGIC = /(?:\bI am|\bI['’]m|\bbin|\bsoy|\bsuis|\bsono|\bsou) (?:\p{L}+ )?al+[eé]rgi/iu;

/** A text's words between spaces, without those that make no difference to a claim. */
function bareWords(text: string): string {
  const words = wordsOf(text.replace(/\bI['’]m\b/gi, "I am"));
  return ` ${words.filter((word) => !["a", "an", "the", "also", "still"].includes(word)).join(" ")} `;
}

/**
 * A weak model calls "I'm allergic to shellfish" over. Its word does not count against a sentence that states the very
 * claim, or an allergy, in the present.
 */
function unlessPlainlyPresent(
  fact: ExtractedFact,
  sentences: string,
  line: Line,
  targets: Map<number, Target>,
): ExtractedFact {
  const endsAhead = (periodOf(fact.until, line.utcOffset)?.first ?? 0) > line.createdAt.getTime();
  const isQualified = endsAhead || PAST_OR_DOUBT.test(sentences) || isNegated(sentences);
  if (!fact.over || isQualified || fact.subject !== line.speaker) return fact;
  const [verb = "", ...rest] = fact.predicate.split(" ");
  const claim = `I ${FIRST_PERSON_FORMS.get(verb) ?? verb.slice(0, -1)} ${rest.join(" ")} ${fact.object}`;
  const statesIt = verb.endsWith("s") && bareWords(sentences).includes(bareWords(claim));
  const isAllergy =
    AM_ALLERGIC.test(sentences) && shareRoot(sentences, fact.object) && /al+[eé]rg/i.test(tripleText(fact));
  if (!statesIt && !isAllergy) return fact;
  const changes = fact.changes.filter(({ fact: number }) => !isSameClaim(fact, targets.get(number) ?? fact));
  return { ...fact, over: false, until: "", changes };
}

function isSameClaim(a: Wording, b: Wording): boolean {
  return isSameSlot(a, b) && normalName(a.object) === normalName(b.object);
}

function isSameSlot(a: Wording, b: Wording): boolean {
  return normalName(a.predicate) === normalName(b.predicate) && normalName(a.subject) === normalName(b.subject);
}

/** The changes that a statement can make. A number that stands for nothing is passed over. */
function linksOf(fact: ExtractedFact, line: Line, targets: Map<number, Target>): Linked {
  const named = fact.changes.flatMap(({ fact: number, how }) => {
    const target = targets.get(number);
    // The assistant's word changes nothing that the user said.
    return target && (line.citable || target.subject === line.speaker) ? [{ how, target }] : [];
  });
  const linked = [...new Map(named.map((link) => [link.target, link])).values()];
  const isRecent = !isLongOver(statedDates(fact, line).validUntil, line.createdAt);
  if (!fact.over || fact.kind === "event") return linked;
  // Restating a fact as over ends it, so that is checked like any other change, whether or not the model says so.
  const changes = linked.filter(({ how }) => how !== "repeats" && how !== "replaces");
  const restated = [...targets.values()].filter(
    (target) =>
      isRecent && target.isOpen && isSameClaim(fact, target) && !changes.some((link) => link.target === target),
  );
  const isOneOff = (target: Target): boolean => target.kind === "plan" && changes.length > 0;
  return [
    ...changes,
    ...restated.filter((target) => !isOneOff(target)).map((target) => ({ how: "ends" as const, target })),
  ];
}

/** Fills in what a statement leaves to the fact that it speaks of: "Sorry, Tuesdays" holds since Thursdays was told. */
function inContext(fact: ExtractedFact, linked: Linked, line: Line): ExtractedFact {
  const restates = linked.some(({ how, target }) => (how === "ends" || how === "cancels") && isSameClaim(fact, target));
  const over = restates || (fact.over && (fact.kind !== "event" || linked.some(({ how }) => how === "corrects")));
  const isPast = (date: string): boolean => (periodOf(date, line.utcOffset)?.first ?? 0) <= line.createdAt.getTime();
  const dated = linked.find(({ how, target }) => {
    if (over || !target.from.startsWith(fact.from)) return false;
    if (how === "corrects") return target.kind === fact.kind;
    if (target.kind === "plan" && fact.kind !== "plan") return how !== "cancels" && isPast(target.from);
    return how === "repeats" && target.kind === fact.kind && (fact.kind === "event" || fact.kind === "plan");
  });
  const from = dated?.target.from ?? fact.from;
  return { ...fact, over, from, kind: over && fact.kind === "event" ? "state" : statedKind({ ...fact, from }, line) };
}

function typeOf(type: ExtractedFact["objectType"]): EntityType | null {
  return type === "NONE" ? null : type;
}

function toStatement(
  fact: ExtractedFact,
  line: Line,
  linked: Linked,
  targets: Map<number, Target>,
): Omit<ExtractedStatement, "scope" | "source"> {
  const { subject, predicate, object, kind, over, oneValue } = fact;
  const dates = statedDates(fact, line);
  const retiring = linked.filter(({ how }) => how !== "repeats");
  // "I switched this year" must not undo all of a value that was told this year, so it starts as late as it can.
  const period = kind === "state" && !over ? periodOf(fact.from, line.utcOffset) : null;
  const isWithin = ({ how, target }: Linked[number]): boolean =>
    how === "replaces" && target.kind === "state" && target.from !== fact.from && target.from.startsWith(fact.from);
  if (period && !dates.validUntil && retiring.some(isWithin)) {
    dates.validAt = new Date(Math.min(period.last, line.createdAt.getTime()));
  }
  const takesOver = retiring.some(({ target }) => target.kind === "state");
  const date = dates.validAt && formatDate(dates.validAt, line.utcOffset, dates.validAtPrecision ?? "day");
  const inSlot = [...targets.values()].filter((target) => target.isOpen && isSameSlot(target, fact));
  const isBeside = !oneValue && retiring.length === 0 && !inSlot.some((target) => isSameClaim(fact, target));
  return {
    subject: { name: subject, typeIfNew: subject === ASSISTANT ? "ROLE" : typeOf(fact.subjectType) },
    predicate,
    object: { name: object, type: typeOf(fact.objectType) },
    occasion: occasionOf(over ? undefined : kind, date ?? undefined, takesOver),
    kind: over && kind === "plan" ? undefined : kind,
    text: sentenceOf(fact, line, linked),
    confidence: Math.min(Math.max(fact.confidence, 0), 1),
    saidAt: line.createdAt,
    utcOffset: line.utcOffset,
    ...dates,
    ends: over && !isLongOver(dates.validUntil, line.createdAt),
    // "I also work at a café" must not end the main job, where an app made that predicate exclusive.
    exclusive: isBeside && inSlot.length > 0 ? false : undefined,
    sensitive: fact.sensitive,
    inProfile: fact.profile && line.role !== ASSISTANT,
    oneValue,
    links: linked.map(({ how, target }) => ({ how, ...target.ref })),
  };
}

/** A repeat in passing must not take the place of a fuller sentence. */
function sentenceOf(fact: ExtractedFact, line: Line, linked: Linked): string | undefined {
  const text = oneLine(truncate(fact.text, MOST_TEXT_CHARS));
  const addsNothing = linked.some(({ how, target }) => how === "repeats" && (target.text?.length ?? 0) >= text.length);
  return text === "" || addsNothing || copiesExample(text, line.text) ? undefined : text;
}

/** Another name counts if the quote uses it. Lockers 214 and 215 are never one. */
function aliasesOf(name: string, otherNames: ExtractionReply["otherNames"], quote: string): string[] {
  return otherNames
    .filter((each) => normalName(each.name) === normalName(name) && each.otherName.length <= limits.nameChars)
    .map(({ otherName }) => oneLine(otherName))
    .filter((other) => findQuote(quote, other) && [numbersIn(name), ""].includes(numbersIn(other)));
}

/** In a group chat "user" is whoever wrote the message, so that two people's facts never meet under one subject. */
function subjectOf(named: string, line: Line): string {
  const lower = named.toLowerCase();
  if (SELF.has(lower) || lower === line.speaker.toLowerCase()) return line.speaker;
  const user = line.role === "user" ? line.speaker : USER;
  return THE_USER.has(lower) ? user : named.replace(/^(?:the )?user(?=['’]s )/i, () => user);
}
