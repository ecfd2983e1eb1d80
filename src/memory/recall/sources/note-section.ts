import { groupBy } from "@/contract/group-by";
import type { IndexedNotePassage, NoteVersion } from "@/memory/index/note-store";
import { noteLine, passageLines } from "@/memory/notes/note-lines";
import { countTokens } from "@/models/tokens";
import type { Addition, Block, Section } from "../block/block";
import { NOTES_HEADING } from "../block/lines";
import { bestFirst, type Candidate } from "../ranking/candidate";

export interface NoteCandidate extends Candidate {
  passage: IndexedNotePassage;
  version: NoteVersion;
  key: string;
  /** Where the passage stands in the version, from 0. */
  place: number;
  /** The name of its dataset, if that is a shared one. */
  shared: string | null;
}

export function isNote(candidate: Candidate): candidate is NoteCandidate {
  return candidate.kind === "note";
}

const HEADING_TOKENS = countTokens(NOTES_HEADING);

export class NoteSection implements Section {
  readonly isFull = false;
  readonly isCounted = false;
  /** Each with the line that it stands under. One that the profile shows has none. */
  private readonly kept = new Map<NoteCandidate, string | null>();
  private readonly titles = new Set<string>();
  private readonly sayings = new Set<string>();

  constructor(private readonly block: Block) {}

  /** Best first. */
  get notes(): NoteCandidate[] {
    return [...this.kept.keys()].sort(bestFirst);
  }

  offer(candidate: NoteCandidate): Addition | "repeated" {
    const { id, passage, saidAt, shared } = candidate;
    if (this.block.profile.notePassageIds.includes(id)) return { tokens: 0, add: () => this.kept.set(candidate, null) };
    const title = noteLine(passage.title, saidAt, shared);
    const saying = `${title}${passage.heading}\n${passage.text}`;
    if (this.sayings.has(saying)) return "repeated";
    let { tokens } = passage;
    if (this.titles.size === 0) tokens += HEADING_TOKENS;
    if (!this.titles.has(title)) tokens += countTokens(title);
    return {
      tokens,
      add: () => {
        this.kept.set(candidate, title);
        this.titles.add(title);
        this.sayings.add(saying);
      },
    };
  }

  /** The best note comes first, and each has its passages in the order of its text. */
  render(): string {
    let text = "";
    const shown = this.notes.filter((candidate) => this.kept.get(candidate));
    for (const [title, under] of groupBy(shown, (candidate) => this.kept.get(candidate))) {
      const byNote = [...groupBy(under, ({ passage }) => passage.note).values()];
      const inOrder = byNote.flatMap((ofOne) => ofOne.sort((a, b) => a.place - b.place));
      text += title + inOrder.map(({ passage }) => passageLines(passage)).join("");
    }
    return text && NOTES_HEADING + text;
  }
}

export function notesIn(block: Block): NoteCandidate[] {
  return (block.sections.get("note") as NoteSection).notes;
}
