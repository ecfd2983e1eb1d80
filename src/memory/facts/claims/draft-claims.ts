import { and, eq, isNull, sql } from "drizzle-orm";
import { USER } from "@/contract/facts";
import { addToGroup, groupBy } from "@/contract/group-by";
import { oneLine } from "@/contract/text";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { preparedSelect } from "@/db/prepared";
import { facts } from "@/db/schema/facts";
import { subquery } from "@/db/subquery";
import type { FactRow } from "../rows";
import type { Statement } from "../statement";
import { EntityBook } from "./entity-book";
import { keysOf, searchWords, type Wording } from "./wording";

/** What a fact says, with its entities resolved and its keys computed, and with no dates or sources. */
export type Claim = Wording &
  ReturnType<typeof keysOf> &
  Pick<FactRow, "scope" | "occasion" | "text" | "objectType" | "subjectEntityId" | "objectEntityId">;

/** The same before that, as a statement gives it. */
export type Claimed = Pick<Statement, "subject" | "predicate" | "object" | "scope" | "occasion" | "text">;

/** One distinct claim of a batch, and the fact that it is or will be. */
export interface Draft<Item extends Claimed = Statement> extends Claim {
  id: string;
  /** `relinked`: stored, but with other entities, as when its object was not known to be one. */
  state: "new" | "stored" | "relinked";
  mergedInto: string | null;
  items: Item[];
  /**
   * For a new fact, those with the same words where exactly one of the two has an occasion: see `namesakeConflicts`.
   */
  namesakes: Pick<FactRow, "id" | "occasion" | "mergedInto">[];
  embedding?: { vector: Float32Array; model: string };
}

export interface Drafts<Item extends Claimed = Statement> {
  drafts: Draft<Item>[];
  entities: EntityBook["added"];
}

/** A key for a claim that stays the same when its batch is drafted again, unlike a new fact's id. */
export function identityOf(claim: Pick<Claim, "slot" | "objectKey" | "scope" | "objectType" | "occasion">): string {
  return `${claim.objectType} ${claim.occasion} ${spellingOf(claim)}`;
}

function spellingOf({ slot, objectKey, scope }: Pick<Claim, "slot" | "objectKey" | "scope">): string {
  return slot + objectKey + scope;
}

/** Resolves the entities of a batch and finds the fact that each item repeats, if any. It writes nothing. */
export async function draftClaims<Item extends Claimed>(
  db: Queryable,
  datasetId: string,
  items: Item[],
): Promise<Drafts<Item>> {
  if (items.length === 0) return { drafts: [], entities: [] };
  const mentions = items.flatMap((item) => [item.subject, item.object]);
  const book = await EntityBook.open(db, datasetId, mentions);
  const claimed = items.map((item) => ({ item, claim: claimOf(book, item) }));
  const stored = await storedLike(
    db,
    datasetId,
    claimed.map(({ claim }) => claim),
  );

  const batch = new Map<string, Draft<Item>[]>();
  for (const { item, claim } of claimed) {
    const spelling = spellingOf(claim);
    let draft = sameClaim(batch.get(spelling), claim);
    if (!draft) {
      const fact = sameClaim(stored.get(spelling), claim);
      const alike = [...(stored.get(spelling) ?? []), ...(batch.get(spelling) ?? [])];
      // One of each pair has no occasion, so a thousand events in the same words are not compared with each other.
      const namesakes = fact ? [] : alike.filter(({ occasion }) => (occasion === "") !== (claim.occasion === ""));
      const state = fact ? "stored" : "new";
      draft = { ...claim, id: newId(), mergedInto: null, ...fact, state, items: [], namesakes };
      addToGroup(batch, spelling, draft);
    }
    if (claim.objectEntityId !== null && claim.objectEntityId !== draft.objectEntityId) {
      draft.objectType = claim.objectType;
      draft.objectEntityId = claim.objectEntityId;
      if (draft.state === "stored") draft.state = "relinked";
    }
    if (draft.state === "new" && claim.text) Object.assign(draft, { text: claim.text, words: claim.words });
    draft.items.push(item);
  }
  return { drafts: [...batch.values()].flat(), entities: book.added };
}

function claimOf(book: EntityBook, item: Claimed): Claim {
  const subject = book.subject(item.subject);
  const object = book.object(item.object);
  const wording = {
    subject: subject?.name ?? USER,
    predicate: oneLine(item.predicate),
    object: object?.name ?? oneLine(item.object.name),
  };
  const text = item.text ? oneLine(item.text) : null;
  return {
    ...wording,
    ...keysOf(wording),
    ...(text && { words: searchWords(wording, text) }),
    text,
    occasion: item.occasion ?? "",
    scope: item.scope,
    objectType: object?.type ?? null,
    subjectEntityId: subject?.id ?? null,
    objectEntityId: object?.id ?? null,
  };
}

/** Liking Apple the firm is not liking apple the fruit, but an object with no type may be either. */
function sameClaim<Known extends Pick<Claim, "objectType" | "occasion">>(
  spelt: Known[] = [],
  claim: Claim,
): Known | undefined {
  const alike = spelt.filter((known) => known.occasion === claim.occasion);
  return (
    alike.find((known) => known.objectType === claim.objectType) ??
    alike.find((known) => known.objectType === null || claim.objectType === null)
  );
}

type Stored = Pick<
  FactRow,
  "id" | "slot" | "objectKey" | "scope" | "occasion" | "objectType" | "objectEntityId" | "mergedInto"
>;

const { id, slot, objectKey, scope, occasion, objectType, objectEntityId, mergedInto } = facts;

const factsSpeltAlike = preparedSelect(
  "facts_spelt_alike",
  subquery
    .select({ id, slot, objectKey, scope, occasion, objectType, objectEntityId, mergedInto })
    .from(facts)
    .where(
      and(
        eq(facts.datasetId, sql.placeholder("datasetId")),
        isAnyOf(objectKey, sql.placeholder("objectKeys")),
        isAnyOf(slot, sql.placeholder("slots")),
        isNull(facts.deletedAt),
      ),
    )
    .orderBy(id),
);

async function storedLike(db: Queryable, datasetId: string, claims: Claim[]): Promise<Map<string, Stored[]>> {
  const objectKeys = [...new Set(claims.map((claim) => claim.objectKey))];
  const slots = [...new Set(claims.map((claim) => claim.slot))];
  const rows = await factsSpeltAlike(db, { datasetId, objectKeys, slots });
  return groupBy(rows, spellingOf);
}
