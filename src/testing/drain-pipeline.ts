import type { Services } from "@/memory/core/context";
import { runStep } from "@/pipeline/job";
import { jobs, sweep, taskOf } from "@/pipeline/jobs";

/**
 * Runs everything that is due by the services' clock, and all that follows from it, one step at a time. It never
 * waits: for an idle thread or a retry, move the clock and drain again. The sweep covers every project in the database.
 */
export async function drainPipeline(base: Services): Promise<void> {
  const queue = await sweep(base);
  const services: Services = { ...base, wake: (wake) => queue.push(taskOf(wake)) };
  for (const task of queue) {
    const job = jobs.find(({ name }) => name === task.job);
    const outcome = job && (await runStep(services, job, task.id));
    if (outcome?.kind === "continue") queue.push(task);
  }
}
