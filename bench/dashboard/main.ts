import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Browser, chromium } from "@playwright/test";
import { MemorySoda } from "@/client/memory-soda";
import { type DashboardPage, pagesOf } from "@/testing/dashboard-pages";
import { findChromium } from "@/testing/find-chromium";
import { launchServer } from "@/testing/launch-server";
import { createScratchDatabase } from "@/testing/test-database";
import { printTable } from "../harness/table";
import { formatMs, percentile } from "../latency/timing";
import { PASSWORD, type Size, seed } from "./seed";

const MOST_RATIO = 2;

const { values: options } = parseArgs({
  options: {
    postgres: { type: "string" },
    rounds: { type: "string", default: "5" },
    facts: { type: "string", default: "100000" },
    datasets: { type: "string", default: "10000" },
  },
});

interface Site {
  pages: DashboardPage[];
  /** Milliseconds from the start of navigation until the page shows its data and nothing on it is loading. */
  load(page: DashboardPage): Promise<number>;
}

const cleanups: (() => Promise<unknown>)[] = [];

async function emptyDatabase(): Promise<Record<string, string>> {
  if (options.postgres) {
    const { url, drop } = await createScratchDatabase(options.postgres);
    cleanups.push(drop);
    return { DATABASE_URL: url };
  }
  const folder = await mkdtemp(join(tmpdir(), "soda-bench-"));
  cleanups.push(() => rm(folder, { recursive: true }));
  return { DATA_DIR: folder };
}

/** Each size has a server and a database of its own, so that the large cannot slow the small. */
async function openSite(browser: Browser, size: Size): Promise<Site> {
  const env = await emptyDatabase();
  const { projectId, apiKey, dataset } = await seed(env, size);
  const { url, stop } = await launchServer({ env, dashboard: true });
  cleanups.push(stop);
  const tab = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 900 } });
  await tab.goto("/sign-in");
  await tab.getByLabel("Username").fill("admin");
  await tab.getByLabel("Password").fill(PASSWORD);
  await tab.keyboard.press("Enter");
  await tab.waitForURL(/projects/);
  const memory = new MemorySoda({ baseUrl: url, apiKey });
  return {
    pages: await pagesOf(memory, dataset, { word: "Tartu", threadKey: "charger-agent" }),
    async load({ path, params, shows }) {
      await tab.goto(`/projects/${projectId}${path}?${new URLSearchParams(params)}`, { waitUntil: "commit" });
      const shownAt = await tab.waitForFunction(
        (selector) => document.querySelector(selector) && !document.querySelector("[aria-busy]") && performance.now(),
        `body:has(next-route-announcer) ${shows}`,
      );
      const ms = Number(await shownAt.jsonValue());
      await tab.goto("about:blank");
      return ms;
    },
  };
}

/** Small and large take turns, so that both meet the same noise. The first round only warms up. */
async function compare(sites: Site[], index: number): Promise<number[]> {
  const times = sites.map((): number[] => []);
  for (let round = 0; round <= Number(options.rounds); round++) {
    for (const [at, { pages, load }] of sites.entries()) times[at]?.push(await load(pages[index] as DashboardPage));
  }
  return times.map((samples) => percentile(samples.slice(1), 50));
}

const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const size = { facts: Number(options.facts), datasets: Number(options.datasets) };
  const sample = await openSite(browser, { facts: 0, datasets: 0 });
  const large = await openSite(browser, size);
  const rows: string[][] = [];
  for (const [index, { name }] of sample.pages.entries()) {
    const [small = 0, big = 0] = await compare([sample, large], index);
    rows.push([name, formatMs(small), formatMs(big), (big / small).toFixed(2)]);
    console.error(rows.at(-1)?.join("\t"));
    if (big > MOST_RATIO * small) process.exitCode = 1;
  }
  const added = `${size.facts} facts in the dataset and ${size.datasets} datasets in the project`;
  printTable(`Median ms to load, on the sample and with ${added}`, ["Page", "Sample", "Large", "Ratio"], rows);
} finally {
  await browser.close();
  for (const cleanup of cleanups.reverse()) await cleanup();
}
