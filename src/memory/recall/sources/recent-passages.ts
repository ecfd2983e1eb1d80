import { CUES } from "@/memory/core/text/cues";
import { TRAIT } from "@/memory/core/text/traits/traits";
import type { IndexedMessage, IndexedPassage } from "@/memory/index/items";
import { isAtPlace } from "../query/read-query";
import { messageHiddenReason } from "../view/recall-filter";
import { CUE, cuesOf, traitsOfPassage } from "./own-signals";
import { GUESSABLE, recentCount, type Search } from "./source";

/** How many messages are looked through, from the newest. */
const MAX_READ = 600;
const RECENT_REPLIES = 2;
/** A query with more terms that names a place, as "my second visit to the dentist" does, is not after a list. */
const FEW_TERMS = 3;
const NO_SUBJECT = /^(?:just |finally )?(?:[a-z]{3,}ed|got|went|had|been|bought|took|sold) /i;

/** What a query may be after though it shares no word with it, from the newest. */
export function recentPassages(search: Search): IndexedPassage[] {
  const { query } = search;
  const { asks, place } = query;
  const topics = query.vector ? 0 : query.sensitiveTopics & GUESSABLE;

  function newest(count: number, choose: (message: IndexedMessage) => IndexedPassage | undefined): IndexedPassage[] {
    const { index, filter } = search.view;
    const chosen: IndexedPassage[] = [];
    let read = 0;
    for (const message of index.passages.timeline.newestFirst(filter.since, filter.until)) {
      if (chosen.length === count || read++ === MAX_READ) break;
      const passage = messageHiddenReason(filter, message) ? undefined : choose(message);
      if (passage) chosen.push(passage);
    }
    return chosen;
  }

  function isAboutUser(passage: IndexedPassage): boolean {
    const traits = traitsOfPassage(passage);
    if (topics) return (traits & topics) !== 0;
    // Many languages leave "I" out, and so does casual English.
    return (
      !(traits & TRAIT.statesNothing) &&
      (NO_SUBJECT.test(passage.text) ||
        (cuesOf(passage, passage.text) & CUE.firstPerson) !== 0 ||
        /\P{ASCII}\p{L}/u.test(passage.text))
    );
  }

  if (place !== null && query.terms.length <= FEW_TERMS && (asks.assistant || !asks.personal)) {
    return newest(RECENT_REPLIES, ({ passages }) => passages.find((passage) => isAtPlace(passage, query)));
  }
  if (asks.promise) {
    const isPromise = ({ text }: IndexedPassage): boolean => CUES.promise.test(text);
    return newest(RECENT_REPLIES, ({ isAssistant, passages }) =>
      isAssistant ? passages.slice(0, 3).find(isPromise) : undefined,
    );
  }
  return newest(recentCount(query), ({ isAssistant, passages }) =>
    isAssistant ? undefined : passages.slice(0, 1).find(isAboutUser),
  );
}
