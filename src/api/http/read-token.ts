import { DASHBOARD_HEADER } from "@/contract/headers";
import type { ApiRequest } from "./exchange";

/** The name of next-auth's cookie, without the prefix that it gets over HTTPS. */
const COOKIE = "authjs.session-token";

/** The operator's token, which next-auth keeps encrypted in its cookie. */
export async function tokenInCookie(cookie: string, secret: string): Promise<string | null> {
  const { getToken } = await import("next-auth/jwt");
  const secureCookie = cookie.includes(`__Secure-${COOKIE}`);
  const claims = await getToken({ req: { headers: { cookie } }, secret, secureCookie });
  return claims?.sub ?? null;
}

export async function readToken(request: ApiRequest, authSecret: string): Promise<string | null> {
  const bearer = /^Bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
  if (bearer) return bearer;
  if (request.header(DASHBOARD_HEADER) === null) return null;
  return tokenInCookie(request.header("cookie") ?? "", authSecret);
}
