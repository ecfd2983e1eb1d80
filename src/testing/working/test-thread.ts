import type { NewMessage } from "@/contract/messages/message";
import type { CompactionSettings } from "@/contract/settings/compaction";
import type { Prepared, PrepareInput } from "@/contract/working-memory";
import { type CheckpointStep, runCheckpointStep } from "@/memory/working/checkpoints/run-step";
import type { TestApp } from "../test-app";

export interface TestThread extends TestApp {
  threadId: string;
  /** Every message added so far. */
  sent: NewMessage[];
  add(...messages: NewMessage[]): Promise<void>;
  prepare(options?: Partial<PrepareInput>): Promise<Prepared>;
  /** Runs the thread's background steps until they have to wait or are done. */
  settle(): Promise<CheckpointStep>;
}

export type TestThreadOptions = Partial<CompactionSettings> & { autoCompactThreshold?: number };

/** A thread with no long-term memory. It is compacted by tokens unless `enabled` is false. */
export async function testThread(app: TestApp, options: TestThreadOptions = {}): Promise<TestThread> {
  const { autoCompactThreshold, ...compaction } = options;
  const settings = { episodic: { enabled: false }, compaction: { enabled: true, ...compaction } };
  const { threadId } = await app.api.createThread({ autoCompactThreshold, settings });
  const sent: NewMessage[] = [];
  async function settle(): Promise<CheckpointStep> {
    const step = await runCheckpointStep(app.services, threadId);
    return step.status === "more" ? settle() : step;
  }
  return {
    ...app,
    threadId,
    sent,
    settle,
    prepare: (given) => app.api.prepare({ threadId, ...given }),
    async add(...messages) {
      await app.api.addMessages({ threadId, messages });
      sent.push(...messages);
    },
  };
}

export function user(content: string): NewMessage {
  return { role: "user", content };
}

/** Alternating user and assistant messages, each of about `words` words and numbered from `from`. */
export function chat(count: number, words = 20, from = 1): NewMessage[] {
  return Array.from({ length: count }, (_, index) => ({
    role: index % 2 === 0 ? "user" : "assistant",
    content: `Turn ${from + index}:${" more".repeat(words)}`,
  }));
}
