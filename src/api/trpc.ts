import { initTRPC } from "@trpc/server";
import type { z } from "zod";
import { errorStatus, SodaError } from "@/contract/errors";
import { asOperator, authorizeOperator, authorizeProject, type RequestContext } from "./authorize";
import { reportError } from "./errors";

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

/** Open to anyone. Its `ctx` is the services. */
export const publicProcedure = t.procedure
  .meta({ access: "anyone" })
  .use(({ ctx, next }) => next({ ctx: ctx.services }));

/** For a signed-in operator. Its `ctx` is the services and the sign-in. */
export const operatorProcedure = t.procedure
  .meta({ access: "operator" })
  .use(async ({ ctx, next }) => next({ ctx: { ...ctx.services, session: await authorizeOperator(ctx) } }));

/** For a signed-in operator, in the project that they chose. Its `ctx` is a memory `Context`. */
export const inspectProcedure = t.procedure
  .meta({ access: "operator" })
  .use(async ({ ctx, next }) => next({ ctx: await asOperator(ctx) }));

/** Acts in the project that the API key selects, or that an operator chose. Its `ctx` is a memory `Context`. */
export const readProcedure = t.procedure
  .meta({ access: "read" })
  .use(async ({ ctx, getRawInput, next }) => next({ ctx: await authorizeProject(ctx, await getRawInput()) }));

export const writeProcedure = readProcedure.meta({ access: "write" }).use(({ ctx, next }) => {
  if (ctx.access.readOnly) throw new SodaError("forbidden", "This API key is read-only. Use one that may write.");
  return next();
});
