import type { CallOptions } from "./connection";
import { ThreadMethods } from "./thread-methods";
import type { NewFact, Options, Outputs } from "./types";

type FactFilter = Options<"listFacts", "dataset">;

/** The part of `MemorySoda` that works on facts and entities. */
export class FactMethods extends ThreadMethods {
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

  /** A fact's sources, what was believed of it over time, and what it replaced. */
  getFactHistory(dataset: string, factId: string, call?: CallOptions): Promise<Outputs["getFactHistory"]> {
    return this.connection.retrying((via) => this.trpc.getFactHistory.query({ dataset, factId }, via), call);
  }

  /** Corrects a fact. `asOf` still shows the old belief. */
  editFact(
    dataset: string,
    factId: string,
    edit: Options<"editFact", "dataset" | "factId">,
    call?: CallOptions,
  ): Promise<Outputs["editFact"]> {
    return this.connection.once((via) => this.trpc.editFact.mutate({ ...edit, dataset, factId }, via), call);
  }

  /** Has recall put a fact first, or with `false` no longer. */
  pinFact(dataset: string, factId: string, pinned = true, call?: CallOptions): Promise<Outputs["pinFact"]> {
    return this.connection.retrying((via) => this.trpc.pinFact.mutate({ dataset, factId, pinned }, via), call);
  }

  /** Says that a fact was never true. What it displaced returns. */
  retractFact(dataset: string, factId: string, call?: CallOptions): Promise<Outputs["retractFact"]> {
    return this.connection.once((via) => this.trpc.retractFact.mutate({ dataset, factId }, via), call);
  }

  /** Undoes a wrong supersession, so that both facts hold. */
  restoreFact(dataset: string, factId: string, call?: CallOptions): Promise<Outputs["restoreFact"]> {
    return this.connection.once((via) => this.trpc.restoreFact.mutate({ dataset, factId }, via), call);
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

  /** Searches entities by name, a page at a time. */
  browseEntities(
    dataset: string,
    options?: Options<"browseEntities", "dataset">,
    call?: CallOptions,
  ): Promise<Outputs["browseEntities"]> {
    return this.connection.retrying((via) => this.trpc.browseEntities.query({ ...options, dataset }, via), call);
  }

  /** An entity's facts, as links to other entities. */
  getNeighbourhood(
    dataset: string,
    name: string,
    options?: Options<"getNeighbourhood", "dataset" | "name">,
    call?: CallOptions,
  ): Promise<Outputs["getNeighbourhood"]> {
    return this.connection.retrying(
      (via) => this.trpc.getNeighbourhood.query({ ...options, dataset, name }, via),
      call,
    );
  }

  /** Makes one entity another name for the other. */
  mergeEntities(
    dataset: string,
    pair: Options<"mergeEntities", "dataset">,
    call?: CallOptions,
  ): Promise<Outputs["mergeEntities"]> {
    return this.connection.once((via) => this.trpc.mergeEntities.mutate({ ...pair, dataset }, via), call);
  }
}
