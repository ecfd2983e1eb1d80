import { initTRPC } from "@trpc/server";
import { SodaError } from "@/contract/errors";
import { datasetRef } from "@/contract/fields";
import type { Context, Services } from "@/memory/context";
import { checkApiKey } from "@/projects/check-api-key";

export interface RequestContext {
  services: Services;
  /** The bearer token, if the request has one. */
  token: string | null;
}

export interface Meta {
  /** `{name}` in a path is an input field. The other fields come from the query string (GET, DELETE) or the body. */
  rest?: { method: "GET" | "POST" | "PATCH" | "DELETE"; path: string; status?: 201 };
  summary: string;
}

const t = initTRPC.context<RequestContext>().meta<Meta>().create();

export const router = t.router;

/** Acts in the project that the API key selects. Its `ctx` is a memory `Context`. */
export const readProcedure = t.procedure.use(async ({ ctx: { services, token }, getRawInput, next }) => {
  if (!token) throw new SodaError("unauthorized", "Send an API key as `Authorization: Bearer ms_…`.");
  const named = datasetRef.safeParse(await getRawInput()).data?.dataset ?? null;
  const { access, dataset } = await checkApiKey(services.db, { key: token, dataset: named, now: services.now() });
  const context: Context = { ...services, access, namedDataset: dataset };
  return next({ ctx: context });
});

export const writeProcedure = readProcedure.use(({ ctx, next }) => {
  if (ctx.access.readOnly) throw new SodaError("forbidden", "This API key is read-only. Use one that may write.");
  return next();
});
