import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import { join } from "node:path";
import { SodaError } from "@/contract/errors";
import { workerEntry } from "@/contract/worker-entry";
import type { Download, FromWorker, ToWorker, WorkerOptions } from "./protocol";

export interface WorkerPlan {
  /** The model's name, for errors. */
  name: string;
  /** The package's folder. */
  root: string;
  script: "embedding-worker" | "language-worker";
  options: WorkerOptions;
  /** From `os.constants.priority`. Without it, the server's own. */
  priority?: number;
  /** How many urgent requests it may hold, so that it has work while this process is too busy to send more. One by default. */
  sentAhead?: number;
}

export interface Worker<Request, Answer> {
  /** Rejects, with the reason as its message, if the model cannot be loaded. */
  loaded: Promise<void>;
  /** Resolves with the reason once the process is gone. */
  stopped: Promise<string>;
  /** Requests run one at a time, urgent ones first. One that is aborted leaves the queue. */
  ask(request: Request, options: { signal: AbortSignal; urgent?: boolean }): Promise<Answer>;
  stop(): void;
}

interface Job<Request, Answer> {
  request: Request;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** A model's work is native, so its process makes little garbage, and V8 would keep 20 MB of room for more. */
const SMALL_HEAP = "--max-semi-space-size=1";
const PLATFORM = `${process.platform}/${process.arch}`;

/** What an install may lack, as a path in node_modules, and what to do then. */
const RUNTIMES = {
  "embedding-worker": {
    path: `onnxruntime-node/bin/napi-v6/${PLATFORM}`,
    cure: `Install Soda with --ignore-scripts, from a git URL or from a tarball that was packed on ${PLATFORM}`,
  },
  "language-worker": { path: "node-llama-cpp", cure: "Run `npm install --ignore-scripts node-llama-cpp` beside Soda" },
};

function missingRuntime(file: string, script: WorkerPlan["script"]): string | null {
  const { path, cure } = RUNTIMES[script];
  const folders = createRequire(file).resolve.paths(path) ?? [];
  if (folders.some((folder) => existsSync(join(/* turbopackIgnore: true */ folder, path)))) return null;
  return `its runtime is not installed. ${cure}`;
}

/**
 * Runs a model in a process of its own, where it can have a low priority and its native code cannot crash the server.
 * The worker is never imported, which keeps model runtimes out of Next's bundles.
 */
export function startWorker<Request, Answer>(
  { name, root, script, options, priority, sentAhead = 1 }: WorkerPlan,
  onDownload?: (download: Download) => void,
): Worker<Request, Answer> {
  const { file, execArgv } = workerEntry(root, `src/models/local/workers/${script}.ts`);
  const child = spawn(process.execPath, [...execArgv, SMALL_HEAP, file, JSON.stringify(options)], {
    cwd: root,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
  // Only lowering a priority is allowed to every user.
  if (child.pid && priority !== undefined && priority > os.getPriority()) os.setPriority(child.pid, priority);

  const waiting = { urgent: new Set<Job<Request, Answer>>(), other: new Set<Job<Request, Answer>>() };
  /** In the order in which they will be answered. */
  const sent: Job<Request, Answer>[] = [];
  let state: "loading" | "loaded" | "stopped" = "loading";
  const send = (message: ToWorker<Request>): void => void child.send(message, () => {});
  const failure = (reason: string): SodaError => new SodaError("unavailable", `${name} failed: ${reason}.`);

  function runNext(): void {
    const [queue, room] = waiting.urgent.size > 0 ? [waiting.urgent, sentAhead] : [waiting.other, 1];
    for (const job of queue) {
      if (sent.length >= room || state !== "loaded") return;
      queue.delete(job);
      sent.push(job);
      send({ kind: "request", request: job.request });
    }
  }

  const stopped = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (code, signal) =>
      resolve(missingRuntime(file, script) ?? `its process ended (${signal ?? `exit code ${code}`})`),
    );
  });
  void stopped.then((reason) => {
    state = "stopped";
    for (const job of [...sent, ...waiting.urgent, ...waiting.other]) job.reject(failure(reason));
  });

  const loaded = new Promise<void>((resolve, reject) => {
    void stopped.then((reason) => reject(new Error(reason)));
    child.on("message", (message: FromWorker<Answer>) => {
      if (message.kind === "download") return onDownload?.(message);
      if (message.kind === "loaded") {
        state = "loaded";
        resolve();
      } else if (message.kind === "answer") {
        sent.shift()?.resolve(message.answer);
      } else if (state === "loaded") {
        sent.shift()?.reject(failure(message.reason));
      } else {
        reject(new Error(message.reason));
        child.kill("SIGKILL");
      }
      runNext();
    });
  });

  function ask(request: Request, { signal, urgent }: { signal: AbortSignal; urgent?: boolean }): Promise<Answer> {
    let leave = (): void => {};
    const answer = new Promise<Answer>((resolve, reject) => {
      signal.throwIfAborted();
      if (state === "stopped") throw failure("its process ended");
      const job = { request, resolve, reject };
      const queue = urgent ? waiting.urgent : waiting.other;
      leave = () => {
        queue.delete(job);
        if (sent[0] === job) send({ kind: "cancel" });
        reject(signal.reason);
      };
      signal.addEventListener("abort", leave);
      queue.add(job);
      runNext();
    });
    return answer.finally(() => signal.removeEventListener("abort", leave));
  }

  return { loaded, stopped, ask, stop: () => void child.kill("SIGKILL") };
}
