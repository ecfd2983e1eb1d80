"use client";

import type { ReactNode } from "react";
import { useFormStatus } from "react-dom";
import { Notice } from "../ui/badge";
import { Button } from "../ui/button";
import { Code } from "../ui/code";
import { Input } from "../ui/inputs";
import { Logo } from "../ui/logo";

const REFUSALS = new Map([
  ["rate_limited", "Too many wrong passwords. Try again in five minutes."],
  ["unavailable", "The database cannot be reached. Try again shortly."],
]);

function SignInButton(): ReactNode {
  return (
    <Button type="submit" variant="primary" isBusy={useFormStatus().pending}>
      Sign in
    </Button>
  );
}

export function SignInPage({
  action,
  refusal,
}: {
  action(form: FormData): Promise<void>;
  refusal?: string;
}): ReactNode {
  return (
    <main className="flex min-h-dvh flex-col items-center justify-center gap-6 bg-sidebar p-4">
      <Logo />
      <form action={action} className="flex w-full max-w-sm flex-col gap-4 rounded-xl border bg-card p-6 shadow-sm">
        <h1 className="font-semibold text-lg tracking-tight">Sign in</h1>
        <label htmlFor="username" className="flex flex-col gap-1 font-medium">
          Username
          <Input id="username" name="username" autoComplete="username" autoCapitalize="none" required />
        </label>
        <label htmlFor="password" className="flex flex-col gap-1 font-medium">
          Password
          <Input id="password" name="password" type="password" autoComplete="current-password" required />
        </label>
        {refusal && <Notice tone="danger">{REFUSALS.get(refusal) ?? "The username or the password is wrong."}</Notice>}
        <SignInButton />
      </form>
      <p className="max-w-xs text-center text-muted-foreground">
        The first start printed the admin's password. If it is lost, run <Code>soda reset-password</Code>.
      </p>
    </main>
  );
}
