"use server";

import { redirect } from "next/navigation";
import { CredentialsSignin } from "next-auth";
import { signIn, signOut } from "./next-auth";

export async function submitSignIn(form: FormData): Promise<void> {
  try {
    await signIn("credentials", { username: form.get("username"), password: form.get("password"), redirect: false });
  } catch (error) {
    if (error instanceof CredentialsSignin) redirect(`/sign-in?code=${error.code}`);
    throw error;
  }
  redirect("/");
}

export async function submitSignOut(): Promise<void> {
  await signOut({ redirect: false });
  redirect("/sign-in");
}
