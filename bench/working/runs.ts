import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { NewMessage } from "@/contract/messages/message";
import { dialects } from "@/testing/working/dialects";

const CODING_STEPS = 600;
const LARGEST_OUTPUT_CHARS = 2_000_000;

/** All of tau-bench's airline runs, joined into one thread. */
export function tauBench(dataFolder: string): NewMessage[] {
  const file = join(dataFolder, "tau-bench", "gpt-4o-airline.json");
  const runs: { traj: NewMessage[] }[] = JSON.parse(readFileSync(file, "utf8"));
  return runs.flatMap((run) => run.traj);
}

function digest(seed: string): Buffer {
  return createHash("sha256").update(seed).digest();
}

const LINE_WRITERS: ((hash: Buffer, row: number) => string)[] = [
  (hash, row) =>
    `export const item${row} = (a: number): number => a * ${hash[0]} + lookup("${hash.toString("hex", 0, 4)}");`,
  (hash, row) => `PASS src/module-${hash[0]}/case-${row}.test.ts (${hash[1]} ms)`,
  (hash, row) => JSON.stringify({ row, version: `${hash[0]}.${hash[1]}`, integrity: hash.toString("base64") }),
  (hash, row) => `第 ${row} 行：找不到模块 ${hash.toString("hex", 0, 3)}，请检查导入路径。`,
];

function output(seed: string, chars: number): string {
  const write = LINE_WRITERS[digest(seed).readUInt8() % LINE_WRITERS.length] as (typeof LINE_WRITERS)[number];
  let text = "";
  for (let row = 0; text.length < chars; row++) text += `${write(digest(`${seed} ${row}`), row)}\n`;
  return Buffer.from(text).toString("utf8", 0, chars);
}

/** Mostly short, with a long tail, and now and then the largest. */
function outputChars(step: number, call: number): number {
  if (step % 300 === 150 && call === 0) return LARGEST_OUTPUT_CHARS;
  const draw = digest(`size ${step} ${call}`).readUInt16BE() / 65_536;
  return Math.round(100 * 1000 ** (draw * draw));
}

/** A generated coding agent: source, test logs, lock files and Chinese errors, with parallel calls and large writes. */
export function codingRun(): NewMessage[] {
  const { calls, results } = dialects["ai-sdk"];
  const messages: NewMessage[] = [{ role: "system", content: "You are a coding agent. Never push to main." }];
  for (let step = 0; step < CODING_STEPS; step++) {
    if (step % 100 === 0)
      messages.push({ role: "user", content: `Task ${step / 100}: make module ${step} pass its tests.` });
    const ids = step % 7 === 0 ? ["a", "b", "c"] : ["a"];
    const input = {
      path: `src/module-${step}.ts`,
      ...(step % 90 === 45 && { write: output(`write ${step}`, 20_000) }),
    };
    messages.push(calls(ids.map((id) => ({ id, input }))));
    messages.push(...results(ids.map((id, call) => ({ id, text: output(`${step} ${id}`, outputChars(step, call)) }))));
    if (step % 100 === 99)
      messages.push({ role: "assistant", content: `The tests of task ${(step - 99) / 100} pass.` });
  }
  return messages;
}
