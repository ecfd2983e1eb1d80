import { tripleText } from "@/memory/facts/claims/wording";
import { Collection, ITEM_BYTES, type RowVector } from "./collection";
import { Groups } from "./groups";
import type { IndexedFact, Stored } from "./items";
import { TimeOrder } from "./time-order";

export type FactRecord = Omit<Stored<IndexedFact>, "saidAt">;

/** Oldest first. Ids rise with time, so they order what was said at one instant. */
export function compareFacts(a: IndexedFact, b: IndexedFact): number {
  return a.saidAt - b.saidAt || (a.id < b.id ? -1 : Number(a.id > b.id));
}

/** A dataset's facts, and the ways to them from messages, entities and each other. */
export class FactStore {
  readonly all = new Collection<IndexedFact>(ITEM_BYTES.fact, (fact) => `${tripleText(fact)} ${fact.text ?? ""}`);
  readonly timeline = new TimeOrder<IndexedFact>((fact) => fact.saidAt, compareFacts);
  readonly pinned = new Set<IndexedFact>();
  readonly byMessage = new Groups<IndexedFact>();
  readonly byEntity = new Groups<IndexedFact>();
  readonly byTopic = new Groups<IndexedFact>();

  put(record: FactRecord, vector: RowVector): void {
    const known = this.all.get(record.id);
    if (known) this.unlink(known);
    const saidAt = record.tellings.at(-1)?.saidAt ?? record.recordedAt;
    const fact = this.all.put({ ...record, saidAt }, vector);
    this.timeline.add(fact);
    if (fact.pinned) this.pinned.add(fact);
    for (const [groups, key] of this.linksOf(fact)) groups.add(key, fact);
  }

  remove(id: string): void {
    const fact = this.all.remove(id);
    if (fact) this.unlink(fact);
  }

  private unlink(fact: IndexedFact): void {
    this.timeline.remove(fact);
    this.pinned.delete(fact);
    for (const [groups, key] of this.linksOf(fact)) groups.delete(key, fact);
  }

  private linksOf(fact: IndexedFact): [Groups<IndexedFact>, string | null][] {
    const links: [Groups<IndexedFact>, string | null][] = [
      [this.byTopic, fact.topic],
      [this.byEntity, fact.subjectEntityId],
      [this.byEntity, fact.objectEntityId],
    ];
    for (const { messageId } of fact.tellings) links.push([this.byMessage, messageId]);
    return links;
  }
}
