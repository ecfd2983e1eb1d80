import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** A server in a process of its own. */
export type Service = { url: string; pid: number; stop: () => Promise<void> };

type Environment = Record<string, string>;

const OUTPUT_TAIL_CHARS = 4000;

/** Starts a command on a free loopback port, and waits until its /health answers. */
export async function startService(options: {
  command: [string, ...string[]];
  env: (port: string) => Environment;
  cwd?: string;
}): Promise<Service> {
  const port = String(await freePort());
  const [program, ...args] = options.command;
  const env = { ...process.env, ...options.env(port) };
  const child = spawn(program, args, { env, cwd: options.cwd });
  let output = "";
  const keepTail = (chunk: Buffer): void => {
    output = (output + chunk).slice(-OUTPUT_TAIL_CHARS);
  };
  child.stdout.on("data", keepTail);
  child.stderr.on("data", keepTail);
  await once(child, "spawn");
  const exited = once(child, "exit");
  const kill = (): boolean => child.kill();
  process.once("exit", kill);

  const url = `http://127.0.0.1:${port}`;
  while (!(await isHealthy(url))) {
    if (child.exitCode !== null) throw new Error(`${program} stopped while starting:\n${output}`);
    await sleep(100);
  }
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    kill();
    await exited;
  };
  return { url, pid: Number(child.pid), stop };
}

/** Starts one of the benchmark's own servers. */
export function startScript(script: URL, env: Environment): Promise<Service> {
  return startService({
    command: [process.execPath, "--import", "tsx", fileURLToPath(script)],
    env: (port) => ({ ...env, PORT: port }),
  });
}

export function residentMegabytes(pid: number): number {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;
}

export async function isHealthy(url: string): Promise<boolean> {
  const response = await fetch(`${url}/health`).catch(() => null);
  return response?.ok ?? false;
}

/** A port looks free until its server listens, so two servers that start together could be given the same one. */
const givenPorts = new Set<number>();

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  if (givenPorts.has(port)) return freePort();
  givenPorts.add(port);
  return port;
}
