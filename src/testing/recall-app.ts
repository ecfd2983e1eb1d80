import type { NewMessage } from "@/contract/messages/message";
import type { Recall, RecallInput } from "@/contract/recall";
import type { CreateThreadInput } from "@/contract/threads";
import { embedBacklog } from "@/memory/index/embeddings/embed-backlog";
import { setUpTestApp, type TestApp, type TestOptions } from "./test-app";

export const DATASET = "u_1";

export interface RecallApp extends TestApp {
  /** Starts a thread with these messages. A string is what the user says. */
  say(said: (string | NewMessage)[], thread?: CreateThreadInput): Promise<{ threadId: string; ids: string[] }>;
  /** Recalls with `raw`, besides whatever else is included. */
  ask(query?: string, options?: Partial<RecallInput>): Promise<Recall>;
  /** The texts of the quotes that are recalled, oldest first. */
  quoted(query?: string, options?: Partial<RecallInput>): Promise<string[]>;
  /** The objects of the facts that are recalled, in the block's order. */
  known(query?: string, options?: Partial<RecallInput>): Promise<string[]>;
  embedAll(): Promise<void>;
}

export function saidAt(createdAt: string, content: string, name?: string): NewMessage {
  return { role: "user", content, createdAt, name };
}

/** A test app with shorthands for writing to one dataset and recalling from it. */
export function setUpRecallApp(): (options?: TestOptions) => Promise<RecallApp> {
  const newApp = setUpTestApp();
  return async (options) => {
    const app = await newApp(options);
    const ask: RecallApp["ask"] = (query, more = {}) =>
      app.api.recall({ dataset: DATASET, query, ...more, include: ["raw", ...(more.include ?? [])] });
    return {
      ...app,
      ask,
      quoted: async (query, more) => (await ask(query, more)).quotes?.map((quote) => quote.text) ?? [],
      known: async (query, more) => (await ask(query, more)).facts?.map((fact) => fact.object) ?? [],
      async say(said, thread) {
        const { threadId } = await app.api.createThread({ dataset: DATASET, ...thread });
        const messages = said.map(
          (each): NewMessage => (typeof each === "string" ? { role: "user", content: each } : each),
        );
        const added = await app.api.addMessages({ threadId, messages });
        return { threadId, ids: added.messages.map((message) => message.messageId) };
      },
      async embedAll() {
        while ((await embedBacklog(app.services)).more);
      },
    };
  };
}
