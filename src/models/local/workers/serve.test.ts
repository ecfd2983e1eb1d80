import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";

test("a request is cancelled even if the worker reads it and its cancellation together", async () => {
  // It is busy for a moment once loaded, so that both messages wait for it.
  const script = `import(${JSON.stringify(new URL("serve.ts", import.meta.url).href)}).then(async (module) => {
    await (module.default ?? module).serve(async () => async (_, signal) => {
      await new Promise((resolve) => setTimeout(resolve, 50));
      return signal.aborted;
    });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  })`;
  const worker = spawn(process.execPath, ["--import", "tsx", "--eval", script, "unused", "{}"], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  onTestFinished(() => void worker.kill());
  await once(worker, "message");
  worker.send({ kind: "request", request: "first" });
  worker.send({ kind: "cancel" });
  expect((await once(worker, "message"))[0]).toEqual({ kind: "answer", answer: true });
  worker.send({ kind: "request", request: "second" });
  expect((await once(worker, "message"))[0]).toEqual({ kind: "answer", answer: false });
});
