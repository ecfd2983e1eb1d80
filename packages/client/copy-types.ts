import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

export interface TypeFolders {
  /** Where tsc wrote the declarations of the sources. */
  emitted: string;
  out: string;
}

/**
 * Their code is bundled, so their types are copied. As dependencies they would install 12 MB, and TypeScript with them.
 */
export const BUNDLED = ["@trpc/client", "@trpc/server", "zod"];

/** The router's type names its context, which leads to the database and the models. A client never sees it. */
const STAND_INS: Record<string, string> = {
  "src/api/authorize.d.ts": "export type RequestContext = object;\n",
  // tRPC's types name Disposable, which an app's target may lack.
  "src/api/trpc.d.ts": '/// <reference lib="esnext.disposable" />\nexport type Meta = object;\n',
};

/** A comment, which may hold an example, or else a module's name where it is imported. */
const COMMENT_OR_IMPORT = /\/\*[\s\S]*?\*\/|\/\/.*|(\bfrom |\bimport[ (])["']([^"']+)["']/g;

function declarationOf(path: string): string {
  const stem = path.replace(/\.m?js$/, "");
  const found = [`${stem}.d.ts`, `${stem}.d.mts`].find(existsSync);
  if (!found) throw new Error(`${path} has no declarations.`);
  return found;
}

/** Copies every declaration that the entries reach, with relative imports, and fails if one needs another package. */
export function copyTypes(entries: string[], { emitted, out }: TypeFolders): void {
  function resolve(specifier: string, importer: string): string {
    if (specifier.startsWith(".")) return declarationOf(join(dirname(importer), specifier));
    if (specifier.startsWith("@/")) return declarationOf(join(emitted, "src", specifier.slice(2)));
    if (BUNDLED.some((name) => `${specifier}/`.startsWith(`${name}/`))) {
      return declarationOf(fileURLToPath(import.meta.resolve(specifier)));
    }
    throw new Error(`The client's types must stand alone, but ${relative(emitted, importer)} imports ${specifier}.`);
  }

  function placeOf(file: string): string {
    if (file.startsWith(emitted)) return join(out, relative(emitted, file));
    return join(out, "bundled", file.replace(/.*node_modules/, ""));
  }

  const reached = new Set(entries.map((entry) => declarationOf(join(emitted, entry))));
  for (const file of reached) {
    const folder = dirname(placeOf(file));
    const source = STAND_INS[relative(emitted, file)] ?? readFileSync(file, "utf8");
    const rewritten = source.replace(COMMENT_OR_IMPORT, (match, keyword?: string, specifier?: string) => {
      if (specifier === undefined || specifier === "ai") return match;
      const target = resolve(specifier, file);
      reached.add(target);
      return `${keyword}"./${relative(folder, placeOf(target)).replace(/\.d\.(m?)ts$/, ".$1js")}"`;
    });
    mkdirSync(folder, { recursive: true });
    writeFileSync(placeOf(file), rewritten);
  }
}
