import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { parseSync } from "oxc-parser";
import { type Import, importFaults } from "./import-rules";
import { REPOSITORY } from "./repository";

function importsOf(file: string): Import[] {
  const text = readFileSync(join(REPOSITORY, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  const requests: [specifier: string, isTypeOnly: boolean][] = [];
  for (const { moduleRequest, entries } of staticImports) {
    requests.push([moduleRequest.value, entries.length > 0 && entries.every(({ isType }) => isType)]);
  }
  for (const { moduleRequest, isType } of staticExports.flatMap(({ entries }) => entries)) {
    if (moduleRequest) requests.push([moduleRequest.value, isType]);
  }
  for (const { moduleRequest } of dynamicImports) {
    requests.push([text.slice(moduleRequest.start + 1, moduleRequest.end - 1), false]);
  }
  const from = file.replace(/\.tsx?$/, "");
  return requests
    .filter(([specifier]) => /^(@\/|\.)/.test(specifier))
    .map(([specifier, isTypeOnly]) => {
      const to = specifier.startsWith("@/") ? `src/${specifier.slice(2)}` : posix.join(from, "..", specifier);
      return { from, to, isTypeOnly };
    })
    .filter(({ to }) => to.startsWith("src/"));
}

const sources = readdirSync(join(REPOSITORY, "src"), { recursive: true, encoding: "utf8" })
  .map((file) => `src/${file.replaceAll(sep, "/")}`)
  .filter((file) => /\.tsx?$/.test(file) && !/\.test\.ts$|^src\/testing\//.test(file));
const faults = importFaults(sources.flatMap(importsOf));
console.log(faults.length > 0 ? faults.join("\n") : `The imports of ${sources.length} files all go down the layers.`);
if (faults.length > 0) process.exitCode = 1;
