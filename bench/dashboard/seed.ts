import { sql } from "drizzle-orm";
import { appRouter } from "@/api/router";
import { datasets } from "@/db/schema/datasets";
import { boot } from "@/server/boot";
import { readConfig } from "@/server/config";
import { addDatasets, addFacts } from "./add-rows";

export const PASSWORD = "a benchmark's password";

export interface Size {
  facts: number;
  datasets: number;
}

export interface Seeded {
  projectId: string;
  apiKey: string;
  dataset: string;
}

/** Makes the sample data in an empty database, and adds to it. */
export async function seed(env: Record<string, string>, size: Size): Promise<Seeded> {
  const server = await boot(
    readConfig({ ...env, ADMIN_PASSWORD: PASSWORD, EMBEDDING_MODEL: "none", LOG_LEVEL: "error" }),
  );
  try {
    const { services } = server;
    const { token } = await server.caller(null).admin.signIn({ username: "admin", password: PASSWORD });
    const projectId = (await server.caller(token).admin.listProjects()).projects[0]?.id ?? "";
    const api = appRouter.createCaller({ services, token, chosenProject: projectId });
    const { dataset } = await api.admin.addSampleData();
    const [sample] = await services.db.select({ id: datasets.id }).from(datasets);
    await addFacts(services.db, sample?.id ?? "", size.facts);
    await addDatasets(services.db, projectId, size.datasets);
    // As autovacuum soon would. The embedded database looks after its own statistics.
    if (env.DATABASE_URL) await services.db.execute(sql`vacuum analyze`);
    return { projectId, dataset, apiKey: server.firstAccess?.apiKey ?? "" };
  } finally {
    await server.close();
  }
}
