/** How Soda appears to Inngest. `src/pipeline/inngest-runner.ts` builds the client and the functions from it. */
export const inngestConfig = {
  appId: "soda",
  /**
   * When the sweep looks for work whose event was lost, if no request comes. Each time costs one execution, and keeps a
   * database that sleeps awake for some minutes.
   */
  sweepCron: "*/30 * * * *",
  /** An instance that is serving requests sweeps this often by itself, which costs no execution. */
  sweepWhileServingMs: 60_000,
  /** The period is Inngest's shortest, and Soda's shortest idle interval. The timeout serves a stream with no pause. */
  debounce: { period: "1s", timeout: "10s" },
  /** Inngest's most. Postgres counts an episode's real retries, and the sweep takes over when these run out. */
  retries: 20,
} as const;
