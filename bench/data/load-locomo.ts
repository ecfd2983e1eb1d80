import {
  type Conversation,
  type Corpus,
  DEFAULT_DATA_FOLDER,
  eachTurn,
  type Observation,
  type Question,
  readJson,
  type Turn,
} from "./corpus";

type RawTurn = { speaker: string; dia_id: string; text: string; blip_caption?: string };
type RawObservations = Record<string, [text: string, sources: string | string[]][]>;
type RawSample = {
  sample_id: string;
  conversation: Record<string, string | RawTurn[]>;
  observation: Record<string, RawObservations>;
  qa: { question: string; evidence: string[]; category: number }[];
};

/** Category 5 is left out: its questions have no answer in the conversation. */
const CATEGORIES: Record<number, string> = {
  1: "multi-hop",
  2: "temporal",
  3: "open-domain",
  4: "single-hop",
};

/** One corpus for each pair of speakers. */
export function loadLocomo(dataFolder: string = DEFAULT_DATA_FOLDER): Corpus[] {
  return readJson<RawSample[]>(dataFolder, "locomo", "locomo5.json").map(toCorpus);
}

function toCorpus(sample: RawSample): Corpus {
  const sessions = Object.entries(sample.conversation).flatMap(([id, turns]) =>
    Array.isArray(turns) ? [{ id, turns: turns.map(toTurn) }] : [],
  );
  const known = new Set(sessions.flatMap(({ turns }) => turns.map((turn) => turn.id)));
  const conversations = sessions.map(
    ({ id, turns }): Conversation => ({
      id,
      startedAt: parseSessionTime(String(sample.conversation[`${id}_date_time`])),
      turns,
      observations: toObservations(sample.observation[`${id}_observation`] ?? {}, known),
    }),
  );
  const questions = sample.qa.flatMap((raw): Question[] => {
    const category = CATEGORIES[raw.category];
    const evidence = eachTurn(citedIds(raw.evidence, known));
    return category && evidence.length > 0 ? [{ text: raw.question, category, chat: sample.sample_id, evidence }] : [];
  });
  return { name: sample.sample_id, conversations, questions };
}

function toTurn(raw: RawTurn): Turn {
  const photo = raw.blip_caption ? ` [photo: ${raw.blip_caption}]` : "";
  return { id: raw.dia_id, role: "user", speaker: raw.speaker, text: raw.text + photo };
}

function toObservations(bySpeaker: RawObservations, known: Set<string>): Observation[] {
  return Object.entries(bySpeaker)
    .flatMap(([speaker, observations]) =>
      observations.map(([text, sources]) => ({
        speaker,
        text,
        sourceIds: citedIds([sources].flat(), known),
      })),
    )
    .filter((observation) => observation.sourceIds.length > 0);
}

/** One label may hold several ids, and a few name no turn. */
function citedIds(labels: string[], known: Set<string>): string[] {
  const ids = labels.join(" ").match(/D\d+:\d+/g) ?? [];
  return [...new Set(ids)].filter((id) => known.has(id));
}

/** "1:56 pm on 8 May, 2023", read as UTC. */
function parseSessionTime(text: string): Date {
  const [time, day] = text.split(" on ");
  return new Date(`${day} ${time} UTC`);
}
