import { type AnyTRPCProcedure, type AnyTRPCRouter, initTRPC, TRPCError } from "@trpc/server";
import { z } from "zod";
import { errorStatus, SodaError } from "@/contract/errors";
import { isRecord } from "@/contract/messages/pieces";
import { DatasetGone } from "@/memory/core/change-dataset";
import { asOperator, authorizeOperator, authorizeProject, type RequestContext } from "./authorize";
import { invalidInput, reportError } from "./errors";
import { unknownFields } from "./unknown-fields";

export interface Meta {
  /** `{name}` in a path is an input field. The other fields come from the query string (GET, DELETE) or the body. */
  rest?: { method: "GET" | "POST" | "PATCH" | "DELETE"; path: string; status?: 201 };
  summary?: string;
  /** The shape of each item, if the procedure streams. */
  streams?: z.ZodType;
  /** Who may call it. The procedure that it is built on says so. */
  access?: "anyone" | "operator" | "read" | "write";
}

const t = initTRPC
  .context<RequestContext>()
  .meta<Meta>()
  .create({
    errorFormatter({ error, shape, ctx }) {
      const body = reportError(error, ctx?.requestId ?? crypto.randomUUID(), ctx?.services.log);
      return { message: body.error, code: shape.code, data: { ...body, httpStatus: errorStatus[body.code] } };
    },
  });

export const router = t.router;

const NO_INPUT = z.object({});

export function inputOf(procedure: AnyTRPCProcedure): z.ZodType {
  return (procedure._def.inputs[0] as z.ZodType | undefined) ?? NO_INPUT;
}

/** A router's procedures by their dotted names. tRPC keeps this record flat, though its type is the nested one. */
export function proceduresOf(root: AnyTRPCRouter): [name: string, procedure: AnyTRPCProcedure][] {
  return Object.entries(root._def.procedures);
}

/** tRPC tells a middleware only the name of its procedure. */
const inputs = new Map<string, z.ZodType>();

/** Marks the router that is served, so that each of its procedures refuses the parameters that it does not declare. */
export function asRoot<Root extends AnyTRPCRouter>(root: Root): Root {
  for (const [name, procedure] of proceduresOf(root)) inputs.set(name, inputOf(procedure));
  return root;
}

const knownFieldsOnly = initTRPC.create().middleware(async ({ path, getRawInput, next }) => {
  const unknown = unknownFields(inputs.get(path) ?? NO_INPUT, await getRawInput());
  if (unknown.length > 0) throw new TRPCError({ code: "BAD_REQUEST", cause: invalidInput(unknown) });
  return next();
});

/** Open to anyone. Its `ctx` is the services. */
export const publicProcedure = t.procedure
  .meta({ access: "anyone" })
  .use(({ ctx, next }) => next({ ctx: ctx.services }))
  .use(knownFieldsOnly);

/** For a signed-in operator. Its `ctx` is the services and the sign-in. */
export const operatorProcedure = t.procedure
  .meta({ access: "operator" })
  .use(async ({ ctx, next }) => next({ ctx: { ...ctx.services, session: await authorizeOperator(ctx) } }))
  .use(knownFieldsOnly);

/** For a signed-in operator, in the project that they chose. Its `ctx` is a memory `Context`. */
export const inspectProcedure = t.procedure
  .meta({ access: "operator" })
  .use(async ({ ctx, next }) => next({ ctx: await asOperator(ctx) }))
  .use(knownFieldsOnly);

/** Acts in the project that the API key selects, or that an operator chose. Its `ctx` is a memory `Context`. */
export const readProcedure = t.procedure
  .meta({ access: "read" })
  .use(async ({ ctx, getRawInput, next }) => next({ ctx: await authorizeProject(ctx, await getRawInput()) }))
  .use(knownFieldsOnly);

export const writeProcedure = readProcedure.meta({ access: "write" }).use(async ({ ctx, getRawInput, next }) => {
  if (ctx.access.readOnly) throw new SodaError("forbidden", "This API key is read-only. Use one that may write.");
  const result = await next();
  if (result.ok || !(result.error.cause instanceof DatasetGone)) return result;
  // A thread or an episode keeps its id through a merge, and is found again in its new dataset.
  const input = await getRawInput();
  return isRecord(input) && (input.threadId || input.episodeId) ? next() : result;
});
