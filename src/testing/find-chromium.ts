import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function findChromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return (
    process.env.CHROMIUM_PATH ?? folders.flatMap((folder) => NAMES.map((name) => join(folder, name))).find(existsSync)
  );
}
