import { eq, lte, sql } from "drizzle-orm";
import { DAY_MS, MINUTE_MS } from "@/contract/time";
import { describeError } from "@/db/describe-error";
import { instant } from "@/db/instant";
import { dailyPasses } from "@/db/schema/daily-passes";
import { projects } from "@/db/schema/projects";
import { type Context, type Due, projectContext, type Services } from "@/memory/core/context";
import { Lease, type LeasedTable } from "@/memory/core/lease";
import { type MaintenanceTask, nextDataset } from "@/memory/core/maintenance-task";
import { obstacleIn, retryAfterOf } from "@/models/waits";
import { AuditTrail } from "@/projects/audit/audit-trail";
import { expiries } from "./apply-retention";
import { maintenanceTasks } from "./maintenance-tasks";

type Pass = typeof dailyPasses.$inferSelect;
type Progress = Pick<Pass, "task" | "reached" | "failures" | "dueAt">;

const RETRY_MS = MINUTE_MS;
/** After this many failures in a row, a dataset waits for tomorrow's pass, so that it holds up no other. */
const MOST_FAILURES = 3;
/** A longer wait for a model is not worth it, and would put off the next day's deletions. */
const LONGEST_WAIT_MS = 60 * MINUTE_MS;

const PASSES: LeasedTable<typeof dailyPasses> = {
  table: dailyPasses,
  key: dailyPasses.projectId,
  holder: "claimId",
  expiries: ["dueAt"],
};

const firstDueAt = sql`${projects.createdAt} + interval '24 hours'`;

/** For the sweep: the projects whose pass has a step due. */
export function duePasses({ db, now }: Services, limit: number): Promise<Due[]> {
  const dueAt = sql`coalesce(${dailyPasses.dueAt}, ${firstDueAt})`;
  return db
    .select({ id: projects.id })
    .from(projects)
    .leftJoin(dailyPasses, eq(dailyPasses.projectId, projects.id))
    .where(sql`${dueAt} <= ${instant(now())}`)
    .orderBy(dueAt)
    .limit(limit);
}

/** Every pass starts at the project's own time of day, which spreads projects out and never drifts. */
async function nextDay({ db, now }: Context, projectId: string): Promise<Progress> {
  const [project] = await db.select({ createdAt: projects.createdAt }).from(projects).where(eq(projects.id, projectId));
  const time = now().getTime();
  const dueAt = new Date(time + DAY_MS - ((time - (project?.createdAt.getTime() ?? time)) % DAY_MS));
  return { task: 0, reached: null, failures: 0, dueAt };
}

/** What retention erases is audited as if `applyRetention` had been called. Other upkeep takes nothing from memory. */
function auditOf({ access: { projectId }, now }: Context, task: MaintenanceTask): AuditTrail | undefined {
  if (!expiries.some(([, expiry]) => expiry === task)) return undefined;
  return new AuditTrail(
    { actor: { kind: "retention", id: null, name: null }, operation: "applyRetention", projectId },
    now,
  );
}

async function advance(ctx: Context, pass: Pass, signal?: AbortSignal): Promise<Progress> {
  const task = maintenanceTasks[pass.task];
  if (!task) return nextDay(ctx, pass.projectId);
  const goOn = { task: pass.task, reached: pass.reached, failures: 0, dueAt: ctx.now() };
  const nextTask = { ...goOn, task: pass.task + 1, reached: null };
  const datasetId = await nextDataset(ctx, task, pass.reached);
  if (!datasetId) return advance(ctx, { ...pass, ...nextTask }, signal);
  try {
    const { count, more } = await task.step({ ...ctx, audit: auditOf(ctx, task) }, datasetId, signal);
    if (count > 0) ctx.log.info({ datasetId, task: task.name, count }, "The daily pass shrank a dataset.");
    return more ? goOn : { ...goOn, reached: datasetId };
  } catch (error) {
    if (signal?.aborted) return goOn;
    ctx.log.warn({ datasetId, task: task.name, error: describeError(error) }, "A step of the daily pass failed.");
    // The cap may apply only to this dataset, so go on to the next. A capped call costs nothing.
    if (obstacleIn(error) === "capped") return { ...goOn, reached: datasetId };
    const askedMs = retryAfterOf(error);
    if (askedMs !== undefined && askedMs > LONGEST_WAIT_MS) return nextTask;
    const failures = pass.failures + 1;
    if (failures >= MOST_FAILURES) return { ...goOn, reached: datasetId };
    return { ...goOn, failures, dueAt: new Date(ctx.now().getTime() + (askedMs ?? RETRY_MS)) };
  }
}

/** Runs the next step of a project's pass, if it is due and free. Returns whether another is due at once. */
export async function runDailyStep(services: Services, projectId: string, signal?: AbortSignal): Promise<boolean> {
  const { db, now } = services;
  await db.execute(sql`
    insert into ${dailyPasses} (project_id, due_at)
    select ${projects.id}, ${firstDueAt} from ${projects} where ${projects.id} = ${projectId} on conflict do nothing`);
  const lease = new Lease(PASSES, projectId);
  const at = now();
  const pass = await lease.take(db, at, lte(dailyPasses.dueAt, at));
  if (!pass) return false;
  const ctx = await projectContext(services, projectId);
  const progress = await lease.keepWhile(ctx, () => advance(ctx, pass, signal));
  await lease.release(db, progress);
  return progress.dueAt <= services.now();
}
