import type { Progress } from "@/import/import-file";

const TERMINAL_MS = 100;
/** A log gets a line only now and then. */
const LOG_MS = 5000;

/** Shows on standard error how far through a file a stage is. */
export function progressOf(stage: string, bytes: number): Progress {
  const { stderr } = process;
  let shownAt = performance.now();
  return {
    show(bytesRead) {
      if (performance.now() - shownAt < (stderr.isTTY ? TERMINAL_MS : LOG_MS)) return;
      shownAt = performance.now();
      const line = `${stage}: ${Math.floor((100 * bytesRead) / bytes)}%`;
      stderr.write(stderr.isTTY ? `\r${line}` : `${line}\n`);
    },
    clear() {
      if (stderr.isTTY) stderr.write("\r\u001b[K");
    },
  };
}
