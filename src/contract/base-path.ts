/** The path under which Soda is served, such as `/soda` for https://example.com/soda/. It is empty at the root. */
export function basePathOf(publicUrl: string | undefined): string {
  if (!publicUrl || !URL.canParse(publicUrl)) return "";
  // Auth.js's own docs have AUTH_URL end in the path of its routes.
  return new URL(publicUrl).pathname.replace(/(\/api\/auth)?\/*$/, "");
}

/** For an address that Next.js does not make: a `fetch`, a plain link, or a snippet. A build writes the value in. */
export function withBasePath(path: string): string {
  return `${process.env.SODA_BASE_PATH ?? ""}${path}`;
}
