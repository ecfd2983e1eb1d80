import { ne } from "drizzle-orm";
import type { Episode } from "@/contract/episodes";
import type { Connection } from "@/db/database";
import { projects } from "@/db/schema/projects";
import { drainPipeline } from "./drain-pipeline";
import { setUpTestApp, type TestApp, type TestOptions } from "./test-app";

type ThreadOptions = Parameters<TestApp["api"]["createThread"]>[0];
type NewMessage = Parameters<TestApp["api"]["addMessages"]>[0]["messages"][number];

export const DATASET = "user_7";

export interface PipelineApp extends TestApp {
  /** Starts a thread in `DATASET` with these messages, a string being the user's. Gives the thread's id. */
  chat(messages: (string | NewMessage)[], options?: ThreadOptions): Promise<string>;
  /** The same, then ends the thread and drains the pipeline. */
  converse(messages: (string | NewMessage)[], options?: ThreadOptions): Promise<string>;
  drain(): Promise<void>;
  /** All of a dataset's episodes, oldest first. */
  episodes(dataset?: string): Promise<Episode[]>;
  /** The facts of `DATASET` that hold now, as sorted sentences. */
  claims(): Promise<string[]>;
}

/** Like `setUpTestApp`, but each app is alone in the database, since a sweep finds every project's work. */
export function setUpPipelineApp(open?: () => Promise<Connection>): (options?: TestOptions) => Promise<PipelineApp> {
  const createApp = setUpTestApp(open);
  return async (options) => {
    const base = await createApp(options);
    const { api, services } = base;
    await services.db.delete(projects).where(ne(projects.id, base.projectId));
    const app: PipelineApp = {
      ...base,
      async chat(said, threadOptions) {
        const { threadId } = await api.createThread({ dataset: DATASET, ...threadOptions });
        const messages = said.map((each) =>
          typeof each === "string" ? { role: "user" as const, content: each } : each,
        );
        await api.addMessages({ threadId, messages });
        return threadId;
      },
      async converse(said, threadOptions) {
        const threadId = await app.chat(said, threadOptions);
        await api.endThread({ threadId });
        await app.drain();
        return threadId;
      },
      drain: () => drainPipeline(services),
      async episodes(dataset = DATASET) {
        return (await api.listEpisodes({ dataset, status: "all", limit: 100 })).episodes.reverse();
      },
      async claims() {
        const { facts } = await api.listFacts({ dataset: DATASET, limit: 200 });
        return facts.map(({ subject, predicate, object }) => `${subject} ${predicate} ${object}`).sort();
      },
    };
    return app;
  };
}
