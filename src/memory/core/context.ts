import type { Logger } from "pino";
import type { CheckPlan } from "@/contract/doctor";
import type { Caches } from "@/db/caches";
import type { Connection, Database } from "@/db/database";
import type { Call, Models, Purpose } from "@/models/models";
import type { Access, DatasetState } from "@/projects/access";
import type { AuditTrail } from "@/projects/audit/audit-trail";
import { fullAccess } from "@/projects/projects";
import type { Telemetry } from "@/telemetry/telemetry";
import type { RankingModel } from "./ranking-model";
import type { RecallLog } from "./recall-entry";

/** Tells the pipeline where to look. Postgres holds what is due, so a lost or doubled wake-up costs only time. */
export type Wake = { /** The span that caused it. */ traceparent?: string } & (
  | { kind: "thread"; threadId: string; datasetId: string; dueNow: boolean }
  | { kind: "episode"; episodeId: string }
  | { kind: "checkpoint"; threadId: string; datasetId: string }
  | { kind: "clock"; datasetId: string }
  | { kind: "webhook"; webhookId: string }
  | { kind: "embeddings"; dueNow?: boolean }
);

/** Something that has work due. If a dataset can have many such, `datasetId` lets the runner give datasets turns. */
export interface Due {
  id: string;
  datasetId?: string;
}

/** What every operation depends on. The server makes them once as it boots, and tests make their own. */
export interface Services {
  db: Database;
  caches: Caches;
  models: Models;
  log: Logger;
  now(): Date;
  /** Returns at once and never throws. */
  wake(wake: Wake): void;
  /** Whether this process is embedding what was written, so that a vector is worth waiting for. */
  isEmbedding?(): boolean;
  /** Without one, recalls are not logged. */
  recallLog?: RecallLog;
  /** Set for one call of an audited operation. Each change to a dataset then commits with its entry. */
  audit?: AuditTrail;
  /** Writes the usage that this process has counted so far. */
  flushUsage?(): Promise<void>;
  /** The room for recall's indexes, in place of the default. */
  recallCacheMb?: number;
  /** Ranks in place of the fitted model. A benchmark gives one that was not fitted on what it asks. */
  rankingModel?: RankingModel;
  /** Absent unless metrics or tracing are on. */
  telemetry?: Telemetry;
  /** The private networks that webhooks may be sent to. */
  webhookNetworks?: string[];
  /** Whether the database runs on the thread that serves requests. */
  isEmbedded?: boolean;
  /** For the dashboard's checkup: what only the server knows how to reach. */
  hostChecks?: CheckPlan[];
  isDiskFull?(): Promise<boolean>;
  /** Lets the embedded database serve other datasets' reads during a long transaction: see `SharingPGlite`. */
  confine?: Connection["confine"];
}

/** The services, acting in one project. */
export interface Context extends Services {
  access: Access;
  /** The dataset that the request names, if the key check found it. */
  namedDataset?: DatasetState | null;
}

/** The context of work that no API key asked for, such as a background job. It reaches the whole project. */
export async function projectContext(services: Services, projectId: string): Promise<Context> {
  return { ...services, access: await fullAccess(services.db, projectId) };
}

/** Describes a call to a language model. Make every one here, so that it follows the project's masking setting. */
export function modelCall({ access }: Context, purpose: Purpose, datasetId: string | null): Call {
  return { projectId: access.projectId, datasetId, purpose, keepsSecrets: !access.settings.privacy.maskSecrets };
}
