import type { Material } from "../data/haystack";
import { send } from "../harness/http";
import { between, pick, seededRandom } from "../harness/random";
import type { Soda } from "../soda/start";
import { MIX, type Operation, REQUESTS, type User, userText } from "./requests";

const CLIENTS = 64;
const DATASETS = 1000;
const HISTORY = 20;

export interface Sample {
  operation: Operation;
  /** 0 where no answer came. */
  status: number;
  ms: number;
  /** Its recall went without the query's vector, which is quicker and worse. */
  byKeywords: boolean;
}

/** Gives each user some earlier messages. */
export async function addUsers({ client }: Soda, material: Material): Promise<User[]> {
  const draw = { random: seededRandom(1), material };
  const users = Array.from({ length: DATASETS }, (_, user) => ({ dataset: `user_${user}`, conversation: 0 }));
  for (const { dataset } of users) {
    const messages = Array.from({ length: HISTORY }, () => ({ role: "user" as const, content: userText(draw) }));
    await client.importThreads(dataset, [{ key: "earlier", messages }]);
  }
  return users;
}

/** Each client sends its next request as soon as it has a reply, for a user whom no other is serving. */
export async function runClients(soda: Soda, idle: User[], material: Material, seconds: number): Promise<Sample[]> {
  const samples: Sample[] = [];
  const end = performance.now() + seconds * 1000;

  async function work(seed: number): Promise<void> {
    const random = seededRandom(seed);
    while (performance.now() < end) {
      const [user] = idle.splice(between(random, 0, idle.length - 1), 1) as [User];
      const operation = pick(random, MIX) as Operation;
      const request = REQUESTS[operation](user, { random, material });
      if (request) {
        const began = performance.now();
        const sending = send(soda.url + request.path, { ...request, bearer: soda.apiKey });
        const { status, reply } = await sending.catch(() => ({ status: 0, reply: "" }));
        const ms = performance.now() - began;
        samples.push({ operation, status, ms, byKeywords: /"embedder_(late|failed)"/.test(reply) });
        if (status === 200 && "onReply" in request) request.onReply?.(reply);
      }
      idle.push(user);
    }
  }

  await Promise.all(Array.from({ length: CLIENTS }, (_, client) => work(client + 2)));
  return samples;
}
