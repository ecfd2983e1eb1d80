// The server's CPU time for one recall, by the way that the request takes. See docs/measurements/timings.md.
import { parseArgs } from "node:util";
import { MemorySoda } from "@/client";
import { type LaunchedServer, launchServer } from "@/testing/launch-server";
import { countOf } from "../harness/options";
import { printTable } from "../harness/table";
import { spentBy } from "../import/watch-process";

const ROUNDS = 4;
const INPUT = { dataset: "ada", query: "What do I keep?" };

const { values: flags } = parseArgs({
  options: { postgres: { type: "string" }, requests: { type: "string", default: "1000" } },
});
const requests = countOf("requests", flags.requests);

async function launch(nextStart: boolean): Promise<LaunchedServer> {
  const server = await launchServer({ postgres: flags.postgres, nextStart });
  const memory = new MemorySoda({ baseUrl: server.url, apiKey: server.apiKey });
  await memory.addFacts(INPUT.dataset, [{ predicate: "keeps", object: "bees" }]);
  return server;
}

async function cpuMsOfEach({ url, apiKey, pid }: LaunchedServer, batched: boolean): Promise<number> {
  const before = spentBy(pid)?.cpuSeconds ?? Number.NaN;
  for (let sent = 0; sent < requests; sent++) {
    const reply = await fetch(`${url}/api/trpc/recall${batched ? "?batch=1" : ""}`, {
      method: "POST",
      headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
      body: JSON.stringify(batched ? { 0: INPUT } : INPUT),
    });
    const text = await reply.text();
    if (!text.includes("bees")) throw new Error(text);
  }
  return (((spentBy(pid)?.cpuSeconds ?? Number.NaN) - before) * 1000) / requests;
}

const soda = await launch(false);
const next = await launch(true);
try {
  const ways = [
    { name: "`soda start`", server: soda, batched: false, ms: 0 },
    { name: "`soda start`, through tRPC's fetch handler", server: soda, batched: true, ms: 0 },
    { name: "A Next.js route", server: next, batched: false, ms: 0 },
  ];
  // The ways take turns, so that a busy machine slows them alike. The first round only warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const way of ways) {
      const ms = await cpuMsOfEach(way.server, way.batched);
      if (round > 0) way.ms += ms / ROUNDS;
    }
  }
  const rows = ways.map(({ name, ms }) => [name, ms.toFixed(2)]);
  printTable("A recall of a small dataset", ["Way", "Server CPU ms"], rows);
} finally {
  await Promise.all([soda.stop(), next.stop()]);
}
