import type { AnyTRPCProcedure } from "@trpc/server";
import { z } from "zod";
import type { RequestContext } from "./authorize";
import { appRouter } from "./router";
import type { Meta } from "./trpc";

/** A procedure, as the interfaces that are derived from the router see it. */
export interface ListedProcedure extends Meta {
  /** Such as `recall` or `admin.signIn`. */
  name: string;
  type: "query" | "mutation" | "subscription";
  /** The JSON Schema of its input. */
  inputSchema(): z.core.JSONSchema.JSONSchema;
  /** The shape of its answer, unless it streams. */
  output?: z.ZodType;
  call(ctx: RequestContext, input: unknown): Promise<unknown>;
}

function describe(name: string, procedure: AnyTRPCProcedure): ListedProcedure {
  const { type, meta, inputs } = procedure._def;
  const input = (inputs[0] as z.ZodType | undefined) ?? z.object({});
  return {
    ...(meta as Meta),
    name,
    type,
    inputSchema: () => z.toJSONSchema(input, { io: "input", unrepresentable: "any" }),
    output: (procedure._def as { output?: z.ZodType }).output,
    call: (ctx, raw) =>
      procedure({ ctx, path: name, type, getRawInput: async () => raw, signal: undefined, batchIndex: 0 }),
  };
}

// tRPC keeps this record flat, with dotted names, though its type is the nested one.
const flat = appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>;

export const procedures: ListedProcedure[] = Object.entries(flat).map(([name, procedure]) => describe(name, procedure));
