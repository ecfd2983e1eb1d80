import { createHash } from "node:crypto";
import { wordsColumnOf } from "@/memory/core/text/search-columns";
import { normalName } from "../normal-name";
import type { FactRow } from "../rows";

export type Wording = Pick<FactRow, "subject" | "predicate" | "object">;
type Keys = Pick<FactRow, "subjectKey" | "predicateKey" | "objectKey" | "slot" | "words">;

const KEY_BYTES = 12;

function hash(text: string): string {
  return createHash("sha256").update(text).digest().toString("base64url", 0, KEY_BYTES);
}

/** Equal for two spellings of one name. */
export function keyOf(name: string): string {
  return hash(normalName(name));
}

/** A slot is one subject's predicate, such as `user lives in`. Its facts are its values. */
export function slotOf(subjectKey: string, predicateKey: string): string {
  return hash(subjectKey + predicateKey);
}

/** A fact's keywords, as lists search them. */
export function searchWords({ subject, predicate, object }: Wording, text?: string | null): string {
  return wordsColumnOf(subject, predicate, object, text ?? "");
}

export function keysOf({ subject, predicate, object }: Wording): Keys {
  const subjectKey = keyOf(subject);
  const predicateKey = keyOf(predicate);
  return {
    subjectKey,
    predicateKey,
    objectKey: keyOf(object),
    slot: slotOf(subjectKey, predicateKey),
    words: searchWords({ subject, predicate, object }),
  };
}

/** Orders tellings that are otherwise equal. It outlives a deletion, so it has too few bits to identify the fact. */
export function tiebreakOf({ slot, objectKey }: Keys): number {
  return Buffer.from(hash(slot + objectKey), "base64url").readInt16BE();
}

export function tripleText({ subject, predicate, object }: Wording): string {
  return `${subject} ${predicate.replaceAll("_", " ")} ${object}`;
}

/** The words that a fact's vector is made from. Whoever compares a new claim with stored facts embeds the same. */
export function factText(fact: Wording & { text?: string | null }): string {
  return fact.text ?? tripleText(fact);
}
