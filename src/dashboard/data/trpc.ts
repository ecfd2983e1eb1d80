import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { httpBatchStreamLink, httpLink, splitLink, TRPCClientError } from "@trpc/client";
import { createTRPCReact } from "@trpc/react-query";
import type { AppRouter } from "@/api/router";
import { withBasePath } from "@/contract/base-path";
import type { ErrorBody, Issue } from "@/contract/errors";
import { DASHBOARD_HEADER, PROJECT_HEADER } from "@/contract/headers";
import { signInPath } from "@/contract/return-path";
import { plainWords } from "./plain-words";
import { hasUnsaved } from "./unsaved";

const CLOSING_MS = 50;

const UNREACHED = "Soda cannot be reached. Check that it is running.";

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/;

/** The errors that came of a write, and not of a read. */
const failedWrites = new WeakSet<Error>();

export const trpc = createTRPCReact<AppRouter>();

/** How often a page asks again about work that goes on in the background. */
export const LIVE = { refetchInterval: 2000 };

/** Goes on a call of a procedure that streams. */
export const STREAM = { context: { stream: true } };

/** What makes the sign-in cookie count, in this project. */
export function headersFor(projectId: string): Record<string, string> {
  return { [DASHBOARD_HEADER]: "1", [PROJECT_HEADER]: projectId };
}

/** A refusal from a route that is not tRPC's. */
export class Refused extends Error {
  constructor(readonly data: ErrorBody) {
    super(data.error);
  }
}

/** What Soda answered, or undefined if it was not reached. */
export function refusalOf(error: unknown): ErrorBody | undefined {
  return error instanceof TRPCClientError || error instanceof Refused ? (error.data ?? undefined) : undefined;
}

/**
 * The first issue about each of a form's fields, in the order of the issues. A field's name and an issue's path match if
 * one ends with the other, so `facts.0.object` is about `object`, and `previewChars` about `compaction.previewChars`.
 */
export function issuesByField(issues: Issue[] | undefined, names: string[]): Map<string, string> {
  const messages = new Map<string, string>();
  for (const { path, message } of issues ?? []) {
    const ending = `.${path.filter((part) => typeof part === "string").join(".")}`;
    const name = names.find((each) => ending.endsWith(`.${each}`) || `.${each}`.endsWith(ending));
    if (name !== undefined && !messages.has(name)) messages.set(name, message);
  }
  return messages;
}

export function messageOf(error: unknown): string {
  const isUnreached = error instanceof TypeError || (error instanceof TRPCClientError && !error.data);
  if (!(error instanceof Error)) return UNREACHED;
  // It may be only the answer that was lost, as when a proxy stops waiting.
  if (isUnreached)
    return failedWrites.has(error)
      ? `${UNREACHED} This may still have gone through, so look before you repeat it.`
      : UNREACHED;
  const { code, issues, requestId } = refusalOf(error) ?? {};
  if (code === "unauthorized") return "Your sign-in has ended. Sign in again in another tab, then try again here.";
  // The API says to check the id, which an operator never typed.
  if (code === "not_found" && UUID.test(error.message)) {
    return `This is not there, and may have been deleted.${hasUnsaved() ? " Copy any text that you want to keep." : ""}`;
  }
  if (code === "internal") return `Soda failed unexpectedly. Try again, or look for ${requestId} in its log.`;
  return issues?.length ? [...new Set(issues.map(({ message }) => plainWords(message)))].join(" ") : error.message;
}

export function createClient(projectId: string): ReturnType<typeof trpc.createClient> {
  // Reads are POSTed too, since their input can be longer than a URL may be.
  const link = { url: withBasePath("/api/trpc"), headers: headersFor(projectId), methodOverride: "POST" } as const;
  const condition = ({ context }: { context: { stream?: unknown } }): boolean => context.stream === true;
  return trpc.createClient({
    links: [splitLink({ condition, true: httpBatchStreamLink(link), false: httpLink(link) })],
  });
}

/** A page that holds typed text stays, and its form says what to do. */
function leaveIfSignedOut(error: unknown): void {
  if (refusalOf(error)?.code !== "unauthorized" || hasUnsaved()) return;
  const page = location.pathname.slice(withBasePath("").length) + location.search;
  location.assign(withBasePath(signInPath(page)));
}

let lastWriteAt = 0;

/** Whether this tab has written anything since then, in milliseconds since 1970. */
export function hasWrittenSince(time: number): boolean {
  return lastWriteAt > time;
}

/** One write can change almost any read, so each refreshes all that is on the page. */
export function createQueryClient(): QueryClient {
  const client: QueryClient = new QueryClient({
    queryCache: new QueryCache({ onError: leaveIfSignedOut }),
    mutationCache: new MutationCache({
      onError(error) {
        failedWrites.add(error);
        leaveIfSignedOut(error);
      },
      onSuccess() {
        lastWriteAt = Date.now();
      },
      // A panel whose row was deleted closes first, so that it does not ask for the row again.
      onSettled: () => void setTimeout(() => client.invalidateQueries(), CLOSING_MS),
    }),
    defaultOptions: {
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !refusalOf(error) },
      mutations: { networkMode: "always" },
    },
  });
  return client;
}
