import postgres, { type Sql } from "postgres";

/** `note` is whatever its loader needs to use it again. */
export type LoadedDatabase = { name: string; url: string; note: string };

type LoadOptions = {
  postgresUrl: string;
  name: string;
  reuse: boolean;
  copyOf?: LoadedDatabase;
  load: (databaseUrl: string) => Promise<string>;
};

/** No database is loaded twice in one run, even by modes that start together and share it. */
const loads = new Map<string, Promise<LoadedDatabase>>();

/**
 * Gives a database that `load` has filled. A finished load leaves its note as the database's
 * comment, and is not repeated when `reuse` is set.
 */
export function loadedDatabase(options: LoadOptions): Promise<LoadedDatabase> {
  const loading = loads.get(options.name) ?? load(options);
  loads.set(options.name, loading);
  return loading;
}

function load(options: LoadOptions): Promise<LoadedDatabase> {
  const name = `soda_bench_${options.name.toLowerCase().replace(/\W+/g, "_")}`;
  const url = new URL(`/${name}`, options.postgresUrl).href;
  return withSql(options.postgresUrl, async (sql) => {
    const [found] = await sql`
      select shobj_description(oid, 'pg_database') as note from pg_database where datname = ${name}`;
    if (options.reuse && found?.note) return { name, url, note: found.note };

    const started = performance.now();
    await sql`drop database if exists ${sql(name)} with (force)`;
    await sql`create database ${sql(name)} template ${sql(options.copyOf?.name ?? "template1")}`;
    // Writing is not what is measured, and reads do not depend on this.
    await sql`alter database ${sql(name)} set synchronous_commit = off`;
    const note = await options.load(url);
    await withSql(url, (loaded) => loaded`vacuum analyze`);
    const [comment] = await sql`select format('comment on database %I is %L', ${name}::text, ${note}::text)`;
    await sql.unsafe(comment?.format);
    console.error(`Loaded ${name} in ${Math.round((performance.now() - started) / 1000)} s.`);
    return { name, url, note };
  });
}

export async function withSql<T>(url: string, use: (sql: Sql) => Promise<T>): Promise<T> {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  try {
    return await use(sql);
  } finally {
    await sql.end();
  }
}
