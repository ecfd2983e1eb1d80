import type postgres from "postgres";
import { recentStatements } from "./prepared";

type Client = Pick<postgres.Sql, "unsafe" | "typed">;
type Nest = (work: (inner: Client) => unknown) => unknown;

/** From here on a type's id, such as pgvector's, belongs to one database, and changes when that is restored. */
const FIRST_OWN_TYPE = 16_384;

/**
 * For a query that is not prepared, as none is through a pooler, postgres.js first asks for the types of its parameters.
 * This sends them along once they are known, which saves that round trip. The query is still planned for its own values.
 */
export function sendKnownTypes(pool: postgres.Sql): void {
  const known = recentStatements<number[]>();

  function patch(client: Client & { begin?: unknown; savepoint?: unknown }): Client {
    const { unsafe, typed } = client;
    client.unsafe = ((text: string, params: unknown[] = [], options?: postgres.UnsafeQueryOptions) => {
      if (params.length === 0 || (options?.prepare && pool.options.prepare)) return unsafe(text, params as [], options);
      // The kinds of value are in the key, because postgres.js picks the type of some, such as a boolean, by itself.
      const key = `${params.map(kindOf)} ${text}`;
      const types = known.get(key);
      if (types) return unsafe(text, params.map((value, at) => typed(value, types[at] as number)) as [], options);
      const query = unsafe(text, params as [], options);
      // Its own `then` would start it before the caller has said in what form the rows are wanted.
      Promise.prototype.then.call(
        query,
        ({ statement: { types } }) => types.every((id: number) => id < FIRST_OWN_TYPE) && known.set(key, types),
        () => {},
      );
      return query;
    }) as Client["unsafe"];
    for (const name of ["begin", "savepoint"] as const) {
      const nest = client[name] as Nest | undefined;
      if (nest) client[name] = ((work) => nest((inner) => work(patch(inner)))) satisfies Nest;
    }
    return client;
  }
  patch(pool);
}

function kindOf(value: unknown): string | undefined {
  return Array.isArray(value) ? `${kindOf(value[0])}[]` : value?.constructor?.name;
}
