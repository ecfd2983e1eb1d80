import { tracingChannel } from "node:diagnostics_channel";
import { connect, type Socket } from "node:net";
import type postgres from "postgres";

/*
 * A connection can go silent: its server is gone or a gateway dropped it, and TCP takes many minutes to notice. A limit
 * on each query's time would also end the deletion of a large dataset, every time. So once a query has waited for a few
 * seconds, a new connection asks Postgres whether it is at work for this process. If it is not, or does not answer, the
 * quiet connections are closed, which fails their queries as an outage.
 */

const PATIENCE_MS = 3000;
const LOOK_EVERY_MS = 1000;
/** Postgres says nothing, and looks idle, while a large query is still on its way. It gets the time of a slow link. */
const UPLOAD_BYTES_PER_MS = 50;

/** As postgres.js traces it. `sent` is from `performance.now()`, and is missing while it waits for a connection. */
interface TracedQuery {
  sent?: number;
}

export interface SilenceWatch {
  /** Opens a connection's socket, as postgres.js's option of this name. */
  socket(options: postgres.ParsedOptions, host: string, port: number): Socket;
  stop(): void;
}

export function watchForSilence(isServerAtWork: () => Promise<boolean>): SilenceWatch {
  const waiting = new Set<TracedQuery>();
  const sockets = new Map<Socket, { bytesRead: number; bytesWritten: number; heardAt: number }>();
  const handlers = {
    start: (query: TracedQuery) => void waiting.add(query),
    asyncEnd: (query: TracedQuery) => void waiting.delete(query),
  };
  const channel = tracingChannel("postgres:query");
  channel.subscribe(handlers as never);

  function quietSockets(): Socket[] {
    const now = performance.now();
    for (const [socket, last] of sockets) {
      const { bytesRead, bytesWritten } = socket;
      const uploadMs = (bytesWritten - last.bytesWritten) / UPLOAD_BYTES_PER_MS;
      const heardAt = uploadMs > LOOK_EVERY_MS ? now + uploadMs : bytesRead === last.bytesRead ? last.heardAt : now;
      sockets.set(socket, { bytesRead, bytesWritten, heardAt });
    }
    return [...sockets].flatMap(([socket, { heardAt }]) =>
      now - heardAt >= PATIENCE_MS - LOOK_EVERY_MS ? [socket] : [],
    );
  }

  let lookedAt = 0;
  async function look(): Promise<void> {
    const since = performance.now() - PATIENCE_MS;
    const overdue = [...waiting].filter(({ sent = Infinity }) => sent < since);
    if (quietSockets().length === 0 || overdue.length === 0 || lookedAt > since) return;
    lookedAt = Infinity;
    const isSilent = !(await isServerAtWork()) && overdue.some((query) => waiting.has(query));
    if (isSilent) for (const socket of quietSockets()) socket.destroy();
    lookedAt = performance.now();
  }
  const timer = setInterval(look, LOOK_EVERY_MS).unref();

  return {
    socket({ path }, host, port) {
      const socket = connect(path ? { path } : { host, port, noDelay: true });
      sockets.set(socket, { bytesRead: 0, bytesWritten: 0, heardAt: performance.now() });
      return socket.once("close", () => sockets.delete(socket));
    },
    stop() {
      clearInterval(timer);
      channel.unsubscribe(handlers as never);
    },
  };
}
