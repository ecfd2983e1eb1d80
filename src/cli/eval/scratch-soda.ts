import { setTimeout as sleep } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { pino } from "pino";
import { appRouter } from "@/api/router";
import { SodaError } from "@/contract/errors";
import { formatTime, MINUTE_MS, parseTime } from "@/contract/time";
import { Caches } from "@/db/caches";
import type { Database } from "@/db/database";
import { openEmbedded } from "@/db/embedded";
import { migrate } from "@/db/migrate";
import { projects } from "@/db/schema/projects";
import type { Services } from "@/memory/core/context";
import { createModels } from "@/models/create-models";
import type { LanguageModel, Usage } from "@/models/models";
import { countTokens } from "@/models/tokens";
import type { ModelVariables } from "@/models/variables";
import { runEmbeddingStep } from "@/pipeline/embedding-step";
import { runEpisodeStep } from "@/pipeline/episode-step";
import { createApiKey } from "@/projects/api-keys";
import { createProject } from "@/projects/projects";
import type { Caller } from "@/server/boot";
import { migrationsFolder } from "@/server/open-database";
import { packageRoot } from "@/server/package-root";
import type { Message } from "./case";
import { fixedText, type RecordedModel, type ReplySources, recordedModel } from "./replies";
import type { Cost } from "./result";

/** A wait longer than this is a spent quota, which is not worth sitting out. */
const LONGEST_WAIT_MS = 5 * MINUTE_MS;
/** The pipeline would wait for ever for a model that is down, or that refuses the key. */
const MOST_OUTAGES = 3;
/** Providers cache no shorter start of a prompt. */
const LEAST_CACHED_TOKENS = 1024;

/** One dataset, whose clock starts at a given time. Nothing runs in the background: it is told when to extract. */
export class ScratchDataset {
  readonly api: Caller;
  /** What was said, by message id. */
  readonly said = new Map<string, string>();
  private readonly services: Services;
  private readonly usage: Usage[] = [];
  private uncachedTokens = 0;

  constructor(
    private readonly soda: Pick<ScratchSoda, "model" | "services" | "token">,
    readonly dataset: string,
    time: string,
  ) {
    const shiftMs = Date.parse(time) - Date.now();
    const measured = this.measured(soda.model);
    const models = { embedder: soda.services.models.embedder, language: () => measured };
    this.services = { ...soda.services, models, now: () => new Date(Date.now() + shiftMs) };
    this.api = appRouter.createCaller({ services: this.services, token: soda.token });
  }

  /** Stores one thread, a message a minute. */
  async store(messages: Message[], time: string): Promise<string> {
    const { threadId } = await this.api.createThread({ dataset: this.dataset });
    const { at, utcOffset } = parseTime(time);
    const dated = messages.map((message, index) => ({
      ...message,
      createdAt: formatTime(at.getTime() + index * MINUTE_MS, utcOffset),
    }));
    const added = await this.api.addMessages({ threadId, messages: dated });
    for (const [index, { messageId }] of added.messages.entries()) {
      this.said.set(messageId, messages[index]?.content ?? "");
    }
    return threadId;
  }

  /** Ends a thread and runs its episodes' steps, or only the first few. */
  async extract(threadId: string, mostSteps = Infinity): Promise<void> {
    await this.api.endThread({ threadId });
    for (let step = 0; step < mostSteps; step++) {
      const { episodes } = await this.api.listEpisodes({ dataset: this.dataset, status: "all", limit: 100 });
      const episode = episodes.findLast(({ status }) => status === "pending" || status === "processing");
      if (!episode) return this.embed();
      const outcome = await runEpisodeStep(this.services, episode.episodeId);
      const missing = this.soda.model.missing();
      if (missing) throw missing;
      if (outcome.kind !== "retry" && outcome.kind !== "sleep") continue;
      const outages = episode.steps.filter((run) => run.outcome === "model_down").length;
      if (outcome.kind === "retry" && (outcome.ms > LONGEST_WAIT_MS || outages + 1 >= MOST_OUTAGES)) {
        throw new SodaError("unavailable", `The eval has stopped. ${outcome.reason}`);
      }
      await sleep(outcome.ms);
    }
  }

  async embed(): Promise<void> {
    let more = this.services.models.embedder !== null;
    while (more) more = (await runEmbeddingStep(this.services)).kind === "continue";
  }

  async cost(): Promise<Cost> {
    const { episodes } = await this.api.listEpisodes({ dataset: this.dataset, status: "all", limit: 100 });
    const total = (field: keyof Pick<Usage, "inputTokens" | "outputTokens" | "ms" | "cpuMs">): number =>
      Math.round(this.usage.reduce((sum, call) => sum + (call[field] ?? 0), 0));
    return {
      episodes: episodes.length,
      errors: episodes
        .filter(({ status }) => status === "failed")
        .map(({ nextStep, error }) => `${nextStep}: ${error}`),
      calls: this.usage.length,
      inputTokens: total("inputTokens"),
      uncachedTokens: this.uncachedTokens,
      outputTokens: total("outputTokens"),
      ms: total("ms"),
      cpuMs: total("cpuMs"),
    };
  }

  private measured(model: LanguageModel): LanguageModel {
    const object: LanguageModel["object"] = (prompt, schema, call) => {
      const fixed = countTokens(fixedText(prompt));
      this.uncachedTokens += countTokens(prompt.input) + (fixed < LEAST_CACHED_TOKENS ? fixed : 0);
      const onUsage = (usage: Usage): void => {
        this.usage.push(usage);
        call.onUsage?.(usage);
      };
      return model.object(prompt, schema, { ...call, onUsage });
    };
    return Object.create(model, { object: { value: object } });
  }
}

export interface ScratchSoda {
  model: RecordedModel;
  services: Omit<Services, "now">;
  token: string;
  close(): Promise<void>;
}

/** With no retries, so that a model's failures are counted and not hidden. A busy machine must not change a block. */
async function createKey(db: Database, now: Date): Promise<string> {
  const { id: projectId } = await createProject(db, "Eval", now);
  await db
    .update(projects)
    .set({ settings: { episodic: { maxRetries: 0 }, semantic: { embedDeadlineMs: 60_000 } } })
    .where(eq(projects.id, projectId));
  return (await createApiKey(db, { projectId, name: "Eval" }, now)).key;
}

/** The real router, pipeline steps and models, on a database in memory. */
export async function openScratchSoda(env: ModelVariables, sources: Omit<ReplySources, "live">): Promise<ScratchSoda> {
  const { db, close: closeDatabase } = await openEmbedded();
  await migrate(db, migrationsFolder());
  const models = await createModels({
    env,
    db,
    root: packageRoot(),
    log: pino({}, { write: (line) => console.error(JSON.parse(line).msg) }),
    recordUsage: () => {},
  });

  async function close(): Promise<void> {
    models.close();
    await closeDatabase();
  }

  try {
    const model = await recordedModel({ ...sources, live: models.language() });
    await models.ready();
    const services = { db, caches: new Caches(), models, log: pino({ level: "silent" }), wake: () => {} };
    return { model, services, token: await createKey(db, new Date()), close };
  } catch (error) {
    await close();
    throw error;
  }
}
