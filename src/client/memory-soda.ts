import type { CallOptions } from "./connection";
import { ThreadMethods, withId } from "./thread-methods";
import type { Episode, Inputs, NewFact, Options, Outputs, Prepared, Recall } from "./types";

type FactFilter = Options<"listFacts", "dataset">;
type TurnReads = Options<"prepare", "threadId"> & Options<"recall", "threadId" | "dataset"> & { dataset?: string };

/** Soda's client. `new MemorySoda()` reads MEMORY_SODA_BASE_URL and MEMORY_SODA_API_KEY. */
export class MemorySoda extends ThreadMethods {
  /** What is remembered about a dataset that bears on `query`. Put its `context` in your prompt. */
  recall(request: Inputs["recall"], call?: CallOptions): Promise<Recall> {
    return this.connection.retrying((via) => this.trpc.recall.query(request, via), call);
  }

  /** `prepare` and `recall` for one thread. Given the `dataset`, they run side by side. */
  async prepareAndRecall(
    threadId: string,
    options: TurnReads = {},
    call?: CallOptions,
  ): Promise<{ prepared: Prepared; recalled: Recall }> {
    const { modelContextWindow, ...recallOptions } = options;
    const preparing = this.prepare(threadId, { messageLimit: options.messageLimit, modelContextWindow }, call);
    const dataset = options.dataset ?? (await preparing).dataset;
    const [prepared, recalled] = await Promise.all([
      preparing,
      this.recall({ ...recallOptions, dataset, threadId }, call),
    ]);
    return { prepared, recalled };
  }

  /** Appends messages, then prepares and recalls, in one request. */
  turn(request: Inputs["turn"], call?: CallOptions): Promise<Outputs["turn"]> {
    const input = { ...request, messages: request.messages.map(withId) };
    const findsSameThread = request.threadId ?? request.key;
    return this.connection[findsSameThread ? "retrying" : "once"]((via) => this.trpc.turn.mutate(input, via), call);
  }

  /** Writes facts that you already know. They can be recalled at once. */
  addFacts(dataset: string, facts: NewFact[], call?: CallOptions): Promise<Outputs["addFacts"]> {
    return this.connection.once((via) => this.trpc.addFacts.mutate({ dataset, facts }, via), call);
  }

  /** The facts that are true now, newest first, or with `entity` those about it. */
  listFacts(dataset: string, options: { entity: string }, call?: CallOptions): Promise<Outputs["listEntityFacts"]>;
  listFacts(dataset: string, options?: FactFilter, call?: CallOptions): Promise<Outputs["listFacts"]>;
  listFacts(
    dataset: string,
    { entity, ...filter }: FactFilter & { entity?: string } = {},
    call?: CallOptions,
  ): Promise<Outputs["listEntityFacts"]> {
    const input = { ...filter, dataset };
    if (entity === undefined) return this.connection.retrying((via) => this.trpc.listFacts.query(input, via), call);
    return this.connection.retrying((via) => this.trpc.listEntityFacts.query({ ...input, name: entity }, via), call);
  }

  /** Erases a fact from every long-term read; with `withSources`, the messages that told it too. */
  deleteFact(
    dataset: string,
    factId: string,
    options?: Options<"deleteFact", "dataset" | "factId">,
    call?: CallOptions,
  ): Promise<Outputs["deleteFact"]> {
    return this.connection.once((via) => this.trpc.deleteFact.mutate({ ...options, dataset, factId }, via), call);
  }

  deleteFacts(
    dataset: string,
    which: Options<"deleteFacts", "dataset">,
    call?: CallOptions,
  ): Promise<Outputs["deleteFacts"]> {
    return this.connection.once((via) => this.trpc.deleteFacts.mutate({ ...which, dataset }, via), call);
  }

  async listEntities(
    dataset: string,
    options?: Options<"listEntities", "dataset">,
    call?: CallOptions,
  ): Promise<Outputs["listEntities"]["entities"]> {
    return (await this.connection.retrying((via) => this.trpc.listEntities.query({ ...options, dataset }, via), call))
      .entities;
  }

  listEpisodes(
    dataset: string,
    options?: Options<"listEpisodes", "dataset">,
    call?: CallOptions,
  ): Promise<Outputs["listEpisodes"]> {
    return this.connection.retrying((via) => this.trpc.listEpisodes.query({ ...options, dataset }, via), call);
  }

  async searchEpisodes(
    dataset: string,
    q: string,
    options?: Options<"searchEpisodes", "dataset" | "q">,
    call?: CallOptions,
  ): Promise<Outputs["searchEpisodes"]["episodes"]> {
    const input = { ...options, dataset, q };
    return (await this.connection.retrying((via) => this.trpc.searchEpisodes.query(input, via), call)).episodes;
  }

  async getEpisode(episodeId: string, call?: CallOptions): Promise<Episode> {
    return (await this.connection.retrying((via) => this.trpc.getEpisode.query({ episodeId }, via), call)).episode;
  }

  deleteEpisode(episodeId: string, call?: CallOptions): Promise<Outputs["deleteEpisode"]> {
    return this.connection.once((via) => this.trpc.deleteEpisode.mutate({ episodeId }, via), call);
  }

  retryEpisode(episodeId: string, call?: CallOptions): Promise<Outputs["retryEpisode"]> {
    return this.connection.once((via) => this.trpc.retryEpisode.mutate({ episodeId }, via), call);
  }

  exportDataset(dataset: string, call?: CallOptions): Promise<Outputs["exportDataset"]> {
    return this.connection.retrying((via) => this.trpc.exportDataset.query({ dataset }, via), call);
  }

  /** Erases the dataset: its threads, episodes, facts and entities, and its name. */
  forgetDataset(dataset: string, call?: CallOptions): Promise<Outputs["forgetDataset"]> {
    return this.connection.once((via) => this.trpc.forgetDataset.mutate({ dataset }, via), call);
  }

  health(call?: CallOptions): Promise<Outputs["health"]> {
    return this.connection.once((via) => this.trpc.health.query(undefined, via), call);
  }
}
