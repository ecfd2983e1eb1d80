import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MemorySoda } from "@/client";
import { readmeSamples } from "@/testing/readme-samples";
import { REPOSITORY } from "@/testing/repository";
import { run, serve, setUpProjects } from "./scratch";

const newProject = setUpProjects();
const secrets = [];
const INSTALLED = "node_modules/soda-memory";

function buildSecrets(root) {
  const builds = readdirSync(join(root, ".next-builds")).filter((name) => name !== "lock");
  const read = (file) => JSON.parse(readFileSync(join(root, ".next-builds", builds[0], file), "utf8"));
  return [
    read("server/server-reference-manifest.json").encryptionKey,
    read("prerender-manifest.json").preview.previewModeSigningKey,
  ];
}

async function expectStyledSignIn(url) {
  const page = await (await fetch(url)).text();
  expect(page).toContain('type="password"');
  const sheets = [...page.matchAll(/href="(\/_next\/[^"]+\.css)"/g)].map(async ([, path]) =>
    (await fetch(url + path)).text(),
  );
  expect((await Promise.all(sheets)).join("")).toContain(".flex{");
}

/** Starts Soda in `folder` as a user would, does the main job, and keeps the secrets that this install made. */
async function expectToServe(command, folder, root) {
  const soda = serve(command, folder, { PORT: "0", EMBEDDING_MODEL: "none" });
  onTestFinished(soda.stop);
  const [, url] = await soda.printed(/Soda is ready at (\S+)\n/);
  const [, password, apiKey] = /Password: +(\S+)\s+API key: +(\S+)/.exec(soda.output());
  await expectStyledSignIn(url);
  const memory = new MemorySoda({ baseUrl: url, apiKey });
  await memory.turn({ dataset: "ada", messages: [{ role: "user", content: "I keep bees." }] });
  expect((await memory.recall({ dataset: "ada", query: "bees" })).context).toContain("I keep bees.");
  await soda.stop();

  const { openEmbedded } = await import("@/db/embedded");
  const { install } = await import("@/projects/install");
  const { db, close } = await openEmbedded(join(folder, ".data/postgres"));
  const { authSecret } = await install(db, { username: "admin" }, new Date()).finally(close);
  secrets.push([password, apiKey, authSecret, ...buildSecrets(root)]);
}

async function expectInstallToServe(project, spec) {
  await run(`npm install ${spec}`, project);
  await expectToServe("npx soda start", project, join(project, INSTALLED));
  expect(existsSync(join(project, INSTALLED, ".data"))).toBe(false);
  rmSync(join(project, "node_modules"), { recursive: true });
}

test("installed from a tarball, soda start serves, and keeps its data outside node_modules", async () => {
  const project = newProject("tarball");
  const tarball = await run(`npm pack --silent --pack-destination "${project}"`, REPOSITORY);
  await expectInstallToServe(project, `./${tarball}`);
});

test("installed from a git URL, it does the same", () =>
  expectInstallToServe(newProject("git"), `"git+file://${REPOSITORY}"`));

test("in a fresh clone, the README's first commands do the same", async () => {
  const folder = join(newProject("clone"), "soda");
  await run(`git clone --quiet "${REPOSITORY}" "${folder}"`, REPOSITORY);
  await expectToServe(`set -e\n${readmeSamples()[0].code}`, folder, folder);
});

test("no two installs share a secret", () => {
  expect(secrets.length).toBeGreaterThan(1);
  expect(new Set(secrets.flat()).size).toBe(secrets.flat().length);
});
