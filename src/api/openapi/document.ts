import { withBasePath } from "@/contract/base-path";
import { limits } from "@/contract/limits";
import { description, version } from "../../../package.json";
import { procedures } from "../procedure-list";
import { type Operation, operationOf, refusalResponses } from "./operation";
import { namedSchemas, type Schema } from "./schemas";

export interface OpenApiDocument {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  /** By path, then by method in lower case. */
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema>; responses: Operation["responses"]; securitySchemes: object };
}

const BASICS =
  "Send an API key as `Authorization: Bearer ms_…`, and URL-encode names in paths. " +
  `A request may hold ${limits.requestBytes / 2 ** 20} MB of JSON, ${limits.jsonDepth} levels deep.`;

/** Every procedure that has a REST route. */
export function openApiDocument(): OpenApiDocument {
  const paths: OpenApiDocument["paths"] = {};
  for (const procedure of procedures) {
    const { rest } = procedure;
    if (rest) paths[rest.path] = { ...paths[rest.path], [rest.method.toLowerCase()]: operationOf(procedure, rest) };
  }
  const securitySchemes = {
    apiKey: { type: "http", scheme: "bearer", description: "An API key, which selects a project." },
    operator: { type: "http", scheme: "bearer", description: "The token from POST /auth/login." },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Soda", version, description: `${description} ${BASICS}` },
    servers: [{ url: withBasePath("") || "/" }],
    paths,
    components: { schemas: namedSchemas(), responses: refusalResponses(), securitySchemes },
  };
}
