// What a shared dataset adds to a recall, and to a server's memory. See docs/measurements/timings.md.
import { parseArgs } from "node:util";
import { sql } from "drizzle-orm";
import type { Embedder } from "@/models/models";
import { createScratchDatabase } from "@/testing/test-database";
import { buildHaystack, loadMaterial } from "../data/haystack";
import { exitOnSignals } from "../harness/exit";
import { COMMON_FLAGS, countOf, required } from "../harness/options";
import { seededRandom } from "../harness/random";
import { printTable } from "../harness/table";
import { toMessage } from "../soda/load";
import { serveSoda } from "../soda/serve";
import { formatSpread, ratiosOf, timed } from "./timing";

const DIMENSIONS = 384;
const QUERIES = 400;
const WARM_UP = 100;
/** The messages of the user who is timed, and of each of the others. */
const MESSAGES = { timed: 1000, other: 10 };

const { values: flags } = parseArgs({
  options: {
    data: COMMON_FLAGS.data,
    postgres: COMMON_FLAGS.postgres,
    passages: { type: "string", default: "100000" },
    users: { type: "string", default: "1000" },
  },
});
exitOnSignals();
const material = loadMaterial(flags.data);
const database = await createScratchDatabase(required("postgres", flags.postgres));
const { client, services, stop } = await serveSoda({ DATABASE_URL: database.url });

/** Vectors are random: they cost a search what real ones do, and embedding so many passages takes too long. */
const random = seededRandom(1);
const embedder = {
  name: "random",
  embed: async (texts: string[]) =>
    texts.map(() => Float32Array.from({ length: DIMENSIONS }, () => (random() - 0.5) * Math.sqrt(12 / DIMENSIONS))),
} as unknown as Embedder;

async function addUser(dataset: string, messages: number, seed: number): Promise<void> {
  for (const conversation of buildHaystack(material, messages, seed).conversations) {
    const { threadId } = await client.createThread({ dataset });
    await client.addMessages(
      threadId,
      conversation.turns.map((turn) => toMessage({ ...turn, speaker: undefined }, conversation)),
    );
  }
}

function megabytes(): number {
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return Math.round((heapUsed + arrayBuffers) / 2 ** 20);
}

try {
  for (const { id, turns } of buildHaystack(material, countOf("passages", flags.passages)).conversations) {
    await client.putNote("handbook", { key: id, text: turns.map((turn) => `# ${turn.id}\n${turn.text}`).join("\n") });
  }
  await addUser("timed", MESSAGES.timed, 2);
  const users = Array.from({ length: countOf("users", flags.users) }, (_, user) => `user_${user}`);
  for (const [user, dataset] of users.entries()) await addUser(dataset, MESSAGES.other, 3 + user);
  for (const table of ["note_passages", "passages"]) {
    await services.db.execute(sql`
      update ${sql.identifier(table)} set embedding_model = ${embedder.name}, embedding = l2_normalize(
        (select array_agg(random() - 0.5) from generate_series(1, ${DIMENSIONS}::int) where id is not null)::halfvec)`);
  }
  await services.db.execute(sql`analyze`);
  Object.assign(services.models, { embedder });

  const shared = ["handbook"];
  const empty = megabytes();
  const loadMs = await timed(() => client.recall({ dataset: "nobody", shared, query: "first" }));
  const loaded = megabytes();
  const ways = [
    { name: "The shared dataset alone", request: { dataset: "handbook" }, times: [] as number[] },
    { name: `With a user's ${MESSAGES.timed} messages`, request: { dataset: "timed", shared }, times: [] as number[] },
  ];
  for (const [round, query] of material.queries.slice(0, WARM_UP + QUERIES).entries()) {
    // Each goes first by turns, since the second finds the processor's cache warm.
    for (const { request, times } of round % 2 ? ways : ways.toReversed()) {
      const ms = await timed(() => client.recall({ ...request, query }));
      if (round >= WARM_UP) times.push(ms);
    }
  }
  printTable(
    "Recall over HTTP",
    ["Reads", "p50 / p95 ms", "Ratio"],
    ways.map(({ name, times }) => [name, formatSpread(times), ratiosOf(times, ways[0]?.times ?? [])]),
  );

  const before = megabytes();
  for (const [user, dataset] of users.entries()) {
    await client.recall({ dataset, shared, query: material.queries[user % material.queries.length] });
  }
  printTable(
    "Heap and buffers",
    ["Added by", "MB"],
    [
      [`The first reader, who waits ${Math.round(loadMs)} ms`, String(loaded - empty)],
      [`${users.length} more readers, with their own indexes`, String(megabytes() - before)],
    ],
  );
} finally {
  await stop();
  await database.drop();
}
