import { SodaError } from "@/contract/errors";
import { datasetRef, id } from "@/contract/fields";
import { PROJECT_HEADER } from "@/contract/headers";
import type { Context, Services } from "@/memory/core/context";
import { type CheckedKey, checkApiKey } from "@/projects/check-api-key";
import { countCall } from "@/projects/count-call";
import { checkSession, isSessionToken, type Session } from "@/projects/operators/sessions";
import { fullAccess } from "@/projects/projects";

export interface RequestContext {
  services: Services;
  /** An API key or an operator's token, if the request has one. */
  token: string | null;
  /** The project that an operator chose. An API key selects its own. */
  chosenProject?: string | null;
  requestId?: string;
}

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

/** The request's next call uses one up, if it names the same dataset. */
const checkedAhead = new WeakMap<RequestContext, { dataset: string | null; checked: CheckedKey }>();

function checkKey(request: RequestContext, key: string, dataset: string | null): CheckedKey | Promise<CheckedKey> {
  const { services } = request;
  const ahead = checkedAhead.get(request);
  checkedAhead.delete(request);
  return ahead?.dataset === dataset ? ahead.checked : checkApiKey(services.db, { key, dataset, now: services.now() });
}

/**
 * The project that a request may act in: its API key's, or the one that an operator chose. With `ahead`, no call is
 * counted, and the key's check is kept for the call that follows.
 */
export async function authorizeProject(
  request: RequestContext,
  input: unknown,
  { ahead = false } = {},
): Promise<Context> {
  const { services, token } = request;
  if (!token) throw new SodaError("unauthorized", "Send an API key as `Authorization: Bearer ms_…`.");
  if (isSessionToken(token)) return asOperator(request);
  const named = datasetNamedIn(input);
  const checked = await checkKey(request, token, named);
  const { access, dataset, key } = checked;
  countCall(services, key, access.settings.quotas.callsPerMinute, services.now(), ahead ? 0 : 1);
  if (ahead) checkedAhead.set(request, { dataset: named, checked });
  return { ...services, access, namedDataset: dataset };
}
