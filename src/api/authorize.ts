import { SodaError } from "@/contract/errors";
import { datasetRef, id } from "@/contract/fields";
import { PROJECT_HEADER } from "@/contract/headers";
import { isAhead } from "@/contract/time";
import type { Context, Services } from "@/memory/core/context";
import { correctClock } from "@/memory/operations/correct-clock";
import type { Access } from "@/projects/access";
import { type CheckedKey, checkApiKey } from "@/projects/check-api-key";
import { countCall, refuseIfOverLimit } from "@/projects/count-call";
import { checkSession, isSessionToken, type Session } from "@/projects/operators/sessions";
import { fullAccess } from "@/projects/projects";

export interface RequestContext {
  services: Services;
  /** An API key or an operator's token, if the request has one. */
  token: string | null;
  /** The project that an operator chose. An API key selects its own. */
  chosenProject?: string | null;
  requestId?: string;
  /** The key as `authorizeTransport` checked it. The next procedure uses it up, since a write may outdate it. */
  checkedKey?: CheckedKey;
}

/** A request that came over HTTP. */
export type HttpContext = RequestContext & { requestId: string };

export async function authorizeOperator({ services, token }: RequestContext): Promise<Session> {
  if (token && isSessionToken(token)) return checkSession(services.db, token, services.now());
  throw new SodaError("unauthorized", "Sign in as an operator, at POST /auth/login. An API key does not open this.");
}

export async function asOperator(request: RequestContext): Promise<Context> {
  await authorizeOperator(request);
  const projectId = id.safeParse(request.chosenProject).data;
  if (!projectId) {
    throw new SodaError("unauthorized", `Send an API key, or name a project's id in the ${PROJECT_HEADER} header.`);
  }
  return { ...request.services, access: await fullAccess(request.services.db, projectId) };
}

function datasetNamedIn(input: unknown): string | null {
  // Most inputs name none, and a failed parse costs more than this look.
  if (typeof input !== "object" || input === null || !("dataset" in input)) return null;
  return datasetRef.safeParse(input).data?.dataset ?? null;
}

function checkKey({ services, token }: RequestContext, input: unknown): Promise<CheckedKey> {
  if (!token) throw new SodaError("unauthorized", "Send an API key as `Authorization: Bearer ms_…`.");
  return checkApiKey(services.db, { key: token, dataset: datasetNamedIn(input), now: services.now() });
}

function isOperator({ token }: RequestContext): boolean {
  return token !== null && isSessionToken(token);
}

/** The project that a request may act in: its API key's, or the one that an operator chose. */
export async function authorizeProject(request: RequestContext, input: unknown): Promise<Context> {
  if (isOperator(request)) return asOperator(request);
  const { services, checkedKey } = request;
  request.checkedKey = undefined;
  const { access, dataset, key } = checkedKey ?? (await checkKey(request, input));
  const now = services.now();
  countCall(services, key, access.settings.quotas.callsPerMinute, now);
  if (dataset && !access.readOnly && isAhead(dataset.changedAt, now)) {
    await correctClock(services, dataset.id);
    return { ...services, access };
  }
  return { ...services, access, namedDataset: dataset };
}

/** For a transport that must know its caller before it calls any procedure. Only the procedures count as calls. */
export async function authorizeTransport(request: RequestContext, input: unknown): Promise<Access> {
  if (isOperator(request)) return (await asOperator(request)).access;
  const checked = await checkKey(request, input);
  const { services } = request;
  refuseIfOverLimit(services, checked.key, checked.access.settings.quotas.callsPerMinute, services.now());
  request.checkedKey = checked;
  return checked.access;
}
