import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { MINUTE_MS } from "@/contract/time";
import type { Connection } from "./database";

const OPTIONS: postgres.Options<Record<string, never>> = {
  onnotice: () => {},
  // Both in seconds. They bound how long a request waits for its 503 while the database is away.
  connect_timeout: 5,
  backoff: (retries) => Math.min(retries * 0.05, 0.5),
  connection: { application_name: "soda", TimeZone: "UTC" },
};

/**
 * A host that freezes or loses power closes no connection, and would keep a dataset's lock for the hours that TCP takes
 * to notice. A pooler refuses this parameter.
 */
const DIRECT = { connection: { ...OPTIONS.connection, idle_in_transaction_session_timeout: MINUTE_MS } };

/** A transaction pooler may lose prepared statements, and under load it mixes up the replies to pipelined queries. */
const THROUGH_POOLER = { prepare: false, max_pipeline: 1 };

/** A pooler greets its client with a process id of its own making. With no answer, the safe guess is a pooler. */
function isDirect(client: postgres.Sql): Promise<boolean> {
  return client.unsafe("select pg_backend_pid() as pid").then(
    (rows) => rows[0]?.pid === rows.state.pid,
    () => false,
  );
}

export async function openPostgres(url: string): Promise<Connection> {
  const probe = postgres(url, OPTIONS);
  const client = postgres(url, { ...OPTIONS, ...((await isDirect(probe)) ? DIRECT : THROUGH_POOLER) });
  await probe.end({ timeout: 0 });
  return { kind: "postgres", db: drizzle({ client, casing: "snake_case" }), close: () => client.end({ timeout: 5 }) };
}
