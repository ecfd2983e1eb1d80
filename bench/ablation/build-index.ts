import { defaultSettings } from "@/contract/settings/settings";
import { factText } from "@/memory/facts/claims/wording";
import { DatasetIndex } from "@/memory/index/dataset-index";
import type { FactRecord } from "@/memory/index/fact-store";
import type { PassageRecord } from "@/memory/index/passage-store";
import { quotedTokens } from "@/memory/passages/quote-line";
import { splitPassages } from "@/memory/passages/split-passages";
import type { Conversation, Corpus } from "../data/corpus";
import { toFact } from "../soda/replay";

export type VectorOf = (text: string) => Float32Array | null;

/** A message's id is its turn's id. */
function passagesOf({ id: threadId, startedAt, turns }: Conversation): PassageRecord[] {
  const saidAt = startedAt.getTime();
  const roles: string[] = defaultSettings.semantic.extractRoles;
  return turns.flatMap((turn, position) =>
    (roles.includes(turn.role) ? splitPassages(turn.text) : []).map(({ start, end }) => {
      const text = turn.text.slice(start, end);
      const message = { messageId: turn.id, threadId, sequence: position + 1, speaker: turn.speaker ?? turn.role };
      const passage = { id: `${turn.id}@${start}`, start, text, tokens: quotedTokens(text) };
      return { ...passage, ...message, scope: "", tags: [], saidAt, utcOffset: 0, recordedAt: saidAt };
    }),
  );
}

function factsOf({ id, startedAt, turns, observations }: Conversation): FactRecord[] {
  const at = startedAt.getTime();
  return observations.flatMap((observation, position) => {
    const turn = turns.find((each) => each.id === observation.sourceIds[0]);
    if (!turn) return [];
    const { subject, predicate, object, quote } = toFact(observation, { time: "", text: turn.text });
    const source = { messageId: turn.id, tags: [], episodeId: null, quote, quoteStart: turn.text.indexOf(quote) };
    const span = { validAt: at, validUntil: null, utcOffset: 0, confidence: 1, recordedAt: at, replacedAt: null };
    return {
      ...{ id: `${id}#${position}`, scope: "", subject, predicate, object, topic: `${subject} ${predicate}` },
      ...{ subjectEntityId: subject, objectEntityId: null, objectKey: object },
      ...{
        exclusive: false,
        pinned: false,
        recordedAt: at,
        text: null,
        sensitive: null,
        inProfile: null,
        metadata: null,
      },
      spans: [
        {
          ...span,
          kind: "state",
          validAtPrecision: "day",
          validUntilPrecision: "day",
          supersededBy: null,
          reason: null,
          invalidAt: null,
        },
      ],
      tellings: [
        { ...source, text: null, saidAt: at, ofThePast: false, recordedAt: at, withdrawnAt: null, withdrawal: null },
      ],
    };
  });
}

/** Every text that `buildIndex` and the corpus's questions want a vector for. */
export function textsOf({ conversations, questions }: Corpus): string[] {
  const passages = conversations.flatMap(passagesOf).map((passage) => passage.text);
  const facts = conversations.flatMap(factsOf).flatMap((fact) => [factText(fact), fact.subject]);
  return [...new Set([...passages, ...facts, ...questions.map((question) => question.text)])];
}

/** The index that a server would hold once the corpus is loaded, made with no database. */
export function buildIndex(corpus: Corpus, vectorOf: VectorOf, options: { facts: boolean }): DatasetIndex {
  const index = new DatasetIndex(null);
  for (const conversation of corpus.conversations) {
    for (const passage of passagesOf(conversation)) index.passages.put(passage, vectorOf(passage.text));
    for (const fact of options.facts ? factsOf(conversation) : []) {
      index.facts.put(fact, vectorOf(factText(fact)));
      const entity = { id: fact.subject, name: fact.subject, type: "PERSON" as const, mergedInto: null };
      index.entities.put(entity, vectorOf(fact.subject));
    }
  }
  return index;
}
