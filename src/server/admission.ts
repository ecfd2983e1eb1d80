import { setImmediate as nextTurn } from "node:timers/promises";

/** With fewer requests under way than this, a new one starts at once. */
const FEW_REQUESTS = 8;

/**
 * A saturated server that starts every request at once makes each of their steps wait behind all the others, so a
 * request with twenty steps takes twenty times the queue. Here new requests start one to a turn of the event loop, and
 * those under way finish first. While they only wait for a model or the database, turns are quick and hold nothing back.
 */
export function createAdmission(): (serve: () => Promise<void>) => Promise<void> {
  let requests = 0;
  let lastInLine = Promise.resolve();
  return async (serve) => {
    try {
      if (requests++ >= FEW_REQUESTS) {
        lastInLine = lastInLine.then(() => nextTurn());
        await lastInLine;
      }
      await serve();
    } finally {
      requests--;
    }
  };
}
