/** Exiting, unlike dying of a signal, runs the hooks that stop the servers. */
export function exitOnSignals(): void {
  // Each server that is running has a hook.
  process.setMaxListeners(0);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
}

/** Calls `end` if this process exits before `ended`. */
export function endOnExit(end: () => unknown, ended: Promise<unknown>): void {
  process.once("exit", end);
  void ended.then(() => process.off("exit", end));
}
