/** The scope of what has none. It holds every other scope. */
export const ROOT_SCOPE = "";

/** The scopes whose memory is recalled in `scope`, outermost first. */
export function visibleScopes(scope: string): string[] {
  const parts = scope === ROOT_SCOPE ? [] : scope.split("/");
  return [ROOT_SCOPE, ...parts.map((_, depth) => parts.slice(0, depth + 1).join("/"))];
}

/** Callers see the root scope as none. */
export function shownScope(scope: string): string | null {
  return scope === ROOT_SCOPE ? null : scope;
}
