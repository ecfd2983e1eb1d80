import type { ReactNode } from "react";
import { submitSignIn } from "@/server/auth-actions";

const REFUSALS = new Map([
  ["rate_limited", "Too many wrong passwords. Try again in five minutes."],
  ["unavailable", "The database cannot be reached. Try again shortly."],
]);

export default async function SignInPage(props: { searchParams: Promise<{ code?: string }> }): Promise<ReactNode> {
  const { code } = await props.searchParams;
  return (
    <main>
      <h1>Sign in to Soda</h1>
      <form action={submitSignIn}>
        <label>
          Username
          <input name="username" autoComplete="username" required />
        </label>
        <label>
          Password
          <input name="password" type="password" autoComplete="current-password" required />
        </label>
        {code && <p role="alert">{REFUSALS.get(code) ?? "The username or the password is wrong."}</p>}
        <button type="submit">Sign in</button>
      </form>
    </main>
  );
}
