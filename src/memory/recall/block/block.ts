import type { ProfileLine } from "@/contract/profile";
import type { Outcome } from "@/contract/recall";
import type { Stretch } from "@/memory/core/text/sentences";
import type { Candidate, Kind } from "../ranking/candidate";

/** What heads the block whatever the query. */
export interface Profile {
  text: string;
  tokens: number;
  lines: ProfileLine[];
  /** The parts of passages that it quotes. */
  quotes: { id: string; parts: Stretch[] }[];
  /** The passages of the pinned notes that it holds. */
  notePassageIds: string[];
  /** The facts that it states. */
  factIds: string[];
  /** Instructions that the timeline still believes, though a later one has replaced them. */
  withdrawnFactIds: string[];
  /** The words of messages that are not to be quoted after it, since it shows them or they were taken back. */
  stretches: (Stretch & { messageId: string; isWithdrawn: boolean })[];
}

/** What adding a candidate would cost, and how to add it. */
export interface Addition {
  tokens: number;
  add(): void;
}

/** The part of the block that holds one kind of item. */
export interface Section {
  /** Whether it holds as many as it may. */
  readonly isFull: boolean;
  /** Whether its room is counted in items, so that a short one is no better than a long one. */
  readonly isCounted: boolean;
  /** Changes nothing. An outcome says why the candidate would add nothing. */
  offer(candidate: Candidate): Addition | Outcome;
  render(): string;
}

/** The context block as it fills. `tokens` is at all times the exact count of what `render` gives. */
export class Block {
  tokens: number;
  /** In the order in which they are shown. */
  readonly sections = new Map<Kind, Section>();
  /** The ids of the items that it holds. */
  readonly ids = new Set<string>();

  constructor(
    readonly profile: Profile,
    readonly maxTokens: number,
  ) {
    this.tokens = profile.tokens;
  }

  sectionOf({ kind }: Candidate): Section {
    return this.sections.get(kind) as Section;
  }

  /** Null if it was added. Otherwise nothing has changed. */
  add(candidate: Candidate): Outcome | null {
    const section = this.sectionOf(candidate);
    const addition = section.isFull ? "no_room" : section.offer(candidate);
    if (typeof addition === "string") return addition;
    if (this.tokens + addition.tokens > this.maxTokens) return "no_room";
    addition.add();
    this.tokens += addition.tokens;
    this.ids.add(candidate.id);
    return null;
  }

  render(): string {
    // A blank line parts two sections only after a bracket, where it is free: ")\n\n" is one token, as ")\n" is.
    return [this.profile.text, ...[...this.sections.values()].map((section) => section.render())]
      .filter((text) => text !== "")
      .reduce((block, text) => block + (/\w\)\n$/.test(block) ? "\n" : "") + text, "");
  }
}
