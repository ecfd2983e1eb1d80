import { readFileSync } from "node:fs";

/** Linux counts CPU time in hundredths of a second. */
const TICKS_PER_SECOND = 100;

export interface Spent {
  cpuSeconds: number;
  peakMb: number;
}

/** What a process has used so far. Null once it has ended. */
export function spentBy(pid: number): Spent | null {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /, "")
      .split(" ");
    const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    if (!peakKb) return null;
    return { cpuSeconds: (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND, peakMb: Number(peakKb) / 1024 };
  } catch {
    return null;
  }
}

/** What a process had used when it was last seen before `ended`. */
export async function spentUntil(pid: number, ended: Promise<unknown>): Promise<Spent> {
  let last: Spent = { cpuSeconds: 0, peakMb: 0 };
  const timer = setInterval(() => {
    last = spentBy(pid) ?? last;
  }, 20);
  await ended;
  clearInterval(timer);
  return last;
}
