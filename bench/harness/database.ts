import postgres, { type Sql } from "postgres";

/**
 * Gives the URL of a database that `load` has filled. A finished load is noted in the database's
 * comment, and is kept for later runs when `reuse` is set.
 */
export async function loadedDatabase(options: {
  postgresUrl: string;
  name: string;
  reuse: boolean;
  load: (databaseUrl: string) => Promise<void>;
}): Promise<string> {
  const name = `soda_bench_${options.name.toLowerCase().replace(/\W+/g, "_")}`;
  const url = new URL(`/${name}`, options.postgresUrl).href;
  await withSql(options.postgresUrl, async (sql) => {
    const [found] = await sql`
      select shobj_description(oid, 'pg_database') as note from pg_database where datname = ${name}`;
    if (options.reuse && found?.note === "loaded") return;

    const started = performance.now();
    await sql`drop database if exists ${sql(name)} with (force)`;
    await sql`create database ${sql(name)}`;
    // Loading is not what is measured, and reads do not depend on this.
    await sql`alter database ${sql(name)} set synchronous_commit = off`;
    await options.load(url);
    await withSql(url, (loaded) => loaded`vacuum analyze`);
    await sql`comment on database ${sql(name)} is 'loaded'`;
    console.error(`Loaded ${name} in ${Math.round((performance.now() - started) / 1000)} s.`);
  });
  return url;
}

export async function withSql<T>(url: string, use: (sql: Sql) => Promise<T>): Promise<T> {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  try {
    return await use(sql);
  } finally {
    await sql.end();
  }
}
