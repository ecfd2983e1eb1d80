import { appRouter } from "@/api/router";
import type { RecallLog } from "@/memory/core/recall-entry";
import { createRecallLog } from "@/memory/recall/log/create-recall-log";
import { setUpTestApp, type TestApp, type TestOptions } from "./test-app";
import { signInOperator } from "./test-operator";

export interface InspectedApp extends TestApp {
  /** The operators' procedures, in the app's project. */
  admin: TestApp["api"]["admin"];
  recallLog: RecallLog;
}

/** Like `setUpTestApp`, with a recall log and an operator. */
export function setUpInspectedApp(): (options?: TestOptions) => Promise<InspectedApp> {
  const createApp = setUpTestApp();
  return async (options) => {
    const app = await createApp(options);
    const { services, projectId } = app;
    const recallLog = createRecallLog(services);
    services.recallLog = recallLog;
    const { token } = await signInOperator(services);
    return { ...app, recallLog, admin: appRouter.createCaller({ services, token, chosenProject: projectId }).admin };
  };
}
