import type postgres from "postgres";
import { recentStatements } from "./prepared";

type Client = Pick<postgres.Sql, "unsafe" | "typed">;
type Nest = (work: (inner: Client) => unknown) => unknown;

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
      // postgres.js itself gives a type to some kinds of value, such as a boolean, and Postgres then takes that one.
      const key = `${params.map(kindOf)} ${text}`;
      const types = known.get(key);
      if (types) return unsafe(text, params.map((value, at) => typed(value, types[at] as number)) as [], options);
      const query = unsafe(text, params as [], options);
      // Its own `then` would start it before the caller has said in what form the rows are wanted.
      Promise.prototype.then.call(
        query,
        ({ statement }) => known.set(key, statement.types),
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
