import { after } from "next/server";
import { serveFetch } from "@/api/http/fetch-bridge";
import { type ErrorBody, errorStatus } from "@/contract/errors";
import type { Server } from "./boot";
import { explainBootFailure } from "./boot-error";
import { getServer } from "./get-server";

function notStarted(error: unknown): Response {
  const body: ErrorBody = { error: explainBootFailure(error), code: "unavailable", requestId: crypto.randomUUID() };
  return Response.json(body, { status: errorStatus.unavailable });
}

function serve(server: Server, request: Request): Promise<Response> {
  after(server.finishBackgroundWork);
  return serveFetch(server.handle, request);
}

/** The API as a Next.js route, for hosts that run the app themselves. `soda start` goes to the handler directly. */
function handle(request: Request): Promise<Response> {
  return getServer().then((server) => serve(server, request), notStarted);
}

export const apiRoute = { GET: handle, POST: handle, PUT: handle, PATCH: handle, DELETE: handle, OPTIONS: handle };
