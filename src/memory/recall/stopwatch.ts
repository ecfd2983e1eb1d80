/** Times a request's stages, one after another. */
export class Stopwatch {
  readonly stageMs: Record<string, number> = {};
  private last = performance.now();

  /** Ends a stage, which began when the one before it ended. */
  lap(stage: string): void {
    const now = performance.now();
    this.stageMs[stage] = Math.round((now - this.last) * 1000) / 1000;
    this.last = now;
  }
}
