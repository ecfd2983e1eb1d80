import { createHash } from "node:crypto";
import { basePathOf } from "@/contract/base-path";
import type { CheckPlan, Finding } from "@/contract/doctor";
import { SodaError } from "@/contract/errors";
import { errorCode } from "@/db/outage";
import { inngestConfig } from "../../inngest.config";
import type { Config } from "./config";

const EVENT_URL = "https://inn.gs";
const API_URL = "https://api.inngest.com";

/** No function listens for it, so it costs no execution. */
const EVENT = { name: "soda/doctor", data: {} };

function problem(message: string): SodaError {
  return new SodaError("unavailable", message);
}

/** Inngest's API takes a hash of the signing key, as its SDK sends it. */
function bearerFor(signingKey: string): string {
  const prefix = /^signkey-\w+-/.exec(signingKey)?.[0] ?? "";
  const hash = createHash("sha256").update(Buffer.from(signingKey.slice(prefix.length), "hex"));
  return `Bearer ${prefix}${hash.digest("hex")}`;
}

/** Asks Soda's route as Inngest would. Soda gives every reply a request id, so one without is another server's. */
async function checkRoute(origin: string, signal: AbortSignal): Promise<Finding | null> {
  const url = `${origin.replace(/\/$/, "")}/api/inngest`;
  const warn = (what: string): Finding => ({
    status: "warning",
    message: `Inngest takes both keys, but ${url} ${what}`,
  });
  const reply = await fetch(url, { signal, redirect: "manual" }).catch(errorCode);
  if (typeof reply === "string")
    return warn(`cannot be reached from here (${reply}). Check INNGEST_SERVE_ORIGIN, and that Soda is running.`);
  if (reply.headers.has("x-request-id")) return null;
  return warn(
    reply.status < 404
      ? `answers HTTP ${reply.status} before Soda sees the request. On Vercel that is Deployment Protection: give Inngest its bypass secret.`
      : `answers HTTP ${reply.status}, and is not Soda's. Check INNGEST_SERVE_ORIGIN.`,
  );
}

async function find(config: Config, signal: AbortSignal): Promise<Finding> {
  const { INNGEST_EVENT_KEY: eventKey, INNGEST_SIGNING_KEY: signingKey, INNGEST_BASE_URL: base } = config;
  if (!eventKey || !signingKey)
    return { status: "ok", message: "It is not in use. The server runs the pipeline itself." };

  function ask(origin: string, path: string, init: RequestInit): Promise<Response> {
    return fetch(new URL(path, base ?? origin), { ...init, signal }).catch((error: unknown) => {
      throw problem(`Inngest could not be reached (${errorCode(error)}). Check the network and INNGEST_BASE_URL.`);
    });
  }
  const signed = { headers: { authorization: bearerFor(signingKey) } };
  const [sent, read, listed] = await Promise.all([
    ask(EVENT_URL, `/e/${encodeURIComponent(eventKey)}`, { method: "POST", body: JSON.stringify(EVENT) }),
    ask(API_URL, "/v1/events?limit=1", signed),
    ask(API_URL, `/v1/apps/${inngestConfig.appId}/functions`, signed),
  ]);
  if (sent.status === 401 || sent.status === 403)
    throw problem("Inngest refused the event key. Check INNGEST_EVENT_KEY.");
  if (!sent.ok)
    throw problem(`Inngest took no event (HTTP ${sent.status}). Check INNGEST_EVENT_KEY and INNGEST_BASE_URL.`);
  if (read.status === 401 || read.status === 403)
    throw problem("Inngest refused the signing key. Check INNGEST_SIGNING_KEY.");

  const route = config.INNGEST_SERVE_ORIGIN
    ? await checkRoute(new URL(basePathOf(config.AUTH_URL), config.INNGEST_SERVE_ORIGIN).href, signal)
    : null;
  const functions = listed.ok
    ? await listed.json().then(
        (body) => body?.data ?? body ?? [],
        () => null,
      )
    : null;
  if (functions?.length !== 0)
    return route ?? { status: "ok", message: "It took an event, and accepts the signing key." };
  const cure =
    route?.message ??
    "Sync the app at /api/inngest. On Vercel, Deployment Protection blocks that until Inngest has its bypass secret.";
  throw problem(`Inngest knows none of Soda's functions, so nothing is extracted. ${cure}`);
}

export function inngestCheck(config: Config): CheckPlan {
  return { part: "Inngest", slow: "Check the network and INNGEST_BASE_URL.", find: (signal) => find(config, signal) };
}
