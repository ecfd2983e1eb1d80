import { type AppRouter, appRouter } from "@/api/router";
import type { Services } from "@/memory/core/context";
import { createOperator } from "@/projects/operators/operators";
import { signIn } from "@/projects/operators/sessions";

export interface TestOperator {
  username: string;
  password: string;
  token: string;
  admin: ReturnType<AppRouter["createCaller"]>["admin"];
}

/** A new operator, signed in. */
export async function signInOperator(services: Services): Promise<TestOperator> {
  const credentials = { username: `operator-${crypto.randomUUID()}`, password: "correct horse battery" };
  await createOperator(services.db, credentials, services.now());
  const { token } = await signIn(services.db, credentials, services.now());
  return { ...credentials, token, admin: appRouter.createCaller({ services, token }).admin };
}
