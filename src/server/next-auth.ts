import { cookies, headers } from "next/headers";
import NextAuth, { CredentialsSignin, type NextAuthConfig } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { refusalIn } from "@/api/errors";
import { sessionCookieName } from "@/api/http/read-token";
import { credentials } from "@/contract/admin";
import { withBasePath } from "@/contract/base-path";
import type { ErrorCode } from "@/contract/errors";
import { DAY_MS } from "@/contract/time";
import { describeError } from "@/db/describe-error";
import { SESSION_MS } from "@/projects/operators/sessions";
import { getServer } from "./get-server";
import { nullIfSignedOut } from "./signed-in";

const DEVICE_COOKIE = "soda-device";
const DEVICE_SECONDS = (365 * DAY_MS) / 1000;

class SignInRefused extends CredentialsSignin {
  constructor(override code: ErrorCode) {
    super();
  }
}

// The cookie holds only the token of a row in `sessions`, as its subject, so it is revoked like any other sign-in.
async function authConfig(): Promise<NextAuthConfig> {
  const { authSecret, caller, services } = await getServer();
  const isSecure = (await headers()).get("x-forwarded-proto") === "https";
  const password = Credentials({
    async authorize({ username = "", password = "" }) {
      const jar = await cookies();
      const known = credentials.shape.device.safeParse(jar.get(DEVICE_COOKIE)?.value).data;
      const { token, user, device } = await caller(null)
        .admin.signIn({ username: String(username), password: String(password), device: known })
        .catch((error: unknown) => {
          throw new SignInRefused(refusalIn(error)?.code ?? "unavailable");
        });
      jar.set(DEVICE_COOKIE, device, { httpOnly: true, sameSite: "strict", maxAge: DEVICE_SECONDS });
      return { id: token, name: user.username };
    },
  });
  return {
    secret: authSecret,
    trustHost: true,
    providers: [password],
    basePath: "/api/auth",
    pages: { signIn: withBasePath("/sign-in") },
    session: { maxAge: SESSION_MS / 1000 },
    cookies: { sessionToken: { name: sessionCookieName(isSecure) } },
    callbacks: {
      jwt: async ({ token }) => (await nullIfSignedOut(caller(token.sub ?? null).admin.me())) && token,
    },
    events: {
      async signOut(ended) {
        if ("token" in ended) await nullIfSignedOut(caller(ended.token?.sub ?? null).admin.signOut());
      },
    },
    logger: {
      error(error) {
        if (!(error instanceof CredentialsSignin))
          services.log.error({ error: describeError(error) }, "A sign-in failed.");
      },
    },
  };
}

export const { handlers, signIn, signOut } = NextAuth(authConfig);
