import { USER } from "@/contract/facts";
import { limits } from "@/contract/limits";
import { oneLine } from "@/contract/text";
import type { Stretch } from "@/memory/core/text/sentences";
import { isBare } from "@/memory/facts/claims/terms";
import type { Statement } from "@/memory/facts/statement";
import type { Line } from "@/memory/log/transcript";
import { copiesExample } from "./examples";
import type { ExtractedFact } from "./extraction-reply";
import { restsOnPastedText } from "./pasted-text";
import { isLongOver, statedDates } from "./stated-dates";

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

/** Keeps what a model's reply can prove: a whole claim, with its quote in a message that facts may rest on. */
export function toStatements(facts: ExtractedFact[], lines: Line[], scope: string): Statement[] {
  const statements = facts.flatMap((fact) => toStatement(fact, lines[fact.message - 1], scope) ?? []);
  // A model that loops says the same thing many times.
  return [...new Map(statements.map((statement) => [JSON.stringify(statement), statement])).values()];
}

function toStatement(fact: ExtractedFact, line: Line | undefined, scope: string): Statement | null {
  if (!line?.citable) return null;
  const found = findQuote(line.text, fact.quote);
  if (!found || copiesExample(fact, line.text)) return null;

  const subject = subjectOf(oneLine(fact.subject), line);
  const predicate = oneLine(fact.predicate.replaceAll("_", " ")).toLowerCase();
  const object = oneLine(fact.object);
  if ([subject, predicate, object].some((part) => part === "" || part.length > limits.nameChars)) return null;
  if (subject === line.speaker && restsOnPastedText(line.text, found, { subject, predicate, object })) return null;

  const dates = statedDates(fact, line);
  return {
    subject: { name: subject },
    predicate,
    object: { name: object, type: fact.objectType === "NONE" ? null : fact.objectType },
    scope,
    confidence: Math.min(Math.max(fact.confidence, 0), 1),
    saidAt: line.createdAt,
    utcOffset: line.utcOffset,
    ...dates,
    exclusive: (fact.oneValue && !isBare(predicate)) || undefined,
    ends: fact.state !== "holds" && !isLongOver(dates.validUntil, line.createdAt),
    source: {
      messageId: line.messageId,
      sequence: line.sequence,
      quote: line.text.slice(found.start, found.end),
      quoteStart: line.start + found.start,
    },
  };
}

/** In a group chat "user" is whoever wrote the message, so that two people's facts never meet under one subject. */
function subjectOf(named: string, line: Line): string {
  const lower = named.toLowerCase();
  if (SELF.has(lower) || lower === line.speaker.toLowerCase()) return line.speaker;
  const user = line.role === "user" ? line.speaker : USER;
  return THE_USER.has(lower) ? user : named.replace(/^(?:the )?user(?=['’]s )/i, () => user);
}
