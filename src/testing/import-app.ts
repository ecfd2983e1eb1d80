import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { MemorySoda } from "@/client";
import { importFile } from "@/import/import-file";
import { serveApi } from "./serve-api";
import { setUpTestApp } from "./test-app";

export const dataset = "user_7";
export const jsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const ROWS: [role: string, text: string, time: string][] = [
  ["user", 'I keep bees, and a "café"; really.', "2024-03-10T14:05:00Z"],
  ["assistant", "Two\nlines", "2024-03-25T09:30:00Z"],
];
export const EXPECTED = [ROWS.map(([role, text, time]) => `${time.replace("Z", ".000Z")} ${role} ${text}`)];
export const MESSAGES = ROWS.map(([role, content, createdAt]) => ({ role, content, createdAt }));

export function csv({ header = ["role", "text", "time"], times = ROWS.map((row) => row[2]), delimiter = "," } = {}) {
  const rows = ROWS.map(([role, text], index) => [role, `"${text.replaceAll('"', '""')}"`, `"${times[index]}"`]);
  return [header, ...rows].map((cells) => `${cells.join(delimiter)}\n`).join("");
}

/** Gives a served app for each test, and a folder for the files that it imports. */
export function setUpImports() {
  const createApp = setUpTestApp();
  const folder = mkdtempSync(join(tmpdir(), "soda-import-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  let files = 0;

  function fileOf(content: unknown) {
    const path = join(folder, `file-${files++}`);
    writeFileSync(
      path,
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 1),
    );
    return path;
  }

  async function server() {
    const app = await createApp();
    const connection = { baseUrl: await serveApi(app.services), apiKey: app.apiKey };
    const client = new MemorySoda(connection);
    const exported = () => app.api.exportDataset({ dataset });
    return {
      ...app,
      ...connection,
      exported,
      load: async (content: unknown, options = {}, through = client) =>
        (await importFile(fileOf(content), { dataset, ...options }, () => through)).join("\n"),
      transcripts: async () =>
        (await exported()).threads.map(({ messages }) => messages.map((m) => `${m.createdAt} ${m.role} ${m.content}`)),
    };
  }

  async function imported(content: unknown, options = {}) {
    const soda = await server();
    await soda.load(content, options);
    return soda.transcripts();
  }

  return { folder, fileOf, server, imported };
}
