import type { Input } from "./interfaces";
import { newLine, newMessages, newName, newQuery, several } from "./invent";
import { calling, type Operation, SEARCH } from "./operation";
import { DATASET, type Site } from "./site";

const user = { user_id: DATASET };
const BATCH = 10;

/** With `infer` they are messages, and without it notes. */
async function added({ rest }: Site, count: number, fields: Input = {}): Promise<Input[]> {
  const messages = several(count, () => ({ role: "user", content: newLine() }));
  const { results } = await rest("mem0.add", { ...user, messages, infer: false, ...fields });
  return results.map(({ id }: Input) => ({ memory_id: id }));
}

async function addedOne(site: Site, fields?: Input): Promise<Input> {
  return { ...(await added(site, 1, fields))[0] };
}

/** An agent's memories among the user's, or a new user's. */
async function newOwner(site: Site, field: string): Promise<string> {
  const name = newName("owner");
  await added(site, BATCH, { [field]: name });
  return name;
}

export const mem0Operations: Operation[] = [
  calling("mem0.ping"),
  calling("mem0.search", () => ({ query: newQuery(), filters: user }), SEARCH),
  calling("mem0.list", () => ({ filters: user }), SEARCH),
  calling("mem0.listEntities", () => ({ page_size: 5 })),
  calling("mem0.add", () => ({ ...user, messages: newMessages(2) })),
  calling("mem0.get", addedOne),
  calling("mem0.history", addedOne),
  calling("mem0.getEvent", (site) => addedOne(site, { infer: true }), SEARCH),
  calling("mem0.update", async (site) => ({ ...(await addedOne(site)), text: newLine() })),
  calling("mem0.batchUpdate", async (site) => ({
    memories: (await added(site, BATCH)).map((memory) => ({ ...memory, text: newLine() })),
  })),
  calling("mem0.delete", (site) => addedOne(site, { infer: true })),
  calling("mem0.batchDelete", async (site) => ({ memories: await added(site, BATCH) })),
  calling("mem0.deleteAll", async (site) => ({ ...user, agent_id: await newOwner(site, "agent_id") }), SEARCH),
  calling("mem0.deleteEntity", async (site) => ({ type: "user", name: await newOwner(site, "user_id") })),
];
