import { randomBytes } from "node:crypto";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { MINUTE_MS } from "@/contract/time";
import type { Connection } from "./database";
import { sendKnownTypes } from "./known-types";
import { readPostgresUrl } from "./postgres-url";
import { watchForSilence } from "./silence";

const OPTIONS: postgres.Options<Record<string, never>> = {
  onnotice: () => {},
  // Both in seconds. They bound how long a request waits for its 503 while the database is away.
  connect_timeout: 5,
  backoff: (retries) => Math.min(retries * 0.05, 0.5),
  connection: { application_name: `soda-${randomBytes(4).toString("hex")}`, TimeZone: "UTC" },
};

/** A transaction pooler may lose prepared statements, and under load it mixes up the replies to pipelined queries. */
const THROUGH_POOLER = { prepare: false, max_pipeline: 1 };

/** For one question on a connection of its own. */
const PROBE = { ...OPTIONS, max: 1, fetch_types: false, query_timeout: 3, cancel_timeout: 1 };

async function askOnce(url: string, question: string): Promise<postgres.RowList<postgres.Row[]>> {
  const probe = postgres(url, PROBE);
  try {
    return await probe.unsafe(question);
  } finally {
    await probe.end({ timeout: 0 });
  }
}

/** The settings for a direct connection, or null for a pooler, which refuses them. With no answer, the safe guess is a pooler. */
async function directSettings(url: string): Promise<object | null> {
  const rows = await askOnce(
    url,
    `select pg_backend_pid() as pid, (
      select concat_ws(', ', nullif(current_setting('search_path'), ''), extnamespace::regnamespace)
      from pg_extension where extname = 'vector' and to_regtype('vector') is null
    ) as path_to_vector`,
  ).catch(() => null);
  // A pooler greets its client with a process id of its own making.
  if (!rows?.[0] || rows[0].pid !== rows.state.pid) return null;
  return {
    // A host that freezes or loses power closes no connection, and would keep a dataset's lock for hours.
    idle_in_transaction_session_timeout: MINUTE_MS,
    // Compiling a long statement takes seconds, and none of Soda's runs for long enough to gain that back.
    jit: "off",
    ...(rows[0].path_to_vector && { search_path: rows[0].path_to_vector }),
  };
}

/** Whether a statement of this process has been running for a while. A server that refuses to say is at least there. */
function isAtWork(url: string): Promise<boolean> {
  return askOnce(
    url,
    `select from pg_stat_activity where application_name = current_setting('application_name')
      and state not like 'idle%' and query_start < clock_timestamp() - interval '1 second' and pid <> pg_backend_pid()`,
  ).then(
    (rows) => rows.length > 0,
    (error: unknown) => error instanceof postgres.PostgresError,
  );
}

export async function openPostgres(given: string): Promise<Connection> {
  const { url, isPooled } = readPostgresUrl(given);
  const direct = await directSettings(url);
  const { socket, stop } = watchForSilence(() => isAtWork(url));
  const client = postgres(url, {
    ...OPTIONS,
    ...((isPooled || !direct) && THROUGH_POOLER),
    connection: { ...OPTIONS.connection, ...direct },
    socket,
  });
  sendKnownTypes(client);
  return {
    kind: "postgres",
    db: drizzle({ client, casing: "snake_case" }),
    close: () => client.end({ timeout: 5 }).finally(stop),
  };
}
