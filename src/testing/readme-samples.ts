import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "./repository";

export interface Sample {
  /** Empty for what the sample before it prints. */
  language: string;
  code: string;
}

/** The README's fenced blocks, in order, less its diagrams. */
export function readmeSamples(): Sample[] {
  const blocks = readFileSync(join(REPOSITORY, "README.md"), "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks]
    .map(([, language = "", code = ""]) => ({ language, code }))
    .filter(({ language }) => language !== "mermaid");
}
