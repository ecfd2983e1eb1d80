import { sql } from "drizzle-orm";
import { appRouter } from "@/api/router";
import type { NewFact } from "@/client/types";
import { limits } from "@/contract/limits";
import { DAY_MS, formatTime } from "@/contract/time";
import type { Database } from "@/db/database";
import { boot } from "@/server/boot";
import { readConfig } from "@/server/config";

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

const VERBS = ["likes", "owns", "has read", "has visited", "collects", "avoids", "recommends", "has tried"];
const PEOPLE = 2000;

/** Over five years. Most are about the user, one in five names an entity, and one in ten supersedes another. */
function factOf(index: number, now: number): NewFact {
  const saidAt = formatTime(now - ((index * 7919) % 1825) * DAY_MS - index);
  if (index % 10 === 0) {
    return {
      subject: `Person ${(index / 10) % PEOPLE}`,
      predicate: "lives in",
      object: `Town ${index}`,
      objectType: "PLACE",
      exclusive: true,
      saidAt,
    };
  }
  const predicate = VERBS[index % VERBS.length] ?? "";
  return { predicate, object: `item ${index}`, objectType: index % 10 === 1 ? "THING" : undefined, saidAt };
}

/** Each has a thread that waits for the pipeline and an episode that is done, since project-wide pages read those. */
async function addDatasets(db: Database, projectId: string, count: number): Promise<void> {
  await db.execute(sql`
    with added as (
      insert into datasets (id, project_id, name, created_at, changed_at)
      select gen_random_uuid(), ${projectId}, 'user_' || n, now(), now() from generate_series(1, ${count}::int) n
      returning id
    ), opened as (
      insert into threads (id, dataset_id, created_at, last_activity_at)
      select gen_random_uuid(), id, now(), now() from added returning id, dataset_id
    ), waiting as (
      insert into schedules (thread_id, dataset_id, waiting, idle_since)
      select id, dataset_id, 2, now() + interval '1 day' from opened
    )
    insert into episodes (id, dataset_id, thread_id, scope, from_sequence, to_sequence, status, summary, message_count,
      token_count, started_at, ended_at, processing_completed_at, learnt, created_at, updated_at, version)
    select gen_random_uuid(), dataset_id, id, '', 1, 2, 'completed', 'A short chat.', 2, 20, now(), now(), now(), true,
      now(), now(), 0 from opened`);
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
    const now = Date.now();
    for (let first = 0; first < size.facts; first += limits.batchItems) {
      const length = Math.min(limits.batchItems, size.facts - first);
      await api.addFacts({ dataset, facts: Array.from({ length }, (_, offset) => factOf(first + offset, now)) });
    }
    await addDatasets(services.db, projectId, size.datasets);
    await services.db.execute(sql`vacuum analyze`);
    return { projectId, dataset, apiKey: server.firstAccess?.apiKey ?? "" };
  } finally {
    await server.close();
  }
}
