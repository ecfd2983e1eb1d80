import { sql } from "drizzle-orm";
import type { EntityType } from "@/contract/facts";
import { type Database, rowsOf } from "@/db/database";
import { type Context, projectContext, type Services } from "@/memory/core/context";
import { findOrCreateDataset } from "@/memory/core/find-dataset";
import { erase } from "@/memory/erasure/apply-plan";
import { planOf, withMessages } from "@/memory/erasure/plan";
import { type LearnOptions, learn } from "@/memory/extraction/judge/learn";
import type { ExtractedStatement as Statement } from "@/memory/extraction/to-statements";
import { type ScriptedModel, scriptedModel } from "./scripted-models";
import { setUpTestApp, type TestApp, type TestOptions } from "./test-app";

type Api = TestApp["api"];
type NewFact = Parameters<Api["addFacts"]>[0]["facts"][number];
type ListOptions = Omit<Parameters<Api["listFacts"]>[0], "dataset">;
type Verdict = "duplicate" | "conflict" | "neither";

export const dataset = "u_1";

export interface FactsApp extends TestApp {
  ctx: Context;
  datasetId: string;
  add(...facts: NewFact[]): ReturnType<Api["addFacts"]>;
  /** Learns statements as an extraction does. Without a model, the judge finds no pair related. */
  learn(statements: Statement[], options?: Partial<LearnOptions>): ReturnType<typeof learn>;
  /** The objects of the listed facts, sorted. */
  objects(options?: ListOptions): Promise<string[]>;
  /** Starts a thread whose messages go user, assistant, user and so on. Gives their ids. */
  chat(texts: string[], options?: Parameters<Api["createThread"]>[0]): Promise<string[]>;
}

export function setUpFactsApp(): (options?: TestOptions) => Promise<FactsApp> {
  const createApp = setUpTestApp();
  return async (options) => {
    const app = await createApp(options);
    const { api, services } = app;
    const ctx = await projectContext(services, app.projectId);
    const { id: datasetId } = await findOrCreateDataset(ctx, dataset);
    const lesson = { datasetId, settings: ctx.access.settings, episodeId: null, model: judgeBy(() => "neither") };
    return {
      ...app,
      ctx,
      datasetId,
      add: (...facts) => api.addFacts({ dataset, facts }),
      learn: (statements, overrides) => learn(ctx, { ...lesson, statements, ...overrides }),
      async objects(listOptions) {
        const { facts } = await api.listFacts({ dataset, limit: 200, ...listOptions });
        return facts.map((fact) => fact.object).sort();
      },
      async chat(texts, threadOptions) {
        const { threadId } = await api.createThread({ dataset, ...threadOptions });
        const sent = texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }) as const);
        return (await api.addMessages({ threadId, messages: sent })).messages.map((message) => message.messageId);
      },
    };
  };
}

interface StatementOptions extends Partial<Omit<Statement, "saidAt" | "validAt" | "validUntil">> {
  saidAt?: string;
  validAt?: string;
  validUntil?: string;
  type?: EntityType;
}

/** Something that the user said of themselves. */
export function said(predicate: string, object: string, options: StatementOptions = {}): Statement {
  const { saidAt = "2026-08-01", validAt, validUntil, type, ...rest } = options;
  return {
    subject: { name: "user" },
    predicate,
    object: { name: object, type },
    scope: "",
    confidence: 1,
    saidAt: new Date(saidAt),
    utcOffset: 0,
    validAt: validAt ? new Date(validAt) : null,
    validUntil: validUntil ? new Date(validUntil) : null,
    ends: false,
    source: null,
    ...rest,
  };
}

/** A judge that rules on each pair of claims, such as "user likes figs", that it is asked about. */
export function judgeBy(rule: (claim: string, candidate: string) => Verdict, before?: () => unknown): ScriptedModel {
  type Asked = { statement: number; claim: string; candidates: { candidate: number; claim: string }[] };
  return scriptedModel(async ({ input }) => {
    await before?.();
    const verdicts = (JSON.parse(input) as Asked[]).flatMap(({ statement, claim, candidates }) =>
      candidates.map((other) => ({ statement, candidate: other.candidate, verdict: rule(claim, other.claim) })),
    );
    return { verdicts };
  });
}

export function deleteMessages(services: Services, datasetId: string, messageIds: string[]): Promise<unknown> {
  return erase(services, { datasetId }, (db) => withMessages(db, planOf("delete", datasetId), messageIds));
}

/** The names of the tables in which any row holds this text, in any case. */
export async function tablesHolding(db: Database, text: string): Promise<string[]> {
  const tables = await rowsOf<{ name: string }>(
    db,
    sql`select tablename::text as name from pg_tables where schemaname = 'public' order by 1`,
  );
  const holding: string[] = [];
  for (const { name } of tables) {
    const query = sql`select 1 from ${sql.identifier(name)} as found where found::text ilike ${`%${text}%`} limit 1`;
    if ((await rowsOf(db, query)).length > 0) holding.push(name);
  }
  return holding;
}
