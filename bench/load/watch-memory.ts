import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/** Pages that the processes share count once for each. */
async function familyMegabytes(pid: number): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid), "--ppid", String(pid)]);
  return stdout.split("\n").reduce((sum, kilobytes) => sum + Number(kilobytes), 0) / 1024;
}

/** The highest resident size of a process and its children in each tenth of the time, looked at every second. */
export async function watchMemory(pid: number, seconds: number): Promise<number[]> {
  const peaks = Array<number>(10).fill(0);
  const began = performance.now();
  for (let tenth = 0; tenth < 10; tenth = Math.floor((performance.now() - began) / (seconds * 100))) {
    peaks[tenth] = Math.max(peaks[tenth] ?? 0, await familyMegabytes(pid));
    await sleep(1000);
  }
  return peaks;
}
