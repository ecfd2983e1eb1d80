import type { Call, Input } from "./interfaces";
import type { Site } from "./site";

/** How the job itself grows with the site: not at all, with its search, or with all that it reads or writes. */
export type Growth = "flat" | "search" | "whole";

export interface Operation {
  procedure: string;
  /** Tells apart two rows of one procedure. */
  variant?: string;
  growth: Growth;
  /** The MCP tool that does the same with the same input. */
  tool?: string;
  /** Whether most apps call it, which gives it a row in the summary. */
  isMain?: boolean;
  /** Does what is not timed, and gives what is. */
  ready(site: Site): Promise<(call: Call, name: string) => Promise<unknown>>;
}

type Details = Partial<Pick<Operation, "variant" | "growth" | "tool" | "isMain">>;

export const MAIN = { isMain: true } as const;
export const SEARCH = { growth: "search" } as const;
export const WHOLE = { growth: "whole" } as const;

/** An operation that is one call, with an input made anew for each. */
export function calling(
  procedure: string,
  inputFor: (site: Site) => Input | Promise<Input> = () => ({}),
  details: Details = {},
): Operation {
  return {
    procedure,
    growth: "flat",
    ...details,
    async ready(site) {
      const input = await inputFor(site);
      return (call, name) => call(name, input);
    },
  };
}
