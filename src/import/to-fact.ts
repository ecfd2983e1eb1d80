import type { NewFact } from "@/client/types";
import { entityType } from "@/contract/facts";
import type { FileRecord } from "./entries";
import { textOf } from "./entries";
import type { TimeReader } from "./time-reader";

function timeOf(written: unknown, times: TimeReader): string | undefined {
  return written == null || written === "" ? undefined : times.read(written);
}

/** Mem0's memories are sentences, with no subject or predicate to take from them. */
export function fromMem0(memory: FileRecord, times: TimeReader): NewFact {
  const saidAt = timeOf(memory.updated_at ?? memory.updatedAt ?? memory.created_at ?? memory.createdAt, times);
  return { predicate: "noted:", object: (memory.memory ?? memory.content) as string, saidAt };
}

/** A fact that Memory Soda had superseded ends when that happened. `types` is by the entity's name in lower case. */
export function fromMemorySoda(fact: FileRecord, times: TimeReader, types: Map<string, unknown>): NewFact {
  const validAt = timeOf(fact.validAt, times);
  const ends = [fact.validUntil, fact.invalidAt].flatMap((end) => timeOf(end, times) ?? []);
  const [end] = ends.sort((a, b) => Date.parse(a) - Date.parse(b));
  const isAfter = (a?: string, b?: string): boolean => Date.parse(a ?? "") > Date.parse(b ?? "");
  const recordedAt = timeOf(fact.recordedAt, times);
  const type = entityType.safeParse(types.get(textOf(fact.object).toLowerCase())).data ?? "THING";
  return {
    subject: fact.subject,
    predicate: fact.predicate,
    object: fact.object,
    objectType: fact.objectIsEntity ? type : null,
    confidence: fact.confidence ?? undefined,
    // A plan was said before it begins. An export does not say when, and its start will do to order it.
    saidAt: isAfter(validAt, recordedAt) ? recordedAt : validAt,
    validAt,
    validUntil: isAfter(validAt, end) ? validAt : end,
    pinned: fact.pinned || undefined,
    scope: fact.scope ?? undefined,
  } as NewFact;
}
