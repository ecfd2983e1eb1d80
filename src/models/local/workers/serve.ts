import type { Download, FromWorker, ToWorker, WorkerOptions } from "../protocol";

export type Handler<Request, Answer> = (request: Request, signal: AbortSignal) => Promise<Answer>;
export type ReportDownload = (download: Download) => void;

/** A failure whose message holds no users' text, and so may be passed on. */
export class Refusal extends Error {}

function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return "an unknown error";
  const reason = error.message.split("\n")[0]?.replace(/\.$/, "") ?? error.name;
  return error.cause instanceof Error ? `${reason}: ${reasonOf(error.cause)}` : reason;
}

/** The main function of a worker process: loads a model, then answers its parent until the parent is gone. */
export async function serve<Request, Answer>(
  load: (options: WorkerOptions, report: ReportDownload) => Promise<Handler<Request, Answer>>,
): Promise<void> {
  const send = (message: FromWorker<Answer>): void => void process.send?.(message);
  // A plain exit would wait for native work that is under way.
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  // Ctrl-C reaches the whole process group, and the parent decides when its workers stop.
  process.on("SIGINT", () => {});
  if (!process.connected) return;

  let handle: Handler<Request, Answer>;
  try {
    handle = await load(JSON.parse(process.argv[2] ?? ""), (download) => send({ kind: "download", ...download }));
  } catch (error) {
    return send({ kind: "failed", reason: reasonOf(error) });
  }

  /** One for each request that is not answered yet, oldest first. */
  const unanswered: AbortController[] = [];
  async function answer(request: Request, signal: AbortSignal): Promise<void> {
    try {
      send({ kind: "answer", answer: await handle(request, signal) });
    } catch (error) {
      // A library's message may quote the text that it was given.
      send({ kind: "failed", reason: error instanceof Refusal ? error.message : "its runtime refused the input" });
    }
    unanswered.shift();
  }
  let answering = Promise.resolve();
  process.on("message", (message: ToWorker<Request>) => {
    if (message.kind === "cancel") return unanswered[0]?.abort();
    const abort = new AbortController();
    unanswered.push(abort);
    answering = answering.then(() => answer(message.request, abort.signal));
  });
  send({ kind: "loaded" });
}
