import type { ReactNode } from "react";
import { SignInPage } from "@/dashboard/sign-in/sign-in-page";
import { submitSignIn } from "@/server/auth-actions";

export const metadata = { title: "Sign in" };

export default async function Page(props: { searchParams: Promise<{ code?: string }> }): Promise<ReactNode> {
  return <SignInPage action={submitSignIn} refusal={(await props.searchParams).code} />;
}
