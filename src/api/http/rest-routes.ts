import { SodaError } from "@/contract/errors";
import { type ListedProcedure, procedures } from "../procedure-list";

export interface Route {
  method: string;
  status: number;
  pattern: RegExp;
  procedure: ListedProcedure;
}

/** The paths of Mem0's API, whether or not Soda serves them. None of Soda's own is among them. */
export const MEM0_PATH = /^\/(v[23]|api\/v1|v1\/(ping|memories|batch|entities|events?|exports|summary|feedback))(\/|$)/;

const routes: Route[] = procedures.flatMap((procedure) => {
  if (!procedure.rest) return [];
  const { method, path, status = 200 } = procedure.rest;
  // A note's key may hold slashes, encoded or not.
  const pattern = new RegExp(`^${path.replace("{key}", "(?<key>.+?)").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`);
  return [{ method, status, pattern, procedure }];
});

/** The routes at a path, of any method. */
export function routesAt(path: string): Route[] {
  return routes.filter(({ pattern }) => pattern.test(path));
}

export function pathFields(route: Pick<Route, "pattern">, path: string): [name: string, value: string][] {
  return Object.entries(route.pattern.exec(path)?.groups ?? {}).map(([name, encoded]) => {
    try {
      return [name, decodeURIComponent(encoded)];
    } catch {
      throw new SodaError("invalid", `The ${name} in the path is not URL-encoded UTF-8. Write % as %25.`);
    }
  });
}
