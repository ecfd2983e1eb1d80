/** The scope of what has none. It holds every other scope. */
export const ROOT_SCOPE = "";

/** The scopes whose memory is recalled in `scope`, outermost first. */
export function visibleScopes(scope: string): string[] {
  const parts = scope === ROOT_SCOPE ? [] : scope.split("/");
  return [ROOT_SCOPE, ...parts.map((_, depth) => parts.slice(0, depth + 1).join("/"))];
}
