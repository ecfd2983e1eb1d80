import { groupBy } from "@/contract/group-by";
import type { Metadata } from "@/contract/where";
import { tripleText } from "@/memory/facts/claims/wording";
import { countedTellings } from "@/memory/facts/visibility";
import type { DatasetIndex } from "@/memory/index/dataset-index";
import type { IndexedFact, IndexedMessage, Span } from "@/memory/index/items";
import type { IndexedNote, NoteVersion } from "@/memory/index/note-store";
import { factLine, hasEnded } from "@/memory/recall/block/lines";
import type { FilteredItem, RecallFilter } from "@/memory/recall/view/recall-filter";
import { visibilityOf } from "@/memory/recall/view/visibility";
import type { DatasetState } from "@/projects/access";

/** A fact, a note or a user's message, for a caller that knows only one kind of item. Times are in milliseconds. */
export interface Memory {
  id: string;
  kind: "fact" | "note" | "quote";
  /** The id of the fact, the note or the message. */
  itemId: string;
  dataset: DatasetState;
  scope: string;
  /** The thread that it takes metadata from. */
  threadId: string | null;
  text: string;
  metadata: Metadata;
  createdAt: number;
  updatedAt: number;
}

/** What a filter is shown: at least the fields that it says it reads. */
export type Described = Pick<Memory, "dataset" | "scope" | "metadata"> & Partial<Memory>;

export interface Selection {
  accepts(memory: Described): boolean;
  /** Whether it looks at metadata, so that every thread's must be read first. */
  readsMetadata: boolean;
  /** Whether it looks at a memory's id, text or times. */
  readsItem: boolean;
}

/** Where a UUID's version stands. Soda's own ids have one below 8. */
const VERSION_AT = 14;

/**
 * A fact or a message that is rewritten becomes a note, and must keep its id. The index cannot hold two items under one
 * id, so the note takes this twin, which differs in one bit. The twin of a twin is the original.
 */
export function twinId(id: string): string {
  const version = Number.parseInt(id.charAt(VERSION_AT), 16) ^ 8;
  return id.slice(0, VERSION_AT) + version.toString(16) + id.slice(VERSION_AT + 1);
}

export function idOfNote(noteId: string): string {
  return noteId.charAt(VERSION_AT) >= "8" ? twinId(noteId) : noteId;
}

/** What `soda import` gives a sentence that has no predicate. */
const NO_PREDICATE = "noted:";

type Range = { fromSequence: number; toSequence: number };
const extractedRanges = new WeakMap<DatasetIndex, { version: number; byThread: Map<string, Range[]> }>();

/** Sees the items of an index as memories. */
export class MemoryReader {
  constructor(
    private readonly index: DatasetIndex,
    private readonly dataset: DatasetState,
    private readonly filter: RecallFilter,
    private readonly threadMetadata?: Map<string | null, Metadata>,
  ) {}

  /** The item of any kind, whether or not it is current. */
  item(itemId: string): FilteredItem | undefined {
    const { facts, notes, passages } = this.index;
    return facts.all.get(itemId) ?? notes.get(itemId) ?? passages.messages.get(itemId);
  }

  /** All that a list holds: current facts, notes, and the messages that no extraction has read. */
  *current(): Generator<FilteredItem> {
    const { facts, notes, passages } = this.index;
    for (const fact of facts.all.values()) if (!visibilityOf(facts, fact, this.filter, []).hiddenReason) yield fact;
    yield* notes.timeline.newestFirst();
    for (const message of passages.messages.values()) if (!this.isExtracted(message)) yield message;
  }

  /** Whether facts now stand for a message. */
  isExtracted({ id, thread, sequence }: IndexedMessage): boolean {
    const { index } = this;
    let known = extractedRanges.get(index);
    if (known?.version !== index.version) {
      const rows = [...index.episodes.values()].map(({ row }) => row);
      known = { version: index.version, byThread: groupBy(rows, ({ threadId }) => threadId) };
      extractedRanges.set(index, known);
    }
    const covers = ({ fromSequence, toSequence }: Range): boolean => fromSequence <= sequence && sequence <= toSequence;
    return [...index.facts.byMessage.get(id)].length > 0 || Boolean(known.byThread.get(thread.id)?.some(covers));
  }

  /**
   * The item as a memory, or undefined if it is none or `accepts` refuses it. A fact has the metadata of each thread
   * that told it, and passes if any of those does.
   */
  memory(item: FilteredItem, accepts: Selection["accepts"] = () => true): Memory | undefined {
    if ("tellings" in item) return this.ofFact(item).findLast(accepts);
    return ("versions" in item ? [this.ofNote(item)] : item.isAssistant ? [] : [this.ofMessage(item)]).find(accepts);
  }

  /** A filter for recall. It is called on thousands of items, so it caches its answer for each scope or thread. */
  admitter({ accepts, readsMetadata, readsItem }: Selection): (item: FilteredItem) => boolean {
    const answers = new Map<unknown, boolean>();
    const answer = (key: unknown, scope: string, metadata: Metadata = null): boolean => {
      if (!answers.has(key)) answers.set(key, accepts({ dataset: this.dataset, scope, metadata }));
      return answers.get(key) as boolean;
    };
    return (item) => {
      if (!readsItem && "thread" in item) {
        const { thread } = item;
        const key = readsMetadata ? thread : thread.scope;
        return !item.isAssistant && answer(key, thread.scope, this.threadMetadata?.get(thread.id));
      }
      if (readsItem || readsMetadata || "thread" in item) return this.memory(item, accepts) !== undefined;
      const { scope } = "versions" in item ? (item.versions.at(-1) as NoteVersion) : item;
      return answer(scope, scope);
    };
  }

  /** A fact's text, with its dates if it is over or only planned. */
  private textOf(fact: IndexedFact): string {
    const span = (fact.spans.findLast(({ replacedAt }) => replacedAt === null) ?? fact.spans.at(-1)) as Span;
    const { now } = this.filter;
    const holds =
      span.kind !== "event" &&
      span.kind !== "plan" &&
      !hasEnded(span, now) &&
      span.validAt <= Math.max(now, fact.saidAt);
    if (holds) return fact.text ?? (fact.predicate === NO_PREDICATE ? fact.object : tripleText(fact));
    return factLine(fact, span, this.filter).slice("- ".length, -1).replaceAll("  (", " (");
  }

  private ofFact(fact: IndexedFact): Memory[] {
    const told = countedTellings(fact, this.filter);
    const textOf = (): string => this.textOf(fact);
    return told.map(({ threadId }) => ({
      id: fact.id,
      kind: "fact",
      itemId: fact.id,
      dataset: this.dataset,
      scope: fact.scope,
      threadId,
      // Most filters never look at it.
      get text() {
        return textOf();
      },
      metadata: { ...this.threadMetadata?.get(threadId), ...fact.metadata },
      createdAt: told[0]?.saidAt ?? fact.saidAt,
      updatedAt: fact.saidAt,
    }));
  }

  private ofNote({ id, versions, passages }: IndexedNote): Memory {
    const [first, latest] = [versions[0], versions.at(-1)] as [NoteVersion, NoteVersion];
    return {
      id: idOfNote(id),
      kind: "note",
      itemId: id,
      dataset: this.dataset,
      scope: latest.scope,
      threadId: null,
      get text() {
        return latest.passages.map((number) => passages.get(number)?.text).join("\n");
      },
      metadata: latest.metadata,
      createdAt: first.recordedAt,
      updatedAt: latest.recordedAt,
    };
  }

  private ofMessage({ id, thread, passages, saidAt }: IndexedMessage): Memory {
    return {
      id,
      kind: "quote",
      itemId: id,
      dataset: this.dataset,
      scope: thread.scope,
      threadId: thread.id,
      get text() {
        return passages.map(({ text }) => text).join(" ");
      },
      metadata: this.threadMetadata?.get(thread.id) ?? null,
      createdAt: saidAt,
      updatedAt: saidAt,
    };
  }
}
