import { bigint, customType, text, timestamp, uuid } from "drizzle-orm/pg-core";
import { fromSql, toSql } from "pgvector";
import { v7 } from "uuid";

/** Ids rise with time, which keeps inserts at the end of an index. */
export function newId(): string {
  return v7();
}

/** A unit vector as Postgres reads it. Six decimals are enough for a halfvec, and a third of the text to write and parse. */
export function halfvecText(vector: Float32Array): string {
  const values = new Array<number>(vector.length);
  for (let at = 0; at < vector.length; at++) values[at] = Math.round((vector[at] as number) * 1e6) / 1e6;
  return JSON.stringify(values);
}

export const primaryId = () => uuid().primaryKey().$defaultFn(newId);

export const instant = () => timestamp({ withTimezone: true, precision: 3 });

/** The dataset's version when the row last changed. Recall's index catches up by reading the rows above its own. */
export const version = () => bigint({ mode: "number" }).notNull();

/** JSON kept as its text: unlike jsonb, that holds NUL, lone surrogates and the order of keys. */
export const jsonText = <T>() =>
  customType<{ data: T; driverData: string }>({
    dataType: () => "text",
    toDriver: (value) => JSON.stringify(value),
    fromDriver: (stored) => JSON.parse(stored),
  })();

// No size in the type, so that the embedding model can change in place.
const vector = customType<{ data: Float32Array; driverData: string }>({
  dataType: () => "halfvec",
  toDriver: (value) => toSql(Array.from(value)),
  fromDriver: (stored) => Float32Array.from(fromSql(stored)),
});

/** What `embeddingModel` holds while a row has no vector. */
export const NOT_EMBEDDED = "";

/** Set these on a row whose text changes, so that it is embedded again. */
export const NO_VECTOR = { embedding: null, embeddingModel: NOT_EMBEDDED };

/** Every vector names its model, and is compared only with vectors of the same one. */
export const embedded = () => ({
  embedding: vector(),
  embeddingModel: text().notNull().default(NOT_EMBEDDED),
});
